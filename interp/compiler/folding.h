// Constant folding, of only what is cheap and cannot fail: no result is larger than its source.
#pragma once

#include <optional>

#include "interp/syntax/array.h"
#include "interp/syntax/ast.h"

namespace stockade::py::compiler {

class Folder {
 public:
  Folder(Workspace& workspace, bool debug)
      : workspace_(workspace), debug_(debug), pending_(workspace) {}

  std::optional<ast::Literal> fold(const ast::Expr& expression) { return fold(expression, 0); }
  // A Tuple or a FrozenSet of the elements, if all are constant.
  std::optional<ast::Literal> fold_all(Span<ast::Expr*> elements, ast::Literal::Kind kind) {
    return fold_all(elements, kind, 0);
  }

 private:
  std::optional<ast::Literal> fold(const ast::Expr& expression, int depth);
  std::optional<ast::Literal> fold_all(Span<ast::Expr*> elements, ast::Literal::Kind kind,
                                       int depth);

  Workspace& workspace_;
  bool debug_;
  Array<ast::Literal> pending_;
};

bool is_true(const ast::Literal& literal);

}  // namespace stockade::py::compiler
