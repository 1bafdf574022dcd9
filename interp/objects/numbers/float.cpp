// Boxing, hashing and Python's operators for floats.
#include "interp/objects/numbers/float.h"

#include <cerrno>
#include <cfloat>
#include <cmath>

#include "interp/objects/containers/tuple.h"
#include "interp/objects/errors.h"
#include "interp/objects/numbers/complex.h"
#include "interp/objects/numbers/int.h"
#include "interp/objects/text/str.h"

namespace stockade::py {
namespace {

double floor_remainder(double left, double right) {
  double remainder = std::fmod(left, right);
  if (remainder == 0) return std::copysign(0.0, right);
  return (remainder < 0) != (right < 0) ? remainder + right : remainder;
}

// Consistent with floor_remainder, which floor(left / right) is not.
double floor_quotient(double left, double right) {
  double remainder = std::fmod(left, right);
  double nearly_whole = (left - remainder) / right;
  if (remainder != 0 && (remainder < 0) != (right < 0)) nearly_whole -= 1;
  if (nearly_whole == 0) return std::copysign(0.0, left / right);
  double whole = std::floor(nearly_whole);
  return nearly_whole - whole > 0.5 ? whole + 1 : whole;
}

Result<Value> power(Vm& vm, double base, double exponent) {
  double result = std::pow(base, exponent);
  if (!std::isfinite(base) || !std::isfinite(exponent)) return make_float(vm, result);
  if (base < 0 && exponent != std::floor(exponent))
    return complex_binary(vm, BinaryOp::Pow, {base, 0}, {exponent, 0});
  if (std::isfinite(result)) return make_float(vm, result);
  if (base == 0)
    return raise(vm, exc::ZeroDivisionError, "0.0 cannot be raised to a negative power");
  return raise_with(vm, exc::OverflowError,
                    {Value::small(ERANGE), *message(vm, "Numerical result out of range")});
}

}  // namespace

Value box_float(Vm& vm, double number) {
  auto* box = make<Float>(vm, 0, Contents::Data);
  box->number = number;
  return box;
}

// The number modulo 2^61 - 1, where multiplying by two is a rotation.
int64_t float_hash(double number) {
  constexpr int64_t kInfinityHash = 314159;
  constexpr int kModulusBits = 61;
  if (std::isnan(number)) return 0;
  if (std::isinf(number)) return number > 0 ? kInfinityHash : -kInfinityHash;
  int exponent = 0;
  auto digits = static_cast<uint64_t>(std::frexp(std::fabs(number), &exponent) * 0x1p53);
  int turn = ((exponent - DBL_MANT_DIG) % kModulusBits + kModulusBits) % kModulusBits;
  auto hash =
      static_cast<int64_t>(((digits << turn) & kHashModulus) | digits >> (kModulusBits - turn));
  return small_int_hash(number < 0 ? -hash : hash);
}

Result<Value> float_binary(Vm& vm, BinaryOp op, double left, double right) {
  switch (op) {
    case BinaryOp::Add:
      return make_float(vm, left + right);
    case BinaryOp::Sub:
      return make_float(vm, left - right);
    case BinaryOp::Mul:
      return make_float(vm, left * right);
    case BinaryOp::TrueDiv:
      if (right == 0) return raise(vm, exc::ZeroDivisionError, "float division by zero");
      return make_float(vm, left / right);
    case BinaryOp::FloorDiv:
      if (right == 0) return raise(vm, exc::ZeroDivisionError, "float floor division by zero");
      return make_float(vm, floor_quotient(left, right));
    case BinaryOp::Mod:
      if (right == 0) return raise(vm, exc::ZeroDivisionError, "float modulo");
      return make_float(vm, floor_remainder(left, right));
    case BinaryOp::DivMod:
      if (right == 0) return raise(vm, exc::ZeroDivisionError, "float divmod()");
      return Tuple::of(vm, {make_float(vm, floor_quotient(left, right)),
                            make_float(vm, floor_remainder(left, right))});
    case BinaryOp::Pow:
      return power(vm, left, right);
    default:
      UNREACHABLE();
  }
}

}  // namespace stockade::py
