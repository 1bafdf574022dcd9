// Quotients and square roots. Long ones are halved recursively, at the cost of a few products.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "interp/objects/errors.h"
#include "interp/objects/numbers/limbs.h"

namespace stockade::py {
namespace {

QuotientAndRemainder divide_limbs(Vm& vm, Limbs dividend, Limbs divisor);

QuotientAndRemainder divide_by_limb(Vm& vm, Limbs dividend, Limb divisor) {
  IntBuilder quotient(vm, dividend.size());
  Span<Limb> out = quotient.limbs();
  size_t start = dividend.size() - std::min(dividend.size(), kLinearPiece);
  Limb remainder =
      mpn_divrem_1(&out[start], 0, &dividend[start], gmp_size(dividend.from(start)), divisor);
  while (start != 0) {
    vm.poll();
    // Divide in place, with the remainder standing in for the last limb of the quotient so far.
    size_t size = std::min(start, kLinearPiece);
    start -= size;
    Span<Limb> piece = out.window(start, size + 1);
    copy_bytes(vm, piece.data(), &dividend[start], size * sizeof(Limb));
    Limb saved = std::exchange(piece.back(), remainder);
    remainder = mpn_divrem_1(piece.data(), 0, piece.data(), gmp_size(piece), divisor);
    piece.back() = saved;
  }
  return {quotient.finish(), make_unsigned_int(vm, remainder)};
}

QuotientAndRemainder divide_with_gmp(Vm& vm, Limbs dividend, Limbs divisor) {
  IntBuilder quotient(vm, dividend.size() - divisor.size() + 1);
  IntBuilder remainder(vm, divisor.size());
  {
    GmpCall call(vm, dividend.size() + divisor.size());
    mpn_tdiv_qr(quotient.data(), remainder.data(), 0, dividend.data(), gmp_size(dividend),
                divisor.data(), gmp_size(divisor));
  }
  return {quotient.finish(), remainder.finish()};
}

// high * 2^(64 * low_size) + low, where `low` has at most `low_size` limbs.
Value join_limbs(Vm& vm, Limbs high, Limbs low, size_t low_size) {
  IntBuilder result(vm, low_size + high.size());
  copy_bytes(vm, result.limbs().first(low.size()).data(), low.data(), low.size() * sizeof(Limb));
  copy_bytes(vm, result.data() + low_size, high.data(), high.size() * sizeof(Limb));
  return result.finish();
}

// The leading limbs give a short quotient, or one more than it.
QuotientAndRemainder divide_by_leading_limbs(Vm& vm, Limbs dividend, Limbs divisor,
                                             size_t dropped) {
  auto [quotient, remainder] = divide_limbs(vm, dividend.from(dropped), divisor.from(dropped));
  remainder =
      int_subtract(vm, join_limbs(vm, IntView(remainder).limbs, dividend.first(dropped), dropped),
                   int_multiply(vm, quotient, int_from_limbs(vm, divisor.first(dropped))));
  if (int_sign(remainder) >= 0) return {quotient, remainder};
  return {int_subtract(vm, quotient, kOne), int_add(vm, remainder, int_from_limbs(vm, divisor))};
}

QuotientAndRemainder divide_in_halves(Vm& vm, Limbs dividend, Limbs divisor, size_t half) {
  QuotientAndRemainder high = divide_limbs(vm, dividend.from(half), divisor);
  Value rest = join_limbs(vm, IntView(high.remainder).limbs, dividend.first(half), half);
  QuotientAndRemainder low = divide_limbs(vm, IntView(rest).limbs, divisor);
  return {join_limbs(vm, IntView(high.quotient).limbs, IntView(low.quotient).limbs, half),
          low.remainder};
}

// Neither has leading zeros, and the divisor is not empty.
QuotientAndRemainder divide_limbs(Vm& vm, Limbs dividend, Limbs divisor) {
  if (dividend.size() < divisor.size()) return {kZero, int_from_limbs(vm, dividend)};
  if (divisor.size() == 1) return divide_by_limb(vm, dividend, divisor[0]);
  if (dividend.size() <= kLongestGmpOperand) return divide_with_gmp(vm, dividend, divisor);
  size_t quotient_size = dividend.size() - divisor.size() + 1;
  if (quotient_size + 1 < divisor.size())
    return divide_by_leading_limbs(vm, dividend, divisor, divisor.size() - quotient_size - 1);
  return divide_in_halves(vm, dividend, divisor, quotient_size / 2);
}

Raised raise_quotient_too_large(Vm& vm) {
  return raise(vm, exc::OverflowError, "integer division result too large for a float");
}

Result<double> true_divide_magnitudes(Vm& vm, Value dividend, Value divisor) {
  auto excess = static_cast<int64_t>(int_bit_length(dividend) - int_bit_length(divisor));
  if (dividend == kZero || excess < DBL_MIN_EXP - DBL_MANT_DIG - 1) return 0.0;
  if (excess > DBL_MAX_EXP) return raise_quotient_too_large(vm);
  // Find two or three bits more than a double keeps, and round only once.
  auto scale = static_cast<int>(std::max<int64_t>(excess, DBL_MIN_EXP) - DBL_MANT_DIG - 2);
  auto [quotient, remainder] = scale < 0
                                   ? int_divide(vm, int_shift_left(vm, dividend, -scale), divisor)
                                   : int_divide(vm, dividend, int_shift_left(vm, divisor, scale));
  int extra =
      std::max(static_cast<int>(int_bit_length(quotient)), DBL_MIN_EXP - scale) - DBL_MANT_DIG;
  Limb bits = int_low_word(quotient) | Limb{remainder != kZero};
  Limb half = Limb{1} << (extra - 1);
  bits = (bits + half - 1 + (bits >> extra & 1)) >> extra;
  double result = std::ldexp(static_cast<double>(bits), scale + extra);
  if (std::isinf(result)) return raise_quotient_too_large(vm);
  return result;
}

}  // namespace

QuotientAndRemainder int_divide(Vm& vm, Value dividend, Value divisor) {
  CHECK(int_sign(divisor) != 0);
  if (dividend.is_small() && divisor.is_small()) {
    int64_t by = divisor.as_small();
    int64_t quotient = dividend.as_small() / by;
    int64_t remainder = dividend.as_small() % by;
    if (remainder != 0 && (remainder < 0) != (by < 0))
      return {Value::small(quotient - 1), Value::small(remainder + by)};
    return {make_int(vm, quotient), Value::small(remainder)};
  }
  IntView a(dividend);
  IntView b(divisor);
  auto [quotient, remainder] = divide_limbs(vm, a.limbs, b.limbs);
  if (a.negative) remainder = int_negate(vm, remainder);
  if (a.negative == b.negative) return {quotient, remainder};
  if (remainder == kZero) return {int_negate(vm, quotient), kZero};
  return {int_invert(vm, quotient), int_add(vm, remainder, divisor)};
}

Value int_divide_nearest(Vm& vm, Value dividend, Value divisor) {
  auto [quotient, remainder] = int_divide(vm, dividend, divisor);
  int beyond_half = int_compare(int_add(vm, remainder, remainder), divisor) * int_sign(divisor);
  bool up = beyond_half > 0 || (beyond_half == 0 && int_low_word(quotient) % 2 != 0);
  return up ? int_add(vm, quotient, kOne) : quotient;
}

Result<double> int_true_divide(Vm& vm, Value dividend, Value divisor) {
  if (dividend.is_small() && divisor.is_small() &&
      (magnitude_of(dividend.as_small()) | magnitude_of(divisor.as_small())) >> DBL_MANT_DIG == 0)
    return static_cast<double>(dividend.as_small()) / static_cast<double>(divisor.as_small());
  double size = TRY(true_divide_magnitudes(vm, int_abs(vm, dividend), int_abs(vm, divisor)));
  return (int_sign(dividend) < 0) != (int_sign(divisor) < 0) ? -size : size;
}

Value int_square_root(Vm& vm, Value integer) {
  IntView view(integer);
  if (view.size() == 0) return kZero;
  if (view.size() == 1) {
    // Rounding to a double can only make the estimate too large, by one.
    auto root = static_cast<int64_t>(std::sqrt(static_cast<double>(view.limbs[0])));
    return Value::small(__int128{root} * root > view.limbs[0] ? root - 1 : root);
  }
  if (view.size() <= kLongestGmpOperand) {
    IntBuilder root(vm, (view.size() + 1) / 2);
    {
      GmpCall call(vm, view.size());
      mpn_sqrtrem(root.data(), nullptr, view.limbs.data(), gmp_size(view.limbs));
    }
    return root.finish();
  }
  // One step of Newton's method, from the root of the upper half, ends at most one too high.
  uint64_t quarter = int_bit_length(integer) / 4 - 1;
  Value root = int_square_root(vm, int_shift_right(vm, integer, 2 * quarter));
  root = int_shift_left(vm, root, quarter);
  root = int_shift_right(vm, int_add(vm, root, int_divide(vm, integer, root).quotient), 1);
  return int_compare(int_multiply(vm, root, root), integer) > 0 ? int_subtract(vm, root, kOne)
                                                                : root;
}

}  // namespace stockade::py
