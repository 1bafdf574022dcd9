// cmath, on the C library's complex functions. Its real constants come from real.cpp.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "interp/modules/math/errors.h"
#include "interp/objects/numbers/complex.h"

namespace stockade::py {

using Z = std::complex<double>;

template <>
struct Convert<Z> : ConvertByValue<Z> {
  static Result<Z> from(Vm& vm, Value value, ArgumentSite) {
    ComplexNumber number = TRY(to_complex(vm, value));
    return Z(number.real, number.imag);
  }
};

namespace {

using Rule = Result<Z> (*)(Vm&, Z);

bool is_finite(Vm&, Z z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }
bool is_infinite(Vm&, Z z) { return std::isinf(z.real()) || std::isinf(z.imag()); }
bool is_nan(Vm&, Z z) { return std::isnan(z.real()) || std::isnan(z.imag()); }

template <Rule kRule>
Result<Value> boxed(Vm& vm, Z z) {
  Z result = TRY(kRule(vm, z));
  return make_complex(vm, result.real(), result.imag());
}

// f(iz) or f(iz) / i: a circular function from its hyperbolic one.
template <Rule kHyperbolic, bool kTurnBack = true>
Result<Z> circular(Vm& vm, Z z) {
  Z result = TRY(kHyperbolic(vm, {-z.imag(), z.real()}));
  return kTurnBack ? Z(result.imag(), -result.real()) : result;
}

// For the functions that are infinite only at their poles.
template <Z (*kFunction)(const Z&)>
Result<Z> with_poles(Vm& vm, Z z) {
  Z result = kFunction(z);
  if (is_finite(vm, z) && !is_finite(vm, result)) return raise_domain_error(vm);
  return result;
}

// For those that are periodic along the imaginary axis, and so have no value at its ends.
template <Z (*kFunction)(const Z&)>
Result<Z> periodic(Vm& vm, Z z) {
  Z result = kFunction(z);
  if (std::isinf(z.imag()) && !std::isnan(z.real()) && is_nan(vm, result))
    return raise_domain_error(vm);
  if (is_finite(vm, z) && is_infinite(vm, result)) return raise_range_error(vm);
  return result;
}

// Newer C libraries define these two at 0 + NaN i, where Python does not.
template <Rule kRule>
Result<Z> undefined_on_axis(Vm& vm, Z z) {
  return z.real() == 0 && std::isnan(z.imag()) ? Z(NAN, NAN) : kRule(vm, z);
}

constexpr Rule kLog = with_poles<std::log>;
constexpr Rule kTanh = undefined_on_axis<periodic<std::tanh>>;

Result<Value> logarithm(Vm& vm, Z z, Optional<Z> base) {
  if (!base.given) return boxed<kLog>(vm, z);
  Z above = TRY(kLog(vm, z));
  Z below = TRY(kLog(vm, base.value));
  if (below == 0.0) return raise_domain_error(vm);
  auto [real, imag] = complex_quotient({above.real(), above.imag()}, {below.real(), below.imag()});
  return make_complex(vm, real, imag);
}

Result<Z> common_logarithm(Vm& vm, Z z) { return TRY(kLog(vm, z)) / std::numbers::ln10; }

double phase(Vm&, Z z) { return std::arg(z); }

Result<Tuple*> polar(Vm& vm, Z z) {
  double radius = std::abs(z);
  if (std::isinf(radius) && is_finite(vm, z)) return raise_range_error(vm);
  return Tuple::of(vm, {make_float(vm, radius), make_float(vm, std::arg(z))});
}

Result<Value> rect(Vm& vm, double radius, double angle) {
  if (angle == 0) {
    double sign = std::isnan(radius) ? 1 : std::copysign(1, radius);
    return make_complex(vm, radius, angle * sign);
  }
  if (std::isfinite(angle))
    return make_complex(vm, radius * std::cos(angle), radius * std::sin(angle));
  if (radius == 0) return make_complex(vm, 0, 0);
  if (std::isinf(angle) && !std::isnan(radius)) return raise_domain_error(vm);
  return make_complex(vm, std::isinf(radius) ? INFINITY : NAN, NAN);
}

Result<bool> is_close(Vm& vm, Z a, Z b, Optional<double> relative, Optional<double> absolute) {
  return within_tolerance(vm, a == b, std::abs(a - b), std::max(std::abs(a), std::abs(b)), relative,
                          absolute);
}

constexpr Member kFunctions[] = {
    function<boxed<with_poles<std::sqrt>>>("sqrt"),
    function<boxed<with_poles<std::acos>>>("acos"),
    function<boxed<undefined_on_axis<with_poles<std::acosh>>>>("acosh"),
    function<boxed<with_poles<std::asinh>>>("asinh"),
    function<boxed<with_poles<std::atanh>>>("atanh"),
    function<boxed<circular<with_poles<std::asinh>>>>("asin"),
    function<boxed<circular<with_poles<std::atanh>>>>("atan"),
    function<boxed<periodic<std::exp>>>("exp"),
    function<boxed<periodic<std::cosh>>>("cosh"),
    function<boxed<periodic<std::sinh>>>("sinh"),
    function<boxed<kTanh>>("tanh"),
    function<boxed<circular<periodic<std::cosh>, false>>>("cos"),
    function<boxed<circular<periodic<std::sinh>>>>("sin"),
    function<boxed<circular<kTanh>>>("tan"),
    function<boxed<common_logarithm>>("log10"),
    function<logarithm>("log"),
    function<phase>("phase"),
    function<polar>("polar"),
    function<rect>("rect"),
    function<is_finite>("isfinite"),
    function<is_infinite>("isinf"),
    function<is_nan>("isnan"),
    function<is_close>("isclose", "a, b, *, rel_tol, abs_tol"),
};

Status add_constants(Vm& vm, Module& module) {
  module.add(vm, "infj", make_complex(vm, 0, INFINITY));
  module.add(vm, "nanj", make_complex(vm, 0, NAN));
  return {};
}

const NativeModule kModule("cmath", kFunctions, add_constants);

}  // namespace
}  // namespace stockade::py
