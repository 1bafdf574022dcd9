// SyntaxWarnings for code that is valid but almost surely a slip.
#include <algorithm>

#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {
namespace {

using ast::Kind;

bool is_one_of(std::string_view type, Span<const std::string_view> types) {
  return std::ranges::find(types, type) != types.end();
}

}  // namespace

// The name of the expression's type, or nothing if its form does not tell.
std::string_view Generator::evident_type(const ast::Expr& expression) {
  switch (expression.node_kind) {
    case Kind::Tuple:
      return "tuple";
    case Kind::List:
    case Kind::ListComp:
      return "list";
    case Kind::Dict:
    case Kind::DictComp:
      return "dict";
    case Kind::Set:
    case Kind::SetComp:
      return "set";
    case Kind::GeneratorExp:
      return "generator";
    case Kind::Lambda:
      return "function";
    case Kind::JoinedStr:
    case Kind::FormattedValue:
      return "str";
    default:
      // In the order of ast::Literal::Kind.
      constexpr std::string_view kTypes[] = {"NoneType", "bool",  "bool",  "ellipsis",
                                             "int",      "int",   "float", "complex",
                                             "str",      "bytes", "tuple", "frozenset"};
      std::optional<ast::Literal> folded = compilation_.folder.fold(expression);
      return folded ? kTypes[static_cast<size_t>(folded->kind)] : "";
  }
}

void Generator::warn_if_not_callable(const ast::Expr& callee) {
  std::string_view type = evident_type(callee);
  if (is_one_of(type, {"", "function"})) return;
  warn(concat(workspace_, "'", type, "' object is not callable; perhaps you missed a comma?"));
}

void Generator::warn_about_subscript(const ast::Subscript& subscript) {
  std::string_view type = evident_type(*subscript.value);
  if (is_one_of(type, {"", "dict"})) return;
  if (!is_one_of(type, {"str", "bytes", "tuple", "list"})) {
    return warn(concat(workspace_, "'", type,
                       "' object is not subscriptable; perhaps you missed a comma?"));
  }
  std::string_view index = evident_type(*subscript.slice);
  if (is_one_of(index, {"", "int", "bool"})) return;
  warn(concat(workspace_, type, " indices must be integers or slices, not ", index,
              "; perhaps you missed a comma?"));
}

void Generator::warn_about_identity(const ast::Compare& chain) {
  auto is_literal = [&](const ast::Expr& operand) {
    std::optional<ast::Literal> folded = compilation_.folder.fold(operand);
    return folded && folded->kind > ast::Literal::Kind::Ellipsis;
  };
  for (size_t index = 0; index < chain.ops.size(); ++index) {
    ast::CompareOperator op = chain.ops[index];
    if (op != ast::CompareOperator::Is && op != ast::CompareOperator::IsNot) continue;
    if (is_literal(index == 0 ? *chain.left : *chain.comparators[index - 1]) ||
        is_literal(*chain.comparators[index])) {
      return warn(op == ast::CompareOperator::Is
                      ? R"("is" with a literal. Did you mean "=="?)"
                      : R"("is not" with a literal. Did you mean "!="?)");
    }
  }
}

}  // namespace stockade::py::compiler
