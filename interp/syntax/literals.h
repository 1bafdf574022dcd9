// The values of number and string literals.
#pragma once

#include "interp/syntax/ast.h"
#include "interp/syntax/text_buffer.h"

namespace stockade::py::syntax {

// `text` is a whole Number token.
ast::Literal number_value(Workspace& workspace, std::string_view text);

// Each is a message, or empty.
struct EscapeProblems {
  std::string_view error;
  std::string_view warning;
};

// Appends `text` with its backslash escapes replaced.
EscapeProblems decode_escapes(Workspace& workspace, std::string_view text, bool is_bytes,
                              TextBuffer& out);

}  // namespace stockade::py::syntax
