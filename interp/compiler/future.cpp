// The features that `__future__` offers.
#include "interp/compiler/future.h"

#include <algorithm>

#include "interp/compiler/image.h"
#include "interp/syntax/syntax_error.h"

namespace stockade::py::compiler {
namespace {

constexpr std::string_view kAlwaysOn[] = {"nested_scopes",    "generators",     "division",
                                          "absolute_import",  "with_statement", "print_function",
                                          "unicode_literals", "generator_stop"};

uint32_t flag_of(Workspace& workspace, std::string_view feature, SourceRange where) {
  if (feature == "annotations") return kCodeFutureAnnotations;
  if (feature == "barry_as_FLUFL") return kCodeFutureBarry;
  if (std::ranges::find(kAlwaysOn, feature) != std::end(kAlwaysOn)) return 0;
  if (feature == "braces") throw_syntax_error(workspace, where, "not a chance");
  throw_syntax_error(workspace, where, "future feature ", feature, " is not defined");
}

}  // namespace

FutureImports read_future_imports(Workspace& workspace, Span<ast::Stmt*> body) {
  if (docstring_of(body) != nullptr) body = body.from(1);
  uint32_t flags = 0;
  size_t count = 0;
  for (; count < body.size() && is_future_import(*body[count]); ++count) {
    const SourceRange& range = body[count]->range;
    SourceRange start = {range.line, range.column, range.line, range.column + 1};
    for (const ast::Alias* feature : body[count]->as<ast::ImportFrom>().names) {
      workspace.poll();
      flags |= flag_of(workspace, feature->name, start);
    }
  }
  return {flags, body.first(count)};
}

bool is_future_import(const ast::Stmt& statement) {
  const auto* import = statement.try_as<ast::ImportFrom>();
  return import != nullptr && import->level == 0 && import->module == "__future__";
}

const ast::Constant* docstring_of(Span<ast::Stmt*> body) {
  if (body.empty() || !body[0]->is<ast::ExprStmt>()) return nullptr;
  const auto* constant = body[0]->as<ast::ExprStmt>().value->try_as<ast::Constant>();
  return constant && constant->value.kind == ast::Literal::Kind::Str ? constant : nullptr;
}

}  // namespace stockade::py::compiler
