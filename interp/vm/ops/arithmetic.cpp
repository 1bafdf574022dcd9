// Binary and unary operators. A step starts out for small ints and changes to floats on meeting
// one.
#include "interp/compiler/operands.h"
#include "interp/objects/numbers/float.h"
#include "interp/vm/ops/handlers.h"
#include "interp/vm/scrubbing.h"

namespace stockade::py {
namespace {

constexpr size_t kOperators = static_cast<size_t>(BinaryOp::Or) + 1;

constexpr bool has_float_path(BinaryOp op) {
  return op == BinaryOp::Add || op == BinaryOp::Sub || op == BinaryOp::Mul ||
         op == BinaryOp::TrueDiv;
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
  } else if constexpr (kOp == BinaryOp::Pow) {
    if (b != 2 || __builtin_mul_overflow(a, x - 1, &word)) return false;
    ++word;
  } else {
    return false;
  }
  result = Value::from_bits(word);
  return true;
}

template <BinaryOp kOp>
[[gnu::always_inline, clang::no_sanitize("float-divide-by-zero")]] inline double apply(double a,
                                                                                       double b) {
  return kOp == BinaryOp::Add   ? a + b
         : kOp == BinaryOp::Sub ? a - b
         : kOp == BinaryOp::Mul ? a * b
                                : a / b;
}

// False unless it is a tagged float or an int that a double holds exactly.
bool as_double(Value value, double& number) {
  number = value.is_small() ? static_cast<double>(value.as_small()) : value.as_tagged_float();
  return value.is_small() ? static_cast<uint64_t>(value.as_small() + (int64_t{1} << 53)) >> 54 == 0
                          : value.is_tagged_float();
}

template <BinaryOp kOp, Sources kSources>
HANDLER(binary_small);

// Every way out of an arithmetic step that can give a float passes it on; see Handler.
#define PRODUCE_NUMBER(value, number)                                      \
  do {                                                                     \
    frame[pc->a] = (value);                                                \
    [[clang::musttail]] return pc[1].handler(vm, frame, pc + 1, (number)); \
  } while (false)

HANDLER(binary_any) {
  SCRUB_IF_DUE();
  frame.pc = pc;
  auto op = static_cast<BinaryOp>(pc->variant);
  Value left = operand(frame, pc, pc->b);
  Value right = operand(frame, pc, pc->c);
  if (op == BinaryOp::Add && is_exact<Str>(left) && is_exact<Str>(right)) {
    PRODUCE_AND_NEXT(Str::concat(vm, *as<Str>(left), *as<Str>(right)));
  }
  Value result = ATTEMPT(op != BinaryOp::MatMul && is_exact_int(left) && is_exact_int(right)
                             ? int_binary(vm, op, left, right)
                         : pc->is_in_place != 0 ? in_place(vm, op, left, right)
                                                : binary(vm, op, left, right));
  PRODUCE_NUMBER(result, result.as_tagged_float());
}

// Division by a constant, as a multiplication (Granlund and Montgomery).
template <BinaryOp kOp>
HANDLER(divide_by_constant) {
  Value left = frame[pc->b];
  if ((left.bits() & (uint64_t{1} << 63 | 1)) != 1) [[unlikely]]
    CONTINUE_IN(binary_small<kOp, Sources::ConstantRight>);
  auto quotient =
      static_cast<uint64_t>(static_cast<__uint128_t>(left.bits() - 1) * pc->reciprocal >> 64) >>
      pc->shift;
  if (kOp == BinaryOp::FloorDiv) PRODUCE_AND_NEXT(Value::small(static_cast<int64_t>(quotient)));
  PRODUCE_AND_NEXT(Value::from_bits(left.bits() - quotient * (pc->constant.bits() - 1)));
}

// Which operand the step before has just computed, if it is sure to have run.
enum class Fresh : uint8_t { Neither, Left, Right };

Fresh fresh_operand(Frame& frame, const Step* pc) {
  const CodeImage& image = frame.image();
  size_t index = frame.index_of(pc);
  if (index == 0 || pc->is_target != 0) return Fresh::Neither;
  const Instruction& before = image.instructions[index - 1];
  if (!is_arithmetic(before.op)) return Fresh::Neither;
  return before.a == pc->b ? Fresh::Left : before.a == pc->c ? Fresh::Right : Fresh::Neither;
}

template <BinaryOp kOp, Sources kSources>
HANDLER(binary_mixed);

template <BinaryOp kOp, Sources kSources>
HANDLER(binary_small) {
  Value left = left_of<kSources>(frame, pc);
  Value right = right_of<kSources>(frame, pc);
  Value result;
  if (both_small(left, right) && small_binary<kOp>(left, right, result)) [[likely]]
    PRODUCE_AND_NEXT(result);
  if constexpr (has_float_path(kOp)) CONTINUE_IN(binary_mixed<kOp, kSources>);
  CONTINUE_IN(binary_any);
}

// A constant operand waits in Step::number.
template <BinaryOp kOp, Sources kSources, Fresh kFresh>
HANDLER(binary_floats) {
  Value left = left_of<kSources>(frame, pc);
  Value right = right_of<kSources>(frame, pc);
  constexpr bool kLeftKnown = kSources == Sources::ConstantLeft;
  constexpr bool kRightKnown = kSources == Sources::ConstantRight;
  if ((kLeftKnown || left.is_tagged_float()) && (kRightKnown || right.is_tagged_float()))
      [[likely]] {
    double a = kLeftKnown ? pc->number : kFresh == Fresh::Left ? last : left.as_tagged_float();
    double b = kRightKnown ? pc->number : kFresh == Fresh::Right ? last : right.as_tagged_float();
    double number = apply<kOp>(a, b);
    Value result = Value::tag_float(number);
    if (result.is_tagged_float() && (kOp != BinaryOp::TrueDiv || b != 0)) [[likely]]
      PRODUCE_NUMBER(result, number);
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
      Fresh fresh = fresh_operand(frame, pc);
      pc->handler = fresh == Fresh::Left    ? binary_floats<kOp, kSources, Fresh::Left>
                    : fresh == Fresh::Right ? binary_floats<kOp, kSources, Fresh::Right>
                                            : binary_floats<kOp, kSources, Fresh::Neither>;
    }
    double number = apply<kOp>(a, b);
    Value result = Value::tag_float(number);
    if (result.is_tagged_float() && (kOp != BinaryOp::TrueDiv || b != 0))
      PRODUCE_NUMBER(result, number);
  }
  CONTINUE_IN(binary_any);
}

