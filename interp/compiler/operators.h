// Python's operators, as the bytecode and the object model both name them.
#pragma once

#include <cstdint>

namespace stockade::py {

enum class BinaryOp : uint8_t {
  Add,
  Sub,
  Mul,
  MatMul,
  TrueDiv,
  FloorDiv,
  Mod,
  Pow,
  LShift,
  RShift,
  And,
  Xor,
  Or,
  DivMod,  // the builtin only
};
enum class UnaryOp : uint8_t { Negative, Positive, Invert, Not };
enum class CompareOp : uint8_t { Lt, Le, Eq, Ne, Gt, Ge, Is, IsNot, In, NotIn };

// Applies one of the first six comparisons to values that C++ can order.
template <class T>
constexpr bool holds(CompareOp op, T left, T right) {
  switch (op) {
    case CompareOp::Lt:
      return left < right;
    case CompareOp::Le:
      return left <= right;
    case CompareOp::Eq:
      return left == right;
    case CompareOp::Ne:
      return left != right;
    case CompareOp::Gt:
      return left > right;
    default:
      return left >= right;
  }
}

}  // namespace stockade::py
