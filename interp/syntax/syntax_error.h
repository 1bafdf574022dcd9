// SyntaxError: how the parser and the compiler reject a program. Its text is in the Workspace.
#pragma once

#include "interp/syntax/text_buffer.h"
#include "interp/syntax/workspace.h"

namespace stockade::py {

struct SyntaxError {
  enum class Kind : uint8_t { Syntax, Indentation, Tab };

  Kind kind = Kind::Syntax;
  std::string_view message;
  SourceRange range;

  // Set by the parser, whose offsets count characters from 1 and may be 0 or -1. Without it, as
  // for the compiler's errors, the offsets are the range's columns plus one.
  struct Excerpt {
    std::string_view text;  // its data() is null if there is no excerpt
    int32_t offset = 0;
    int32_t end_offset = 0;
  } excerpt = {};
};

// The parts are joined as by concat().
[[noreturn]] void throw_syntax_error(Workspace& workspace, SourceRange where,
                                     const auto&... parts) {
  throw SyntaxError{.message = concat(workspace, parts...), .range = where};
}

}  // namespace stockade::py
