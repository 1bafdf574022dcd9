// Checks that a tree made by a program keeps the rules that the parser's trees keep.
#pragma once

#include "interp/syntax/ast.h"

namespace stockade::py {

struct InvalidTree {
  enum class Kind : uint8_t { Value, Type };  // which Python exception it is
  Kind kind;
  std::string_view message;
};

// Throws InvalidTree. Required fields must be there already, but lists may hold nulls.
void validate(Workspace& workspace, const ast::Mod& tree);

}  // namespace stockade::py
