// Source text to syntax trees.
#pragma once

#include <string_view>

#include "interp/syntax/ast.h"
#include "interp/syntax/syntax_error.h"
#include "interp/syntax/workspace.h"

namespace stockade::py {

enum class ParseMode : uint8_t { Exec, Eval, Single, FuncType };

struct ParseOptions {
  ParseMode mode = ParseMode::Exec;
  bool type_comments = false;
  bool dont_imply_dedent = false;
  bool allow_incomplete_input = false;
  bool barry_as_flufl = false;
  // The oldest Python 3.x whose grammar is to be kept to.
  int feature_version = 11;
  // The longest decimal integer literal, or 0 for any.
  uint32_t most_integer_digits = 4300;
};

// `source` is UTF-8 with no BOM (see encoding.h). Throws SyntaxError.
ast::Mod* parse(Workspace& workspace, std::string_view source, const ParseOptions& options = {});

}  // namespace stockade::py
