// Python's arithmetic on 64-bit integers, floats and complex literals. Whatever would overflow or
// raise is left for run time.
#include "interp/compiler/folding.h"

#include <cmath>

#include "interp/compiler/constant_pool.h"
#include "interp/syntax/text_buffer.h"

namespace stockade::py::compiler {
namespace {

using ast::Literal;
using ast::Operator;
using Kind = Literal::Kind;
using Folded = std::optional<Literal>;

// The generator asks at every level of an expression, so each look must be shallow.
constexpr int kDeepestLook = 16;

Literal float_literal(double value) { return {.kind = Kind::Float, .real = value}; }
Literal complex_literal(double real, double imaginary) {
  return {.kind = Kind::Complex, .real = real, .imaginary = imaginary};
}

Folded power(int64_t base, int64_t exponent) {
  if (exponent < 0 || exponent > 63) return {};
  int64_t result = 1;
  while (exponent-- > 0) {
    if (__builtin_mul_overflow(result, base, &result)) return {};
  }
  return int_literal(result);
}

Folded fold_ints(Operator op, int64_t left, int64_t right) {
  int64_t result = 0;
  switch (op) {
    case Operator::Add:
      return __builtin_add_overflow(left, right, &result) ? Folded() : int_literal(result);
    case Operator::Sub:
      return __builtin_sub_overflow(left, right, &result) ? Folded() : int_literal(result);
    case Operator::LShift:
      if (right < 0 || right > 62) return {};
      return fold_ints(Operator::Mult, left, int64_t{1} << right);
    case Operator::Mult:
      return __builtin_mul_overflow(left, right, &result) ? Folded() : int_literal(result);
    case Operator::FloorDiv:
      return right <= 0 ? Folded() : int_literal(left / right - (left % right < 0));
    case Operator::Mod:
      return right <= 0 ? Folded() : int_literal(left % right + (left % right < 0 ? right : 0));
    case Operator::Pow:
      return power(left, right);
    case Operator::RShift:
      return right < 0 || right > 63 ? Folded() : int_literal(left >> right);
    case Operator::BitOr:
      return int_literal(left | right);
    case Operator::BitXor:
      return int_literal(left ^ right);
    case Operator::BitAnd:
      return int_literal(left & right);
    default:
      return {};
  }
}

Folded fold_floats(Operator op, double left, double right) {
  switch (op) {
    case Operator::Add:
      return float_literal(left + right);
    case Operator::Sub:
      return float_literal(left - right);
    case Operator::Mult:
      return float_literal(left * right);
    case Operator::Div:
      return right == 0 ? Folded() : float_literal(left / right);
    case Operator::Pow: {
      double result = left > 0 ? std::pow(left, right) : NAN;
      return std::isnormal(result) ? float_literal(result) : Folded();
    }
    default:
      return {};
  }
}

// The real part of a number that a double holds exactly.
std::optional<double> real_part(const Literal& number) {
  constexpr int64_t kExact = int64_t{1} << 53;
  if (number.kind == Kind::Float || number.kind == Kind::Complex) return number.real;
  if (number.kind != Kind::Int || number.integer > kExact || number.integer < -kExact) return {};
  return static_cast<double>(number.integer);
}

Folded fold_binary(Operator op, const Literal& left, const Literal& right) {
  if (left.kind == Kind::Int && right.kind == Kind::Int && op != Operator::Div) {
    return fold_ints(op, left.integer, right.integer);
  }
  std::optional<double> x = real_part(left);
  std::optional<double> y = real_part(right);
  if (!x || !y) return {};
  if (left.kind != Kind::Complex && right.kind != Kind::Complex) return fold_floats(op, *x, *y);
  if (op == Operator::Add) return complex_literal(*x + *y, left.imaginary + right.imaginary);
  if (op == Operator::Sub) return complex_literal(*x - *y, left.imaginary - right.imaginary);
  return {};
}

Folded negate(Workspace& workspace, const Literal& number) {
  switch (number.kind) {
    case Kind::Int:
      return fold_ints(Operator::Sub, 0, number.integer);
    case Kind::BigInt:
      if (number.text.starts_with('-')) return {};
      return Literal{.kind = Kind::BigInt, .text = concat(workspace, '-', number.text)};
    case Kind::Float:
      return float_literal(-number.real);
    case Kind::Complex:
      return complex_literal(-number.real, -number.imaginary);
    default:
      return {};
  }
}

Folded fold_unary(Workspace& workspace, ast::UnaryOperator op, const Literal& operand) {
  switch (op) {
    case ast::UnaryOperator::Not:
      return bool_literal(!is_true(operand));
    case ast::UnaryOperator::Invert:
      return operand.kind == Kind::Int ? int_literal(~operand.integer) : Folded();
    case ast::UnaryOperator::UAdd:
      return real_part(operand) ? operand : Folded();
    case ast::UnaryOperator::USub:
      return negate(workspace, operand);
  }
  UNREACHABLE();
}

}  // namespace

bool is_true(const Literal& literal) {
  return literal.kind == Kind::True || literal.kind == Kind::Ellipsis || literal.integer != 0 ||
         literal.real != 0 || literal.imaginary != 0 || !literal.text.empty() ||
         !literal.items.empty();
}

Folded Folder::fold(const ast::Expr& expression, int depth) {
  if (depth > kDeepestLook) return {};
  switch (expression.node_kind) {
    case ast::Kind::Constant: {
      // A hand-made constant may already be nested as deep as an image allows.
      const Literal& value = expression.as<ast::Constant>().value;
      return depth > 0 && !value.items.empty() ? Folded() : value;
    }
    case ast::Kind::Name:
      return expression.as<ast::Name>().id == "__debug__" ? bool_literal(debug_) : Folded();
    case ast::Kind::UnaryOp: {
      const auto& unary = expression.as<ast::UnaryOp>();
      Folded operand = fold(*unary.operand, depth + 1);
      return operand ? fold_unary(workspace_, unary.op, *operand) : Folded();
    }
    case ast::Kind::BinOp: {
      workspace_.poll();
      const auto& binary = expression.as<ast::BinOp>();
      Folded right = fold(*binary.right, depth + 1);
      Folded left = right ? fold(*binary.left, depth + 1) : Folded();
      return left && right ? fold_binary(binary.op, *left, *right) : Folded();
    }
    case ast::Kind::Tuple:
      return fold_all(expression.as<ast::Tuple>().elts, Kind::Tuple, depth);
    default:
      return {};
  }
}

Folded Folder::fold_all(Span<ast::Expr*> elements, Kind kind, int depth) {
  size_t first = pending_.size();
  for (const ast::Expr* element : elements) {
    workspace_.poll();
    Folded item = fold(*element, depth + 1);
    if (!item) {
      pending_.resize(first);
      return {};
    }
    pending_.push(*item);
  }
  Array<Literal> items(workspace_);
  items.append(pending_.span().from(first));
  pending_.resize(first);
  return Literal{.kind = kind, .items = items.span()};
}

}  // namespace stockade::py::compiler
