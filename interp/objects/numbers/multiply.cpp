// Products and powers. Karatsuba's method cuts long products into ones that GMP does quickly.
#include <algorithm>
#include <cmath>

#include "interp/objects/errors.h"
#include "interp/objects/numbers/limbs.h"

namespace stockade::py {
namespace {

void multiply_limbs(Vm& vm, Span<Limb> out, Limbs longer, Limbs shorter);

void multiply_by_limb(Vm& vm, Span<Limb> out, Limbs limbs, Limb factor) {
  Limb carry = 0;
  in_pieces(vm, limbs.size(), [&](size_t at, mp_size_t size) {
    Limb next = mpn_mul_1(&out[at], &limbs[at], size, factor);
    carry = carry != 0 ? next + mpn_add_1(&out[at], &out[at], size, carry) : next;
  });
  out.back() = carry;
}

void multiply_unbalanced(Vm& vm, Span<Limb> out, Limbs longer, Limbs shorter) {
  size_t step = std::max(shorter.size(), kLongestGmpOperand);
  Span<Limb> scratch = allocate_array<Limb>(vm, step + shorter.size());
  fill_bytes(vm, out.data(), 0, out.size() * sizeof(Limb));
  for (size_t at = 0; at < longer.size(); at += step) {
    Limbs piece = longer.window(at, std::min(step, longer.size() - at));
    Span<Limb> product = scratch.first(piece.size() + shorter.size());
    multiply_limbs(vm, product, piece, shorter);
    Span<Limb> target = out.window(at, product.size());
    add_limbs(vm, target, target, product);
  }
}

Limbs sum_of_halves(Vm& vm, Limbs limbs, size_t half) {
  Span<Limb> sum = allocate_array<Limb>(vm, half + 1);
  sum.back() = add_limbs(vm, sum.first(half), limbs.first(half), limbs.from(half));
  return sum;
}

void multiply_by_halves(Vm& vm, Span<Limb> out, Limbs longer, Limbs shorter, size_t half) {
  Span<Limb> low = out.first(2 * half);
  Span<Limb> high = out.from(2 * half);
  multiply_limbs(vm, low, longer.first(half), shorter.first(half));
  multiply_limbs(vm, high, longer.from(half), shorter.from(half));

  // Squares stay squares, which GMP does faster.
  bool square = longer.data() == shorter.data() && longer.size() == shorter.size();
  Limbs first_sum = sum_of_halves(vm, longer, half);
  Limbs second_sum = square ? first_sum : sum_of_halves(vm, shorter, half);
  Span<Limb> middle = allocate_array<Limb>(vm, 2 * half + 2);
  multiply_limbs(vm, middle, first_sum, second_sum);
  subtract_limbs(vm, middle, middle, low);
  subtract_limbs(vm, middle, middle, high);
  add_limbs(vm, out.from(half), out.from(half), without_leading_zeros(vm, middle));
}

// Neither factor is empty, and `out` is as long as both together.
void multiply_limbs(Vm& vm, Span<Limb> out, Limbs longer, Limbs shorter) {
  if (longer.size() < shorter.size()) std::swap(longer, shorter);
  CHECK(out.size() == longer.size() + shorter.size());
  size_t half = (longer.size() + 1) / 2;
  if (shorter.size() == 1) {
    multiply_by_limb(vm, out, longer, shorter[0]);
  } else if (longer.size() <= kLongestGmpOperand) {
    GmpCall call(vm, out.size());
    if (longer.data() == shorter.data() && longer.size() == shorter.size()) {
      mpn_sqr(out.data(), longer.data(), gmp_size(longer));
    } else {
      mpn_mul(out.data(), longer.data(), gmp_size(longer), shorter.data(), gmp_size(shorter));
    }
  } else if (shorter.size() <= half) {
    multiply_unbalanced(vm, out, longer, shorter);
  } else {
    multiply_by_halves(vm, out, longer, shorter, half);
  }
}

Limb limb_power_modulo(Limb base, Limb exponent, Limb modulus) {
  auto times = [modulus](Limb a, Limb b) {
    return modulus <= UINT32_MAX ? a * b % modulus : static_cast<Limb>(DoubleLimb{a} * b % modulus);
  };
  Limb result = 1;
  for (; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) result = times(result, base);
    base = times(base, base);
  }
  return result;
}

Value windowed_power_modulo(Vm& vm, Value base, Value exponent, Value modulus) {
  constexpr unsigned kWindowBits = 4;
  auto times = [&](Value a, Value b) {
    return int_divide(vm, int_multiply(vm, a, b), modulus).remainder;
  };
  Value powers[1U << kWindowBits] = {kOne};
  size_t known = 1;
  IntView bits(exponent);
  Value result = kOne;
  for (uint64_t window = (int_bit_length(exponent) + kWindowBits - 1) / kWindowBits;
       window-- != 0;) {
    vm.poll();
    for (unsigned i = 0; i < kWindowBits; ++i) result = times(result, result);
    uint64_t at = window * kWindowBits;
    size_t digit = (bits.limbs[at / kLimbBits] >> (at % kLimbBits)) % std::size(powers);
    for (; known <= digit; ++known) powers[known] = times(powers[known - 1], base);
    if (digit != 0) result = times(result, powers[digit]);
  }
  return result;
}

// For 0 <= base < modulus, 1 < modulus and 0 <= exponent.
Value reduced_power_modulo(Vm& vm, Value base, Value exponent, Value modulus) {
  constexpr double kMostLimbProducts = 1e6;
  constexpr size_t kPowerTableLimbs = 512;
  IntView b(base);
  IntView e(exponent);
  IntView m(modulus);
  if (m.size() == 1 && e.size() <= 1)
    return make_wide_int(vm, limb_power_modulo(b.limb_or_zero(0), e.limb_or_zero(0), m.limbs[0]));
  double products_per_bit = std::pow(static_cast<double>(m.size() + 3), 2);
  if (static_cast<double>(int_bit_length(exponent) + 4) * products_per_bit > kMostLimbProducts)
    return windowed_power_modulo(vm, base, exponent, modulus);
  return compute_with_gmp(vm, m.size(), kPowerTableLimbs + 2 * m.size(), [&](mpz_ptr result) {
    mpz_powm(result, GmpOperand(b.limbs), GmpOperand(e.limbs), GmpOperand(m.limbs));
  });
}

}  // namespace

