// `from __future__ import ...`, which must come before all else in a module but its docstring.
#pragma once

#include <cstdint>

#include "interp/syntax/ast.h"

namespace stockade::py::compiler {

struct FutureImports {
  uint32_t flags = 0;  // CodeFlags
  Span<ast::Stmt*> statements;
};

// Throws SyntaxError for an unknown feature.
FutureImports read_future_imports(Workspace& workspace, Span<ast::Stmt*> body);
bool is_future_import(const ast::Stmt& statement);
// Null if the body has none.
const ast::Constant* docstring_of(Span<ast::Stmt*> body);

}  // namespace stockade::py::compiler
