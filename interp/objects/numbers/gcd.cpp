// Greatest common divisors and modular inverses.
//
// Euclid's steps on the leading bits of a pair also shrink the whole pair, so long numbers are
// halved recursively. Every step is a matrix of determinant 1 or -1, which keeps the divisors
// whether or not it was the step that Euclid would have taken.
#include <algorithm>
#include <numeric>

#include "interp/objects/numbers/limbs.h"

namespace stockade::py {
namespace {

constexpr size_t kLongestGmpGcd = 640;
constexpr uint64_t kFewestBitsWorthRecursion = 8;

// value = x * (the first number of the starting pair) + y * (the second)
struct Row {
  Value value;
  Value x;
  Value y;
};

// Invariant: larger.value >= smaller.value >= 0.
struct Reduction {
  Row larger;
  Row smaller;

  static Reduction of(Value larger, Value smaller) {
    return {{larger, kOne, kZero}, {smaller, kZero, kOne}};
  }
};

// Combines the rows of `pair` with the factors in `by`, and makes the value positive.
Row combine(Vm& vm, const Row& by, const Reduction& pair) {
  auto mix = [&](Value Row::* part) {
    return int_add(vm, int_multiply(vm, by.x, pair.larger.*part),
                   int_multiply(vm, by.y, pair.smaller.*part));
  };
  Row row{mix(&Row::value), mix(&Row::x), mix(&Row::y)};
  if (int_sign(row.value) >= 0) return row;
  return {int_negate(vm, row.value), int_negate(vm, row.x), int_negate(vm, row.y)};
}

void euclid_step(Vm& vm, Reduction& pair) {
  vm.poll();
  auto [quotient, remainder] = int_divide(vm, pair.larger.value, pair.smaller.value);
  auto next = [&](Value Row::* part) {
    return int_subtract(vm, pair.larger.*part, int_multiply(vm, quotient, pair.smaller.*part));
  };
  pair = {pair.smaller, {remainder, next(&Row::x), next(&Row::y)}};
}

// Reduces the pair until the smaller has at most `target` bits.
Reduction reduce(Vm& vm, Value larger, Value smaller, uint64_t target) {
  Reduction pair = Reduction::of(larger, smaller);
  uint64_t most_at_once = int_bit_length(larger) / 4 + 1;
  while (int_bit_length(pair.smaller.value) > target) {
    uint64_t size = int_bit_length(pair.larger.value);
    uint64_t gain = std::min({size - target, most_at_once, size / 2});
    if (!pair.larger.value.is_small() && gain >= kFewestBitsWorthRecursion &&
        int_bit_length(pair.smaller.value) > size - gain) {
      uint64_t dropped = size - 2 * gain;
      Reduction top = reduce(vm, int_shift_right(vm, pair.larger.value, dropped),
                             int_shift_right(vm, pair.smaller.value, dropped), gain);
      Reduction next{combine(vm, top.larger, pair), combine(vm, top.smaller, pair)};
      if (int_compare(next.larger.value, next.smaller.value) < 0)
        std::swap(next.larger, next.smaller);
      if (int_compare(next.larger.value, pair.larger.value) < 0) {
        pair = next;
        continue;
      }
    }
    euclid_step(vm, pair);
  }
  return pair;
}

}  // namespace

Value int_gcd(Vm& vm, Value left, Value right) {
  if (left.is_small() && right.is_small())
    return make_int(vm, std::gcd(left.as_small(), right.as_small()));
  Value larger = int_abs(vm, left);
  Value smaller = int_abs(vm, right);
  if (int_compare(larger, smaller) < 0) std::swap(larger, smaller);
  while (smaller != kZero && IntView(larger).size() > kLongestGmpGcd) {
    Reduction pair = reduce(vm, larger, smaller, int_bit_length(larger) / 2);
    if (pair.smaller.value == kZero) return pair.larger.value;
    larger = pair.smaller.value;
    smaller = int_divide(vm, pair.larger.value, larger).remainder;
  }
  if (smaller == kZero) return larger;
  IntView a(larger);
  IntView b(smaller);
  return compute_with_gmp(vm, b.size(), a.size() + b.size(), [&](mpz_ptr result) {
    mpz_gcd(result, GmpOperand(a.limbs), GmpOperand(b.limbs));
  });
}

Value int_inverse_modulo(Vm& vm, Value integer, Value modulus) {
  IntView a(integer);
  IntView m(modulus);
  if (m.size() <= kLongestGmpGcd / 2) {
    bool exists = false;
    Value inverse = compute_with_gmp(vm, m.size(), 4 * m.size(), [&](mpz_ptr result) {
      exists = mpz_invert(result, GmpOperand(a.limbs), GmpOperand(m.limbs)) != 0;
    });
    return exists ? inverse : Value();
  }
  Row divisor = reduce(vm, modulus, integer, 0).larger;
  return divisor.value == kOne ? int_divide(vm, divisor.y, modulus).remainder : Value();
}

}  // namespace stockade::py
