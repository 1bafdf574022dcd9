// math: the functions of integers. Those with huge results first check that there is room.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "interp/objects/module.h"
#include "interp/objects/numbers/arguments.h"
#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {
namespace {

// So many factors are multiplied in turn, and their product needs no check for room.
constexpr int64_t kLongestRun = 16;

double binary_log(Value positive) {
  int64_t exponent = 0;
  double fraction = int_frexp(positive, exponent);
  return std::log2(fraction) + static_cast<double>(exponent);
}

// n * (n - 1) * ..., with `count` factors. Halving keeps the operands of each product balanced.
Value falling_product(Vm& vm, Value n, int64_t count) {
  vm.poll();
  if (count > kLongestRun) {
    int64_t half = count / 2;
    Value upper = falling_product(vm, n, half);
    return int_multiply(vm, upper,
                        falling_product(vm, int_subtract(vm, n, Value::small(half)), count - half));
  }
  int64_t word = 1;
  int64_t used = 0;
  for (int64_t next = 0; n.is_small() && used < count; ++used, word = next) {
    if (__builtin_mul_overflow(word, n.as_small() - used, &next)) break;
  }
  Value product = make_int(vm, word);
  for (; used < count; ++used)
    product = int_multiply(vm, product, int_subtract(vm, n, Value::small(used)));
  return product;
}

// For 0 <= k <= n. The geometric mean of the factors is at least n / e.
Value permutations(Vm& vm, Value n, int64_t k) {
  if (k > kLongestRun)
    require_room_for_bits(vm, static_cast<double>(k) * (binary_log(n) - std::numbers::log2e));
  return falling_product(vm, n, k);
}

// C(n, k) = C(n, j) * C(n - j, k - j) / C(k, j), which keeps the intermediates short.
Value combinations(Vm& vm, Value n, int64_t k) {
  constexpr int64_t kLargestDirect = 1024;
  if (k <= kLargestDirect) {
    return int_divide(vm, falling_product(vm, n, k), falling_product(vm, Value::small(k), k))
        .quotient;
  }
  int64_t j = k / 2;
  Value first = combinations(vm, n, j);
  Value product =
      int_multiply(vm, first, combinations(vm, int_subtract(vm, n, Value::small(j)), k - j));
  return int_divide(vm, product, combinations(vm, make_int(vm, k), j)).quotient;
}

Result<int64_t> factor_count(Vm& vm, Value count, const char* name) {
  int64_t result = 0;
  if (int_to_int64(count, result)) return result;
  return raise(vm, exc::OverflowError, "{} not exceed {}", name, INT64_MAX);
}

Status check_choice(Vm& vm, Value n, Value k) {
  if (int_sign(n) >= 0 && int_sign(k) >= 0) return {};
  return raise(vm, exc::ValueError, "{} must be a non-negative integer",
               int_sign(n) < 0 ? "n" : "k");
}

Result<Value> factorial(Vm& vm, ExactInt n) {
  if (int_sign(n) < 0)
    return raise(vm, exc::ValueError, "factorial() not defined for negative values");
  return permutations(vm, n, TRY(factor_count(vm, n, "factorial() argument should")));
}

Result<Value> perm(Vm& vm, ExactInt n, OrNone<ExactInt> k) {
  if (!k.given) return factorial(vm, n);
  TRY(check_choice(vm, n, k.value));
  if (int_compare(k.value, n) > 0) return kZero;
  return permutations(vm, n, TRY(factor_count(vm, k.value, "k must")));
}

Result<Value> comb(Vm& vm, ExactInt n, ExactInt k) {
  TRY(check_choice(vm, n, k));
  Value others = int_subtract(vm, n, k);
  if (int_sign(others) < 0) return kZero;
  Value fewer = int_compare(others, k) < 0 ? others : k.value;
  int64_t count = TRY(factor_count(vm, fewer, "min(n - k, k) must"));
  if (count > kLongestRun)
    require_room_for_bits(vm, static_cast<double>(count) * (binary_log(n) - binary_log(fewer)));
  return combinations(vm, n, count);
}

Result<Value> isqrt(Vm& vm, ExactInt n) {
  if (int_sign(n) < 0) return raise(vm, exc::ValueError, "isqrt() argument must be nonnegative");
  return int_square_root(vm, n);
}

Result<Value> gcd(Vm& vm, Values integers) {
  Value divisor = kZero;
  for (Value integer : integers) {
    vm.poll();
    divisor = int_gcd(vm, divisor, integer.is_small() ? integer : TRY(index(vm, integer)));
  }
  return divisor;
}

Result<Value> lcm(Vm& vm, Values integers) {
  Value multiple = kOne;
  for (Value integer : integers) {
    vm.poll();
    Value factor = int_abs(vm, TRY(index(vm, integer)));
    if (factor != kZero) factor = int_divide(vm, factor, int_gcd(vm, multiple, factor)).quotient;
    multiple = int_multiply(vm, multiple, factor);
  }
  return multiple;
}

constexpr Member kFunctions[] = {
    function<factorial>("factorial"), function<perm>("perm"), function<comb>("comb"),
    function<isqrt>("isqrt"),         function<gcd>("gcd"),   function<lcm>("lcm"),
};

const NativeModule kModule("math", kFunctions);

}  // namespace
}  // namespace stockade::py
