// Expressions back to text, as `from __future__ import annotations` stores them.
#pragma once

#include <string_view>

#include "interp/syntax/ast.h"

namespace stockade::py {

std::string_view unparse(Workspace& workspace, const ast::Expr& expression);

}  // namespace stockade::py
