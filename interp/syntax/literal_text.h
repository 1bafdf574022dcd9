// A constant as source text.
#pragma once

#include "interp/syntax/ast.h"
#include "interp/syntax/text_buffer.h"

namespace stockade::py {

// As `repr` writes it, but for Ellipsis and infinity, which are `...` and `1e309`.
void write_literal(Workspace& workspace, const ast::Literal& literal, TextBuffer& out);

}  // namespace stockade::py