Value int_multiply(Vm& vm, Value left, Value right) {
  if (left.is_small() && right.is_small())
    return make_wide_int(vm, __int128{left.as_small()} * right.as_small());
  IntView a(left);
  IntView b(right);
  if (a.size() == 0 || b.size() == 0) return kZero;
  IntBuilder result(vm, a.size() + b.size());
  multiply_limbs(vm, result.limbs(), a.limbs, b.limbs);
  return result.finish(a.negative != b.negative);
}

void require_room_for_bits(Vm& vm, double bits) {
  double limbs = std::min(bits / kLimbBits, 0x1p60);
  if (limbs > kLongestGmpOperand) IntBuilder(vm, static_cast<size_t>(limbs));
}

Value int_power(Vm& vm, Value base, uint64_t exponent) {
  if (exponent == 0) return kOne;
  if (int_sign(base) == 0) return kZero;
  uint64_t twos = 0;  // factors that a shift can supply
  if (saturating_multiply(int_bit_length(base), exponent) > 2 * kLimbBits) {
    int64_t scale = 0;
    double fraction = std::fabs(int_frexp(base, scale));
    require_room_for_bits(
        vm, (static_cast<double>(scale) + std::log2(fraction)) * static_cast<double>(exponent));
    if (Limb low = int_low_word(base); low % 2 == 0) {
      twos = low != 0 ? __builtin_ctzll(low) : kLimbBits;
      base = int_shift_right(vm, base, twos);
    }
  }
  Value result = exact_int(vm, base);
  for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; --bit) {
    result = int_multiply(vm, result, result);
    if ((exponent >> bit & 1) != 0) result = int_multiply(vm, result, base);
  }
  return twos != 0 ? int_shift_left(vm, result, twos * exponent) : result;
}

Result<Value> int_power_modulo(Vm& vm, Value base, Value exponent, Value modulus) {
  if (int_sign(modulus) == 0) return raise(vm, exc::ValueError, "pow() 3rd argument cannot be 0");
  Value size = int_abs(vm, modulus);
  if (size == kOne) return kZero;
  base = int_divide(vm, base, size).remainder;
  if (int_sign(exponent) < 0) {
    base = int_inverse_modulo(vm, base, size);
    if (!base) return raise(vm, exc::ValueError, "base is not invertible for the given modulus");
  }
  Value result = reduced_power_modulo(vm, base, int_abs(vm, exponent), size);
  return int_sign(modulus) < 0 && result != kZero ? int_subtract(vm, result, size) : result;
}

}  // namespace stockade::py
