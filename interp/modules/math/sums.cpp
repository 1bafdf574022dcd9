// math: sums, products and norms over many numbers.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "interp/objects/module.h"
#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {
namespace {

// A rounded result, and exactly what the rounding lost.
struct Split {
  double high;
  double low;
};

Split exact_sum(double a, double b) {
  double sum = a + b;
  double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

// A sum of products in about three times a double's precision.
class DotProduct {
 public:
  // False, with nothing added, if the sum would not be finite.
  bool add(double a, double b) {
    double product = a * b;
    Split top = exact_sum(high_, product);
    if (!std::isfinite(top.high)) return false;
    Split errors = exact_sum(middle_, std::fma(a, b, -product));
    Split middle = exact_sum(errors.high, top.low);
    high_ = top.high;
    middle_ = middle.high;
    low_ += errors.low + middle.low;
    return true;
  }
  double value() const {
    Split top = exact_sum(high_, middle_);
    return low_ + top.low + top.high;
  }

 private:
  double high_ = 0;
  double middle_ = 0;
  double low_ = 0;
};

// Shewchuk's method: the parts do not overlap, grow in size, and add up to the exact sum.
class ExactSum {
 public:
  // False if it overflows.
  bool add(Vm& vm, double x) {
    size_t kept = 0;
    for (double part : parts_) {
      if (std::fabs(x) < std::fabs(part)) std::swap(x, part);
      double sum = x + part;
      if (double lost = part - (sum - x); lost != 0) parts_[kept++] = lost;
      x = sum;
    }
    parts_.resize(vm, kept + (x != 0 ? 1 : 0));
    if (x != 0) parts_.back() = x;
    return std::isfinite(x);
  }

  double rounded() {
    Split total{};
    while (!parts_.empty() && total.low == 0) total = exact_sum(total.high, parts_.pop());
    // What looks like a tie is none if more of the same sign lies below.
    if (parts_.empty() || (total.low < 0) != (parts_.back() < 0)) return total.high;
    double beyond = total.high + 2 * total.low;
    return beyond - total.high == 2 * total.low ? beyond : total.high;
  }

 private:
  Vector<double> parts_;
};

Result<double> fsum(Vm& vm, Value iterable) {
  ExactSum sum;
  double not_finite = 0;
  double infinities = 0;
  Iteration items = TRY(iterate(vm, iterable));
  while (Value item = TRY(items.next(vm))) {
    double x = TRY(to_double(vm, item));
    if (!std::isfinite(x)) {
      not_finite += x;
      if (std::isinf(x)) infinities += x;
      sum = {};
    } else if (!sum.add(vm, x)) {
      return raise(vm, exc::OverflowError, "intermediate overflow in fsum");
    }
  }
  if (std::isnan(infinities)) return raise(vm, exc::ValueError, "-inf + inf in fsum");
  return not_finite != 0 ? not_finite : sum.rounded();
}

Result<Value> prod(Vm& vm, Value iterable, Optional<Value> start) {
  Value product = start.value_or(kOne);
  Iteration items = TRY(iterate(vm, iterable));
  while (Value item = TRY(items.next(vm))) product = TRY(binary(vm, BinaryOp::Mul, product, item));
  return product;
}

bool is_plain_real(Value value) {
  return is_exact_float(value) || value.is_small() || value.is_bool();
}

Result<Value> sumprod(Vm& vm, Value p, Value q) {
  Iteration lefts = TRY(iterate(vm, p));
  Iteration rights = TRY(iterate(vm, q));
  Value total = kZero;
  DotProduct floats;
  bool has_floats = false;
  while (true) {
    Value left = TRY(lefts.next(vm));
    Value right = TRY(rights.next(vm));
    if (!left != !right) return raise(vm, exc::ValueError, "Inputs are not the same length");
    if (left && is_plain_real(left) && is_plain_real(right) &&
        (has_floats || is_float(left) || is_float(right)) &&
        floats.add(TRY(to_double(vm, left)), TRY(to_double(vm, right)))) {
      has_floats = true;
      continue;
    }
    if (has_floats) total = TRY(binary(vm, BinaryOp::Add, total, make_float(vm, floats.value())));
    if (!left) return total;
    floats = {};
    has_floats = false;
    total = TRY(binary(vm, BinaryOp::Add, total, TRY(binary(vm, BinaryOp::Mul, left, right))));
  }
}

// The length of the vector whose parts are coordinate(0), coordinate(1) and so on.
template <class Coordinate>
Result<double> norm(Vm& vm, size_t count, Coordinate coordinate) {
  double few[8];
  Span<double> parts =
      count <= std::size(few) ? Span<double>(few, count) : allocate_array<double>(vm, count);
  double largest = 0;
  bool has_nan = false;
  for (size_t at = 0; at < count; ++at) {
    vm.poll_at(at);
    parts[at] = std::fabs(TRY(coordinate(at)));
    has_nan |= std::isnan(parts[at]);
    largest = std::max(largest, parts[at]);
  }
  if (std::isinf(largest)) return largest;
  if (has_nan) return std::nan("");
  if (largest == 0) return 0.0;

  // A power of two scales exactly, and keeps the squares in range.
  double scale = largest > 0x1p300 ? 0x1p-600 : largest < 0x1p-300 ? 0x1p600 : 1;
  DotProduct squares;
  for (size_t at = 0; at < count; ++at) {
    vm.poll_at(at);
    squares.add(parts[at] * scale, parts[at] * scale);
  }
  double root = std::sqrt(squares.value());
  squares.add(-root, root);
  return (root + squares.value() / (2 * root)) / scale;
}

Result<double> math_hypot(Vm& vm, Values coordinates) {
  return norm(vm, coordinates.size(), [&](size_t at) { return to_double(vm, coordinates[at]); });
}

Result<double> dist(Vm& vm, Value from, Value to) {
  Tuple* p = is<Tuple>(from) ? as<Tuple>(from) : TRY(to_tuple(vm, from));
  Tuple* q = is<Tuple>(to) ? as<Tuple>(to) : TRY(to_tuple(vm, to));
  if (p->size() != q->size())
    return raise(vm, exc::ValueError, "both points must have the same number of dimensions");
  return norm(vm, p->size(), [&](size_t at) -> Result<double> {
    double start = TRY(to_double(vm, p->at(at)));
    return start - TRY(to_double(vm, q->at(at)));
  });
}

constexpr Member kFunctions[] = {
    function<fsum>("fsum"),        function<prod>("prod", "iterable, /, *, start"),
    function<sumprod>("sumprod"),  function<dist>("dist"),
    function<math_hypot>("hypot"),
};

const NativeModule kModule("math", kFunctions);

}  // namespace
}  // namespace stockade::py
