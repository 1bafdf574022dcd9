// Binary and unary operators. A step starts out for small ints and changes to floats on meeting one.
#include "interp/objects/numbers/float.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

// In Step::variant, beside the BinaryOp.
constexpr uint16_t kInPlace = 0x100;
constexpr size_t kOperators = static_cast<size_t>(BinaryOp::Or) + 1;

constexpr bool has_float_path(BinaryOp op) {
  return op == BinaryOp::Add || op == BinaryOp::Sub || op == BinaryOp::Mul || op == BinaryOp::TrueDiv;
}

// Works on the tagged words where it can. False if the result is no small int, or an error.
template <BinaryOp kOp>
[[gnu::always_inline]] inline bool small_binary(Value left, Value right, Value& result) {
  auto x = static_cast<int64_t>(left.bits());
  auto y = static_cast<int64_t>(right.bits());
  int64_t a = left.as_small();
  int64_t b = right.as_small();
  int64_t word = 0;
  if constexpr (kOp == BinaryOp::Add) {
    if (__builtin_add_overflow(x, y - 1, &word)) return false;
  } else if constexpr (kOp == BinaryOp::Sub) {
    if (__builtin_sub_overflow(x, y - 1, &word)) return false;
  } else if constexpr (kOp == BinaryOp::Mul) {
    if (__builtin_mul_overflow(a, y - 1, &word)) return false;
    ++word;
  } else if constexpr (kOp == BinaryOp::FloorDiv || kOp == BinaryOp::Mod) {
    if (b <= 0) return false;
    int64_t remainder = a % b;
    int64_t borrow = remainder >> 63;
    word = (kOp == BinaryOp::Mod ? remainder + (borrow & b) : a / b + borrow) * 2 + 1;
  } else if constexpr (kOp == BinaryOp::LShift) {
    if (static_cast<uint64_t>(b) > 62) return false;
    word = static_cast<int64_t>(static_cast<uint64_t>(x - 1) << b);
    if (word >> b != x - 1) return false;
    ++word;
  } else if constexpr (kOp == BinaryOp::RShift) {
    if (static_cast<uint64_t>(b) > 63) return false;
    word = x >> b | 1;
  } else if constexpr (kOp == BinaryOp::And) {
    word = x & y;
  } else if constexpr (kOp == BinaryOp::Or) {
    word = x | y;
  } else if constexpr (kOp == BinaryOp::Xor) {
    word = (x ^ y) | 1;
  } else {
    return false;
  }
  result = Value::from_bits(word);
  return true;
}

// The result is usable only if it is a tagged float.
template <BinaryOp kOp>
[[gnu::always_inline]] inline Value float_result(double a, double b) {
  if (kOp == BinaryOp::TrueDiv && b == 0) return {};
  return Value::tag_float(kOp == BinaryOp::Add ? a + b : kOp == BinaryOp::Sub ? a - b : kOp == BinaryOp::Mul ? a * b : a / b);
}

// False unless it is a tagged float or an int that a double holds exactly.
bool as_double(Value value, double& number) {
  number = value.is_small() ? static_cast<double>(value.as_small()) : value.as_tagged_float();
  return value.is_small() ? static_cast<uint64_t>(value.as_small() + (int64_t{1} << 53)) >> 54 == 0 : value.is_tagged_float();
}

PRODUCER(binary_any) {
  auto op = static_cast<BinaryOp>(pc->variant & ~kInPlace);
  Value left = operand(frame, pc, pc->b);
  Value right = operand(frame, pc, pc->c);
  if (op != BinaryOp::MatMul && is_exact_int(left) && is_exact_int(right)) return int_binary(vm, op, left, right);
  return (pc->variant & kInPlace) != 0 ? in_place(vm, op, left, right) : binary(vm, op, left, right);
}

template <BinaryOp kOp, Sources kSources>
HANDLER(binary_mixed);

