// The compiler: a syntax tree in, a code image out.
#pragma once

#include <cstdint>

#include "base/span.h"
#include "interp/compiler/image.h"
#include "interp/syntax/ast.h"
#include "interp/syntax/syntax_error.h"
#include "interp/syntax/workspace.h"

namespace stockade::py {

struct CompileOptions {
  // 1 drops asserts and makes __debug__ false; 2 drops docstrings too.
  int optimize = 0;
  // kCodeFuture* flags that hold besides those that the program imports.
  uint32_t future_flags = 0;
  // A module that awaits becomes a coroutine.
  bool top_level_await = false;
  // A Module that ends with an expression statement returns its value.
  bool return_last_expression = false;
};

// The mode is the tree's kind: Module, Interactive or Expression. The result lies in the
// workspace, and may be copied to any 8-byte aligned address. Throws SyntaxError.
ByteView compile(Workspace& workspace, const ast::Mod& tree, const CompileOptions& options = {});

// The outermost code of what compile() returned, which starts the block.
inline const CodeImage& root_code(ByteView image) {
  return *reinterpret_cast<const CodeImage*>(image.first(sizeof(CodeImage)).data());
}

}  // namespace stockade::py
