// The archives that are linked in: what they hold, and that all of their code is sound.
#include "interp/library/library.h"

#include <gtest/gtest.h>

#include "tests/compiler/verifier.h"

namespace stockade::py {
namespace {

TEST(Library, FindsModulesAndPackages) {
  EXPECT_EQ(find_library_module("json")->path.text(), "json/__init__.py");
  EXPECT_TRUE(find_library_module("json")->is_package());
  EXPECT_EQ(find_library_module("json.decoder")->path.text(), "json/decoder.py");
  EXPECT_TRUE(is_own_library_file(*find_library_module("marshal")));
  EXPECT_FALSE(is_own_library_file(*find_library_module("json")));
}

TEST(Library, FindsNothingElse) {
  for (const char* name : {"", ".", "json.", "json/decoder", "test", "tkinter", "sitecustomize"}) {
    EXPECT_EQ(find_library_module(name), nullptr) << name;
  }
  EXPECT_EQ(find_library_module(std::string(1000, 'a')), nullptr);
  EXPECT_EQ(library_source("/usr/lib/python3.11").data(), nullptr);
  EXPECT_EQ(library_source("/tmp/os.py").data(), nullptr);
}

TEST(Library, HoldsSourceAndTheLicence) {
  EXPECT_TRUE(library_source("/usr/lib/python3.11/os.py").contains("def makedirs("));
  EXPECT_TRUE(library_source("/usr/lib/python3.11/LICENSE.txt").contains("Python Software"));
}

TEST(Library, AllCodePassesTheVerifier) {
  EXPECT_GT(stockade_cpython_archive.files.size, 400);
  for (const Archive* archive : {&stockade_own_archive, &stockade_cpython_archive}) {
    for (const ArchivedFile& file : archive->files.view()) {
      for (const CodeImage& code : file.code.view()) {
        EXPECT_EQ(Verifier::find_fault(code), "") << file.path.text();
      }
    }
  }
}

}  // namespace
}  // namespace stockade::py