template <BinaryOp kOp, Sources kSources>
HANDLER(binary_small) {
  Value left = left_of<kSources>(frame, pc);
  Value right = right_of<kSources>(frame, pc);
  Value result;
  if (both_small(left, right) && small_binary<kOp>(left, right, result)) [[likely]] PRODUCE_AND_NEXT(result);
  if constexpr (has_float_path(kOp)) CONTINUE_IN(binary_mixed<kOp, kSources>);
  CONTINUE_IN(binary_any);
}

// A constant operand waits in Step::number.
template <BinaryOp kOp, Sources kSources>
HANDLER(binary_floats) {
  Value left = left_of<kSources>(frame, pc);
  Value right = right_of<kSources>(frame, pc);
  constexpr bool kLeftKnown = kSources == Sources::ConstantLeft;
  constexpr bool kRightKnown = kSources == Sources::ConstantRight;
  if ((kLeftKnown || left.is_tagged_float()) && (kRightKnown || right.is_tagged_float())) [[likely]] {
    Value result = float_result<kOp>(kLeftKnown ? pc->number : left.as_tagged_float(),
                                     kRightKnown ? pc->number : right.as_tagged_float());
    if (result.is_tagged_float()) [[likely]] PRODUCE_AND_NEXT(result);
  }
  CONTINUE_IN(binary_mixed<kOp, kSources>);
}

template <BinaryOp kOp, Sources kSources>
HANDLER(binary_mixed) {
  Value left = left_of<kSources>(frame, pc);
  Value right = right_of<kSources>(frame, pc);
  if (kOp != BinaryOp::TrueDiv && both_small(left, right)) {
    pc->handler = binary_small<kOp, kSources>;
    if (Value result; small_binary<kOp>(left, right, result)) PRODUCE_AND_NEXT(result);
  } else if (double a = 0, b = 0; as_double(left, a) && as_double(right, b)) {
    if ((kSources == Sources::ConstantLeft || left.is_tagged_float()) &&
        (kSources == Sources::ConstantRight || right.is_tagged_float())) {
      pc->number = kSources == Sources::ConstantLeft ? a : b;
      pc->handler = binary_floats<kOp, kSources>;
    }
    if (Value result = float_result<kOp>(a, b); result.is_tagged_float()) PRODUCE_AND_NEXT(result);
  }
  CONTINUE_IN(binary_any);
}

PRODUCER(unary_any) { return unary(vm, static_cast<UnaryOp>(pc->variant), frame[pc->b]); }

HANDLER(negate) {
  Value value = frame[pc->b];
  if (Value result; value.is_small() && small_binary<BinaryOp::Sub>(Value::small(0), value, result)) {
    PRODUCE_AND_NEXT(result);
  }
  if (value.is_tagged_float()) PRODUCE_AND_NEXT(Value::tag_float(-value.as_tagged_float()));
  CONTINUE_IN(unary_any);
}

HANDLER(invert) {
  if (Value value = frame[pc->b]; value.is_small()) PRODUCE_AND_NEXT(Value::small(~value.as_small()));
  CONTINUE_IN(unary_any);
}

}  // namespace

HANDLER(op_Binary) {
  size_t choice = 3 * static_cast<size_t>(pc->variant & ~kInPlace) + static_cast<size_t>(sources_of(pc));
  BECOME(pick<3 * kOperators>(choice, []<size_t kChoice> -> Handler {
    return binary_small<static_cast<BinaryOp>(kChoice / 3), static_cast<Sources>(kChoice % 3)>;
  }));
}

HANDLER(op_InPlace) {
  pc->variant |= kInPlace;
  CONTINUE_IN(op_Binary);
}

HANDLER(op_Unary) {
  auto op = static_cast<UnaryOp>(pc->variant);
  BECOME(op == UnaryOp::Negative ? negate : op == UnaryOp::Invert ? invert : unary_any);
}

}  // namespace stockade::py
