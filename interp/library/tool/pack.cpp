// stockade_pack ARCHIVE FOLDER LIST [LICENCE]: compiles the files of FOLDER that LIST names, one a
// line, into a library archive. Those that are not Python are stored as they are.
#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <memory_resource>
#include <sstream>
#include <string>
#include <vector>

#include "interp/compiler/compiler.h"
#include "interp/library/archive.h"
#include "interp/syntax/encoding.h"
#include "interp/syntax/parser.h"

namespace stockade::py {
namespace {

// The library is trusted, so nothing is limited.
class PlainWorkspace final : public Workspace {
 public:
  void* allocate(size_t bytes) override { return std::memset(memory_.allocate(bytes), 0, bytes); }
  void poll() override {}
  void check_stack() override {}
  bool warn(Warning, std::string_view, SourceRange) override { return true; }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

struct File {
  std::string path;
  std::string source;
  std::string code;
};

std::string read_file(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream() << in.rdbuf()).str();
}

std::string compile_file(const std::string& path, std::string_view source) {
  PlainWorkspace workspace;
  try {
    ByteView image = compile(workspace, *parse(workspace, find_encoding(workspace, source).body));
    return {image.begin(), image.end()};
  } catch (const SyntaxError& error) {
    throw std::runtime_error(path + ':' + std::to_string(error.range.line) +
                             ": error: " + std::string(error.message));
  }
}

std::string lay_out(const std::vector<File>& files) {
  std::string block(sizeof(Archive) + files.size() * sizeof(ArchivedFile), '\0');
  auto point = [&](size_t field, size_t target, size_t count) {
    ImageArray<char> array = {static_cast<int32_t>(target - field), static_cast<uint32_t>(count)};
    std::memcpy(block.data() + field, &array, sizeof array);
  };
  auto add_all = [&](size_t field, std::string File::* part) {
    for (const File& file : files) {
      size_t count = (file.*part).size();
      if (part == &File::code) {
        block.resize((block.size() + 7) / 8 * 8);
        count = count == 0 ? 0 : 1;
      }
      point(sizeof(Archive) + field, block.size(), count);
      block += file.*part;
      field += sizeof(ArchivedFile);
    }
  };
  point(offsetof(Archive, files), sizeof(Archive), files.size());
  add_all(offsetof(ArchivedFile, path), &File::path);
  add_all(offsetof(ArchivedFile, code), &File::code);
  add_all(offsetof(ArchivedFile, source), &File::source);
  return block;
}

void pack(const std::vector<std::string>& arguments) {
  if (arguments.size() != 3 && arguments.size() != 4) {
    throw std::runtime_error("usage: stockade_pack ARCHIVE FOLDER LIST [LICENCE]");
  }
  std::vector<File> files;
  std::istringstream list(read_file(arguments[2]));
  for (std::string path; std::getline(list, path);) {
    if (path.empty()) continue;
    std::string full_path = arguments[1] + '/' + path;
    std::string source = read_file(full_path);
    files.push_back({path, source, path.ends_with(".py") ? compile_file(full_path, source) : ""});
  }
  if (arguments.size() == 4) files.push_back({"LICENSE.txt", read_file(arguments[3])});
  std::ranges::sort(files, {}, &File::path);
  std::ofstream out(arguments[0], std::ios::binary);
  if (!(out << lay_out(files)).flush()) throw std::runtime_error("cannot write " + arguments[0]);
}

}  // namespace
}  // namespace stockade::py

int main(int argc, char** argv) {
  try {
    stockade::py::pack({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
