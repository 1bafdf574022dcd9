// Making, reading, comparing and hashing integers.
#include <cfloat>
#include <cmath>

#include "interp/objects/errors.h"
#include "interp/objects/numbers/limbs.h"

namespace stockade::py {

Value exact_int(Vm& vm, Value integer) {
  if (is_exact_int(integer)) return integer;
  if (integer.is_bool()) return integer == kTrue ? kOne : kZero;
  IntView view(integer);
  return int_from_limbs(vm, view.limbs, view.negative);
}

int int_sign(Value integer) {
  IntView view(integer);
  return view.negative ? -1 : int{view.size() != 0};
}

uint64_t int_bit_length(Value integer) {
  IntView view(integer);
  return view.size() == 0 ? 0 : view.size() * kLimbBits - __builtin_clzll(view.limbs.back());
}

uint64_t int_low_word(Value integer) {
  IntView view(integer);
  return view.negative ? -view.limbs[0] : view.limb_or_zero(0);
}

bool int_to_int64(Value integer, int64_t& out) {
  IntView view(integer);
  if (view.size() > 1 || view.limb_or_zero(0) > Limb{INT64_MAX} + Limb{view.negative}) return false;
  out = static_cast<int64_t>(int_low_word(integer));
  return true;
}

bool int_to_uint64(Value integer, uint64_t& out) {
  IntView view(integer);
  if (view.size() > 1 || view.negative) return false;
  out = view.limb_or_zero(0);
  return true;
}

int int_compare(Value left, Value right) {
  IntView a(left);
  IntView b(right);
  if (a.negative != b.negative) return a.negative ? -1 : 1;
  return a.negative ? compare_limbs(b.limbs, a.limbs) : compare_limbs(a.limbs, b.limbs);
}

int64_t int_hash(Vm& vm, Value integer) {
  IntView view(integer);
  Limb hash = 0;
  for (size_t at = view.size(); at-- != 0;) {
    vm.poll_at(at);
    DoubleLimb sum = DoubleLimb{hash} * 8 + view.limbs[at];  // 2^64 is 8 in this modulus
    hash = static_cast<Limb>(sum & kHashModulus) + static_cast<Limb>(sum >> 61);
    if (hash >= kHashModulus) hash -= kHashModulus;
  }
  return small_int_hash(static_cast<int64_t>(view.negative ? -hash : hash));
}

double int_frexp(Value integer, int64_t& exponent) {
  // Limbs below these could only break a tie, in a number that no float can hold.
  constexpr size_t kLimbsRead = DBL_MAX_EXP / kLimbBits + 1;
  IntView view(integer);
  exponent = static_cast<int64_t>(int_bit_length(integer));
  if (view.size() == 0) return 0;
  Limbs limbs = view.limbs.from(view.size() > kLimbsRead ? view.size() - kLimbsRead : 0);
  DoubleLimb top = DoubleLimb{limbs.back()} << kLimbBits;
  if (limbs.size() > 1) top |= limbs[limbs.size() - 2];
  top <<= __builtin_clzll(limbs.back());
  bool inexact = static_cast<Limb>(top) != 0;
  for (size_t at = 0; at + 2 < limbs.size(); ++at) inexact = inexact || limbs[at] != 0;
  double fraction =
      static_cast<double>(static_cast<Limb>(top >> kLimbBits) | Limb{inexact}) * 0x1p-64;
  return view.negative ? -fraction : fraction;
}

Result<double> int_to_double(Vm& vm, Value integer) {
  if (integer.is_small()) return static_cast<double>(integer.as_small());
  int64_t exponent = 0;
  double fraction = int_frexp(integer, exponent);
  double number = std::scalbln(fraction, exponent);
  if (std::isinf(number)) return raise(vm, exc::OverflowError, "int too large to convert to float");
  return number;
}

Result<Value> int_from_double(Vm& vm, double number) {
  if (std::fabs(number) < 0x1p62) [[likely]]
    return Value::small(static_cast<int64_t>(number));
  if (std::isnan(number)) return raise(vm, exc::ValueError, "cannot convert float NaN to integer");
  if (std::isinf(number))
    return raise(vm, exc::OverflowError, "cannot convert float infinity to integer");
  int exponent = 0;
  auto digits = static_cast<int64_t>(std::ldexp(std::frexp(number, &exponent), DBL_MANT_DIG));
  return int_shift_left(vm, Value::small(digits), exponent - DBL_MANT_DIG);
}

}  // namespace stockade::py
