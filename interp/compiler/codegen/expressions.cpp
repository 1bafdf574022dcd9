// Expressions: the dispatch on their kind, operators, f-strings, yield and await.
#include <algorithm>

#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {

using ast::Kind;

BinaryOp Generator::binary_op(ast::Operator op) {
  using enum BinaryOp;
  // In the order of ast::Operator.
  constexpr BinaryOp kOps[] = {Add,    Sub,    Mul, MatMul, TrueDiv, Mod,     Pow,
                               LShift, RShift, Or,  Xor,    And,     FloorDiv};
  return kOps[static_cast<size_t>(op)];
}

// The variable that the expression names, if it can serve as an operand; else kNoRegister.
Register Generator::read_in_place(const ast::Expr& expression) {
  Register variable = variable_of(expression);
  if (variable == kNoRegister ||
      (near_walrus_ && symbol_of(expression.as<ast::Name>().id).has(Symbol::kWalrusTarget))) {
    return kNoRegister;
  }
  auto here = at(expression.range);
  emit(Op::CheckBound, variable);
  return variable;
}

Register Generator::evaluate(const ast::Expr& expression, Register scratch) {
  if (Register variable = read_in_place(expression); variable != kNoRegister) return variable;
  Register result = scratch_for(scratch);
  evaluate_into(expression, result);
  return result;
}

Register Generator::evaluate_optional(const ast::Expr* expression) {
  return expression == nullptr ? kNoRegister : evaluate(*expression);
}

Source Generator::evaluate_source(const ast::Expr& expression, Register scratch) {
  if (std::optional<ast::Literal> folded = compilation_.folder.fold(expression)) {
    return constant(*folded);
  }
  if (Register variable = read_in_place(expression); variable != kNoRegister) return variable;
  Register result = scratch_for(scratch);
  evaluate_unfolded(expression, result);
  return result;
}

// For a value that is only searched or iterated, so that an immutable one will do.
Source Generator::evaluate_iterable(const ast::Expr& expression) {
  if (const auto* set = expression.try_as<ast::Set>()) {
    auto folded = compilation_.folder.fold_all(set->elts, ast::Literal::Kind::FrozenSet);
    if (folded) return constant(*folded);
  }
  const auto* list = expression.try_as<ast::List>();
  if (list == nullptr) return evaluate_source(expression);
  auto folded = compilation_.folder.fold_all(list->elts, ast::Literal::Kind::Tuple);
  if (folded) return constant(*folded);
  auto here = at(expression.range);
  Register result = temporary();
  sequence(Op::BuildTuple, list->elts, result);
  return result;
}

void Generator::discard(const ast::Expr& expression) {
  auto scope = temporaries();
  evaluate(expression);
}

void Generator::evaluate_into(const ast::Expr& expression, Register destination) {
  std::optional<ast::Literal> folded = compilation_.folder.fold(expression);
  if (!folded) return evaluate_unfolded(expression, destination);
  auto here = at(expression.range);
  load(destination, *folded);
}

void Generator::evaluate_unfolded(const ast::Expr& expression, Register destination) {
  workspace_.check_stack();
  auto here = at(expression.range);
  auto scope = temporaries();
  switch (expression.node_kind) {
    case Kind::Name:
      return load_name(expression.as<ast::Name>().id, destination);
    case Kind::Attribute: {
      const auto& attribute = expression.as<ast::Attribute>();
      Register object = evaluate(*attribute.value, destination);
      position_ = position_of_name(attribute, attribute.range);
      emit(Op::GetAttr, destination, object).x = name_constant(attribute.attr);
      return;
    }
    case Kind::UnaryOp: {
      const auto& unary = expression.as<ast::UnaryOp>();
      // In the order of ast::UnaryOperator.
      constexpr UnaryOp kOps[] = {UnaryOp::Invert, UnaryOp::Not, UnaryOp::Positive,
                                  UnaryOp::Negative};
      return emit_variant(Op::Unary, kOps[static_cast<size_t>(unary.op)], destination,
                          evaluate(*unary.operand, destination));
    }
    case Kind::NamedExpr: {
      const auto& walrus = expression.as<ast::NamedExpr>();
      Register value = evaluate(*walrus.value, destination);
      store(*walrus.target, value);
      return move(destination, value);
    }
    case Kind::Slice:
      emit_list(Op::BuildSlice, destination, 0, list_slice(expression.as<ast::Slice>()));
      return;
    case Kind::Await:
      if (!may_await_at_top() && !scope_.is_function()) fail("'await' outside function");
      if (!in_async_code()) fail("'await' outside async function");
      return await(destination, evaluate(*expression.as<ast::Await>().value, destination),
                   Awaited::Expression);
    case Kind::BinOp:
      return binary(expression.as<ast::BinOp>(), destination);
    case Kind::Subscript:
      return subscript(expression.as<ast::Subscript>(), destination);
    case Kind::Call:
      return call(expression.as<ast::Call>(), destination);
    case Kind::Compare:
      return compare(expression.as<ast::Compare>(), destination);
    case Kind::BoolOp:
      return short_circuit(expression.as<ast::BoolOp>(), destination);
    case Kind::IfExp:
      return conditional(expression.as<ast::IfExp>(), destination);
    case Kind::Lambda:
      return lambda(expression.as<ast::Lambda>(), destination);
    case Kind::Tuple:
      return sequence(Op::BuildTuple, expression.as<ast::Tuple>().elts, destination);
    case Kind::List:
      return sequence(Op::BuildList, expression.as<ast::List>().elts, destination);
    case Kind::Set:
      return sequence(Op::BuildSet, expression.as<ast::Set>().elts, destination);
    case Kind::Dict:
      return dictionary(expression.as<ast::Dict>(), destination);
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::DictComp:
    case Kind::GeneratorExp:
      return comprehension(expression, destination);
    case Kind::JoinedStr:
      return joined_string(expression.as<ast::JoinedStr>().values, destination);
    case Kind::FormattedValue:
      return formatted_value(expression.as<ast::FormattedValue>(), destination);
    case Kind::Yield:
      return yield(expression.as<ast::Yield>(), destination);
    case Kind::YieldFrom:
      return yield_from(expression.as<ast::YieldFrom>(), destination);
    case Kind::Starred:
      fail("can't use starred expression here");
    default:
      UNREACHABLE();
  }
}

