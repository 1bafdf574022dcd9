// Compiles source for a test, and verifies whatever it makes.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "interp/compiler/compiler.h"
#include "interp/compiler/disassembler.h"
#include "tests/compiler/verifier.h"
#include "tests/syntax/test_workspace.h"

namespace stockade::py {

class Compiled {
 public:
  explicit Compiled(std::string_view source, const CompileOptions& options = {},
                    ParseMode mode = ParseMode::Exec) {
    try {
      image_ = compile(workspace, *parse(workspace, source, {.mode = mode}), options);
    } catch (const SyntaxError& failure) {
      error = std::to_string(failure.range.line) + ':' + std::to_string(failure.range.column) +
              ' ' + std::string(failure.message);
    }
  }

  ByteView image() const { return image_; }
  const CodeImage& root() const {
    EXPECT_EQ(error, "");
    return root_code(image_);
  }
  // The first code object inside the module.
  const CodeImage& inner() const { return inner_of(root()); }
  static const CodeImage& inner_of(const CodeImage& code) {
    for (const ConstantImage& constant : code.constants.view()) {
      if (constant.kind == ConstantImage::Kind::Code) return constant.code[0];
    }
    UNREACHABLE();
  }

  std::string listing(const CodeImage& code) {
    EXPECT_EQ(Verifier::find_fault(root()), "");
    TextBuffer text(workspace);
    disassemble(text, code, {.inner_code = false});
    return std::string(text.view());
  }

  TestWorkspace workspace;
  std::string error;  // "line:column message"

 private:
  ByteView image_;
};

// The listing of the first function that the source defines.
inline std::string function_listing(std::string_view source) {
  Compiled compiled(source);
  return compiled.listing(compiled.inner());
}

inline std::string repeated(std::string_view text, size_t times) {
  std::string result;
  for (size_t number = 0; number < times; ++number) {
    for (char c : text) result += c == '$' ? std::to_string(number) : std::string(1, c);
  }
  return result;
}

}  // namespace stockade::py
