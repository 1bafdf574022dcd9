// Python's binary operators on ints. Operands of up to two limbs are worked on in registers.
#include "interp/objects/containers/tuple.h"
#include "interp/objects/errors.h"
#include "interp/objects/numbers/float.h"
#include "interp/objects/numbers/limbs.h"

namespace stockade::py {
namespace {

struct Wide {
  DoubleLimb magnitude;
  bool negative;

  bool is_one_limb() const { return magnitude >> kLimbBits == 0; }
  bool fits_signed() const { return magnitude >> 127 == 0; }
  __int128 as_signed() const { return static_cast<__int128>(negative ? -magnitude : magnitude); }
};

[[gnu::always_inline]] inline bool load(Value integer, Wide& out) {
  if (integer.is_small()) {
    out = {magnitude_of(integer.as_small()), integer.as_small() < 0};
    return true;
  }
  if (!integer.is_object()) return false;
  Int* big = as<Int>(integer);
  if (big->count - 1 > 1) return false;
  Limbs limbs = big->limbs();
  out = {limbs.size() == 2 ? DoubleLimb{limbs[1]} << kLimbBits | limbs[0] : limbs[0],
         big->is_negative()};
  return true;
}

[[gnu::always_inline]] inline Value store(Vm& vm, DoubleLimb magnitude, bool negative) {
  auto low = static_cast<Limb>(magnitude);
  auto high = static_cast<Limb>(magnitude >> kLimbBits);
  if (high == 0 && low <= Limb{Value::kLargestSmall} + Limb{negative})
    return Value::small(static_cast<int64_t>(negative ? -low : low));
  auto* result = make<Int>(vm, sizeof magnitude, Contents::Data);
  result->flags = negative ? Int::kNegative : 0;
  result->count = high != 0 ? 2 : 1;
  __builtin_memcpy(static_cast<void*>(result + 1), &magnitude, sizeof magnitude);
  return result;
}

template <class Combine>
[[gnu::always_inline]] inline Value wide_bits(Vm& vm, Wide a, Wide b, Combine combine) {
  if (!a.negative && !b.negative) [[likely]]
    return store(vm, combine(a.magnitude, b.magnitude), false);
  if (!a.fits_signed() || !b.fits_signed()) return {};
  return make_wide_int(vm, combine(a.as_signed(), b.as_signed()));
}

// Empty where the general code is needed.
[[gnu::always_inline]] inline Value wide_binary(Vm& vm, BinaryOp op, Wide a, Wide b) {
  DoubleLimb result = 0;
  switch (op) {
    case BinaryOp::Sub:
      b.negative = !b.negative;
      [[fallthrough]];
    case BinaryOp::Add:
      if (a.negative != b.negative) {
        return a.magnitude >= b.magnitude ? store(vm, a.magnitude - b.magnitude, a.negative)
                                          : store(vm, b.magnitude - a.magnitude, b.negative);
      }
      if (__builtin_add_overflow(a.magnitude, b.magnitude, &result)) return {};
      return store(vm, result, a.negative);
    case BinaryOp::Mul:
      if (!a.is_one_limb() || !b.is_one_limb()) return {};
      result = DoubleLimb{static_cast<Limb>(a.magnitude)} * static_cast<Limb>(b.magnitude);
      return store(vm, result, a.negative != b.negative);
    case BinaryOp::FloorDiv:
      if (b.magnitude == 0 || a.negative != b.negative) return {};
      return store(vm, a.magnitude / b.magnitude, false);
    case BinaryOp::Mod:
      if (b.magnitude == 0) return {};
      result = a.magnitude % b.magnitude;
      if (result != 0 && a.negative != b.negative) result = b.magnitude - result;
      return store(vm, result, b.negative);
    case BinaryOp::LShift:
      if (b.negative || b.magnitude > kLimbBits || !a.is_one_limb()) return {};
      return store(vm, a.magnitude << b.magnitude, a.negative);
    case BinaryOp::RShift:
      if (b.negative || b.magnitude >= DoubleLimb{2} * kLimbBits) return {};
      if (a.negative) return store(vm, ((a.magnitude - 1) >> b.magnitude) + 1, true);
      return store(vm, a.magnitude >> b.magnitude, false);
    case BinaryOp::And:
      return wide_bits(vm, a, b, [](auto x, auto y) { return x & y; });
    case BinaryOp::Xor:
      return wide_bits(vm, a, b, [](auto x, auto y) { return x ^ y; });
    case BinaryOp::Or:
      return wide_bits(vm, a, b, [](auto x, auto y) { return x | y; });
    default:
      return {};
  }
}

Result<Value> power(Vm& vm, Value base, Value exponent) {
  if (int_sign(exponent) < 0) {
    double real_base = TRY(int_to_double(vm, base));
    return float_binary(vm, BinaryOp::Pow, real_base, TRY(int_to_double(vm, exponent)));
  }
  uint64_t times = 0;
  // Only 0, 1 and -1 have such powers, and for them the parity is enough.
  if (!int_to_uint64(exponent, times)) times = (UINT64_MAX - 1) | int_low_word(exponent);
  return int_power(vm, base, times);
}

Result<Value> shift(Vm& vm, BinaryOp op, Value integer, Value count) {
  constexpr uint64_t kAddressableBits = 66;
  if (int_sign(count) < 0) return raise(vm, exc::ValueError, "negative shift count");
  uint64_t bits = 0;
  if (!int_to_uint64(count, bits)) bits = UINT64_MAX;
  if (op == BinaryOp::RShift) return int_shift_right(vm, integer, bits);
  if (int_bit_length(count) > kAddressableBits && int_sign(integer) != 0)
    return raise(vm, exc::OverflowError, "too many digits in integer");
  return int_shift_left(vm, integer, bits);
}

Result<Value> divide(Vm& vm, BinaryOp op, Value left, Value right) {
  if (int_sign(right) == 0) {
    return raise(vm, exc::ZeroDivisionError,
                 op == BinaryOp::TrueDiv ? "division by zero"
                 : op == BinaryOp::Mod   ? "integer modulo by zero"
                                         : "integer division or modulo by zero");
  }
  if (op == BinaryOp::TrueDiv) return make_float(vm, TRY(int_true_divide(vm, left, right)));
  auto [quotient, remainder] = int_divide(vm, left, right);
  if (op == BinaryOp::DivMod) return Tuple::of(vm, {quotient, remainder});
  return op == BinaryOp::Mod ? remainder : quotient;
}

[[gnu::noinline]] Result<Value> general_binary(Vm& vm, BinaryOp op, Value left, Value right) {
  switch (op) {
    case BinaryOp::Add:
      return int_add(vm, left, right);
    case BinaryOp::Sub:
      return int_subtract(vm, left, right);
    case BinaryOp::Mul:
      return int_multiply(vm, left, right);
    case BinaryOp::TrueDiv:
    case BinaryOp::FloorDiv:
    case BinaryOp::Mod:
    case BinaryOp::DivMod:
      return divide(vm, op, left, right);
    case BinaryOp::Pow:
      return power(vm, left, right);
    case BinaryOp::LShift:
    case BinaryOp::RShift:
      return shift(vm, op, left, right);
    case BinaryOp::And:
    case BinaryOp::Xor:
    case BinaryOp::Or:
      return int_bitwise(vm, op, left, right);
    case BinaryOp::MatMul:
      break;
  }
  UNREACHABLE();
}

}  // namespace

Value make_wide_int(Vm& vm, __int128 number) {
  auto bits = static_cast<DoubleLimb>(number);
  return store(vm, number < 0 ? -bits : bits, number < 0);
}

Value make_unsigned_int(Vm& vm, DoubleLimb number) { return store(vm, number, false); }

Result<Value> int_binary(Vm& vm, BinaryOp op, Value left, Value right) {
  Wide a;
  Wide b;
  if (load(left, a) && load(right, b)) [[likely]] {
    if (Value result = wide_binary(vm, op, a, b)) [[likely]]
      return result;
  }
  return general_binary(vm, op, left, right);
}

}  // namespace stockade::py