void Generator::binary(const ast::BinOp& operation, Register destination) {
  Source left = evaluate_source(*operation.left, destination);
  Source right = evaluate_source(*operation.right, left == destination ? kNoRegister : destination);
  emit_variant(Op::Binary, binary_op(operation.op), destination, beside(left, right), right);
}

void Generator::subscript(const ast::Subscript& subscript, Register destination) {
  warn_about_subscript(subscript);
  Register object = evaluate(*subscript.value, destination);
  if (const auto* slice = subscript.slice->try_as<ast::Slice>()) {
    emit_list(Op::GetSlice, destination, object, list_slice(*slice));
  } else {
    emit(Op::GetItem, destination, object, evaluate_source(*subscript.slice));
  }
}

size_t Generator::list_slice(const ast::Slice& slice) {
  size_t mark = begin_list();
  for (const ast::Expr* part : {slice.lower, slice.upper, slice.step}) {
    list(evaluate_optional(part));
  }
  return mark;
}

// In a chain over several lines, an attribute is reported on the line that has its name.
SourceRange Generator::position_of_name(const ast::Attribute& attribute, SourceRange whole) const {
  const SourceRange& range = attribute.range;
  if (whole.line == range.end_line) return whole;
  size_t length = std::ranges::count_if(attribute.attr, [](char c) { return (c & 0xC0) != 0x80; });
  whole.line = range.end_line;
  whole.column = length <= range.end_column ? range.end_column - length : PositionImage::kUnknown;
  whole.end_line = std::max(whole.line, whole.end_line);
  if (whole.line == whole.end_line) whole.end_column = std::max(whole.column, whole.end_column);
  return whole;
}

void Generator::formatted_value(const ast::FormattedValue& field, Register destination) {
  int conversion = field.conversion == -1 ? 0 : field.conversion;
  if (field.conversion != -1 && conversion != 's' && conversion != 'r' && conversion != 'a') {
    fail("Unrecognized conversion character ", field.conversion);
  }
  Register value = evaluate(*field.value, destination);
  emit_variant(Op::FormatValue, conversion, destination, value,
               evaluate_optional(field.format_spec));
}

void Generator::joined_string(Expressions parts, Register destination) {
  constexpr size_t kMostParts = 32;
  if (parts.empty()) return load(destination, str_literal(""));
  if (parts.size() == 1) return evaluate_into(*parts[0], destination);
  // A long one is a tree of joins, so that each byte is copied only a few times.
  size_t stride = (parts.size() + kMostParts - 1) / kMostParts;
  auto scope = temporaries();
  size_t mark = begin_list();
  for (size_t first = 0; first < parts.size(); first += stride) {
    Register piece = temporary();
    joined_string(parts.window(first, std::min(stride, parts.size() - first)), piece);
    list(piece);
  }
  emit_list(Op::BuildString, destination, 0, mark);
}

bool Generator::may_await_at_top() const {
  return compilation_.options.top_level_await && scope_.kind == Scope::Kind::Module;
}

// A comprehension counts: whether it may await is checked where it stands.
bool Generator::in_async_code() const {
  return scope_.node.is<ast::AsyncFunctionDef>() || scope_.kind == Scope::Kind::Comprehension ||
         may_await_at_top();
}

void Generator::yield(const ast::Yield& expression, Register destination) {
  if (!scope_.is_function()) fail("'yield' outside function");
  emit_yield(destination, expression.value == nullptr ? in_register(constant({}))
                                                      : evaluate(*expression.value, destination));
}

void Generator::emit_yield(Register destination, Register value) {
  emit_variant(Op::Yield, scope_.awaits, destination, value);
}

void Generator::yield_from(const ast::YieldFrom& expression, Register destination) {
  if (!scope_.is_function()) fail("'yield' outside function");
  if (scope_.node.is<ast::AsyncFunctionDef>()) fail("'yield from' inside async function");
  Register iterator = scratch_for(destination);
  emit(Op::GetYieldFromIter, iterator, evaluate(*expression.value, iterator));
  emit(Op::YieldFrom, destination, iterator);
}

void Generator::await(Register destination, Register awaitable, Awaited what) {
  auto scope = temporaries();
  Register iterator = scratch_for(destination);
  emit_variant(Op::GetAwaitable, what, iterator, awaitable);
  emit(Op::YieldFrom, destination, iterator);
}

}  // namespace stockade::py::compiler
