// math: the functions of one or two floats. The C library computes, and its results say what
// failed.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "interp/modules/math/errors.h"
#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {
namespace {

using RealFunction = double (*)(double);
// What an infinite result of a finite argument means.
enum class Infinity : uint8_t { Pole, Overflow };

template <RealFunction kFunction, Infinity kMeaning = Infinity::Pole>
Result<double> checked(Vm& vm, double x) {
  double result = kFunction(x);
  if (std::isfinite(result)) [[likely]]
    return result;
  if (std::isnan(result) ? std::isnan(x) : !std::isfinite(x)) return result;
  if (std::isinf(result) && kMeaning == Infinity::Overflow) return raise_range_error(vm);
  return raise_domain_error(vm);
}

template <double (*kFunction)(double, double)>
Result<double> checked_pair(Vm& vm, double x, double y) {
  double result = kFunction(x, y);
  if (std::isnan(result) && !std::isnan(x) && !std::isnan(y)) return raise_domain_error(vm);
  return result;
}

// Unlike lgamma, it sets no global.
double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double exact_gamma(double x) {
  constexpr double kLastExactFactorial = 23;
  if (x < 1 || x > kLastExactFactorial || x != std::floor(x)) return std::tgamma(x);
  double product = 1;
  for (int factor = 2; factor < x; ++factor) product *= factor;
  return product;
}

template <RealFunction kFunction>
Result<double> with_gamma_poles(Vm& vm, double x) {
  if (x <= 0 && x == std::floor(x) && std::isfinite(x)) return raise_domain_error(vm);
  return checked<kFunction, Infinity::Overflow>(vm, x);
}

// Takes ints that are too large for a float, too.
template <RealFunction kLog>
Result<double> logarithm(Vm& vm, Value x) {
  if (!is<Int>(x)) return checked<kLog>(vm, TRY(to_double(vm, x)));
  if (int_sign(x) <= 0) return raise_domain_error(vm);
  int64_t exponent = 0;
  double fraction = int_frexp(x, exponent);
  if (double whole = std::scalbln(fraction, exponent); std::isfinite(whole)) return kLog(whole);
  return kLog(fraction) + kLog(2) * static_cast<double>(exponent);
}

Result<Value> math_log(Vm& vm, Value x, Optional<Value> base) {
  double natural = TRY(logarithm<::log>(vm, x));
  if (!base.given) return make_float(vm, natural);
  return float_binary(vm, BinaryOp::TrueDiv, natural, TRY(logarithm<::log>(vm, base.value)));
}

Result<double> math_pow(Vm& vm, double x, double y) {
  double result = std::pow(x, y);
  if (std::isfinite(result) || !std::isfinite(x) || !std::isfinite(y)) return result;
  return std::isnan(result) || x == 0 ? raise_domain_error(vm) : raise_range_error(vm);
}

template <RealFunction kRound, NameText kMethod>
Result<Value> to_whole(Vm& vm, Value x) {
  if (x.is_small()) return x;
  if (!is_exact_float(x)) {
    if (Value result = TRY(call_special(vm, &static_name<kMethod>.str, {x}))) return result;
  }
  return int_from_double(vm, kRound(TRY(to_double(vm, x))));
}

Result<Value> math_trunc(Vm& vm, Value x) {
  if (is_exact_float(x)) return int_from_double(vm, float_value(x));
  if (Value result = TRY(call_special(vm, "__trunc__"_s, {x}))) return result;
  return raise(vm, exc::TypeError, "type {} doesn't define __trunc__ method", type_of(x));
}

Tuple* math_frexp(Vm& vm, double x) {
  int exponent = 0;
  double fraction = std::isfinite(x) ? std::frexp(x, &exponent) : x;
  return Tuple::of(vm, {make_float(vm, fraction), Value::small(exponent)});
}

Result<double> math_ldexp(Vm& vm, double x, Value exponent) {
  if (!is_int(exponent))
    return raise(vm, exc::TypeError, "Expected an int as second argument to ldexp.");
  double result = std::scalbln(x, TRY(to_index(vm, exponent, nullptr)));
  if (std::isinf(result) && std::isfinite(x)) return raise_range_error(vm);
  return result;
}

Tuple* math_modf(Vm& vm, double x) {
  double whole = 0;
  double fraction = std::modf(x, &whole);
  return Tuple::of(vm, {make_float(vm, fraction), make_float(vm, whole)});
}

double math_ulp(Vm&, double x) {
  x = std::fabs(x);
  if (!std::isfinite(x)) return x;
  double above = std::nextafter(x, INFINITY);
  return std::isinf(above) ? x - std::nextafter(x, 0.0) : above - x;
}

Result<bool> is_close(Vm& vm, double a, double b, Optional<double> relative,
                      Optional<double> absolute) {
  return within_tolerance(vm, a == b, std::fabs(a - b), std::max(std::fabs(a), std::fabs(b)),
                          relative, absolute);
}

double degrees(Vm&, double x) { return x * (180 / std::numbers::pi); }
double radians(Vm&, double x) { return x * (std::numbers::pi / 180); }
bool is_finite(Vm&, double x) { return std::isfinite(x); }
bool is_infinite(Vm&, double x) { return std::isinf(x); }
bool is_nan(Vm&, double x) { return std::isnan(x); }

constexpr Member kFunctions[] = {
    function<checked<::acos>>("acos"),
    function<checked<::acosh>>("acosh"),
    function<checked<::asin>>("asin"),
    function<checked<::asinh>>("asinh"),
    function<checked<::atan>>("atan"),
    function<checked<::atanh>>("atanh"),
    function<checked<::cbrt>>("cbrt"),
    function<checked<::cos>>("cos"),
    function<checked<::erf>>("erf"),
    function<checked<::erfc>>("erfc"),
    function<checked<::fabs>>("fabs"),
    function<checked<::log1p>>("log1p"),
    function<checked<::sin>>("sin"),
    function<checked<::sqrt>>("sqrt"),
    function<checked<::tan>>("tan"),
    function<checked<::tanh>>("tanh"),
    function<checked<::cosh, Infinity::Overflow>>("cosh"),
    function<checked<::exp, Infinity::Overflow>>("exp"),
    function<checked<::exp2, Infinity::Overflow>>("exp2"),
    function<checked<::expm1, Infinity::Overflow>>("expm1"),
    function<checked<::sinh, Infinity::Overflow>>("sinh"),
    function<checked_pair<::atan2>>("atan2"),
    function<checked_pair<::copysign>>("copysign"),
    function<checked_pair<::fmod>>("fmod"),
    function<checked_pair<::nextafter>>("nextafter"),
    function<checked_pair<::remainder>>("remainder"),
    function<with_gamma_poles<exact_gamma>>("gamma"),
    function<with_gamma_poles<log_gamma>>("lgamma"),
    function<math_log>("log"),
    function<logarithm<::log2>>("log2"),
    function<logarithm<::log10>>("log10"),
    function<math_pow>("pow"),
    function<to_whole<::ceil, "__ceil__">>("ceil"),
    function<to_whole<::floor, "__floor__">>("floor"),
    function<math_trunc>("trunc"),
    function<math_frexp>("frexp"),
    function<math_ldexp>("ldexp"),
    function<math_modf>("modf"),
    function<math_ulp>("ulp"),
    function<degrees>("degrees"),
    function<radians>("radians"),
    function<is_close>("isclose", "a, b, *, rel_tol, abs_tol"),
    function<is_finite>("isfinite"),
    function<is_infinite>("isinf"),
    function<is_nan>("isnan"),
};

Status add_constants(Vm& vm, Module& module) {
  module.add(vm, "pi", make_float(vm, std::numbers::pi));
  module.add(vm, "e", make_float(vm, std::numbers::e));
  module.add(vm, "tau", make_float(vm, 2 * std::numbers::pi));
  module.add(vm, "inf", make_float(vm, INFINITY));
  module.add(vm, "nan", box_float(vm, NAN));
  return {};
}

const NativeModule kMath("math", kFunctions, add_constants);
const NativeModule kComplexMathConstants("cmath", {}, add_constants);

}  // namespace
}  // namespace stockade::py