PRODUCER(unary_any) { return unary(vm, static_cast<UnaryOp>(pc->variant), frame[pc->b]); }

HANDLER(negate) {
  Value value = frame[pc->b];
  if (Value result;
      value.is_small() && small_binary<BinaryOp::Sub>(Value::small(0), value, result)) {
    PRODUCE_AND_NEXT(result);
  }
  if (value.is_tagged_float()) PRODUCE_AND_NEXT(Value::tag_float(-value.as_tagged_float()));
  CONTINUE_IN(unary_any);
}

HANDLER(invert) {
  if (Value value = frame[pc->b]; value.is_small())
    PRODUCE_AND_NEXT(Value::small(~value.as_small()));
  CONTINUE_IN(unary_any);
}

}  // namespace

HANDLER(op_Binary) {
  auto op = static_cast<BinaryOp>(pc->variant);
  if ((op == BinaryOp::Mod || op == BinaryOp::FloorDiv) && is_constant(pc->c) &&
      pc->constant.is_small() && pc->constant.as_small() > 1) {
    // Exact for dividends below 2^62, which come doubled by their tag.
    auto divisor = static_cast<uint64_t>(pc->constant.as_small());
    unsigned bits = 64 - __builtin_clzll(divisor - 1);
    pc->reciprocal = static_cast<uint64_t>((__uint128_t{1} << (62 + bits)) / divisor) + 1;
    pc->shift = bits - 1;
    BECOME(op == BinaryOp::Mod ? divide_by_constant<BinaryOp::Mod>
                               : divide_by_constant<BinaryOp::FloorDiv>);
  }
  size_t choice = 3 * static_cast<size_t>(op) + static_cast<size_t>(sources_of(pc));
  BECOME(pick<3 * kOperators>(choice, []<size_t kChoice> -> Handler {
    return binary_small<static_cast<BinaryOp>(kChoice / 3), static_cast<Sources>(kChoice % 3)>;
  }));
}

HANDLER(op_InPlace) {
  pc->is_in_place = 1;
  CONTINUE_IN(op_Binary);
}

HANDLER(op_Unary) {
  auto op = static_cast<UnaryOp>(pc->variant);
  BECOME(op == UnaryOp::Negative ? negate : op == UnaryOp::Invert ? invert : unary_any);
}

}  // namespace stockade::py
