#include "interp/objects/numbers/complex.h"

#include <cmath>

#include "interp/objects/numbers/format.h"
#include "interp/objects/numbers/parse.h"

namespace stockade::py {
namespace {

bool is_zero(ComplexNumber z) { return z.real == 0 && z.imag == 0; }
Value boxed(Vm& vm, ComplexNumber z) { return make_complex(vm, z.real, z.imag); }

ComplexNumber product(ComplexNumber a, ComplexNumber b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

ComplexNumber power_by_squaring(ComplexNumber base, unsigned exponent) {
  ComplexNumber result{1, 0};
  for (; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) result = product(result, base);
    base = product(base, base);
  }
  return result;
}

Raised raise_zero_power(Vm& vm) {
  return raise(vm, exc::ZeroDivisionError, "0.0 to a negative or complex power");
}

Result<ComplexNumber> power(Vm& vm, ComplexNumber base, ComplexNumber exponent) {
  constexpr double kLargestBySquaring = 100;
  double times = std::fabs(exponent.real);
  if (exponent.imag == 0 && times == std::floor(times) && times <= kLargestBySquaring) {
    ComplexNumber result = power_by_squaring(base, static_cast<unsigned>(times));
    if (exponent.real > 0) return result;
    if (is_zero(result)) return raise_zero_power(vm);
    return complex_quotient({1, 0}, result);
  }
  if (is_zero(base)) {
    if (exponent.imag != 0 || exponent.real < 0) return raise_zero_power(vm);
    return ComplexNumber{};
  }
  double radius = std::hypot(base.real, base.imag);
  double angle = std::atan2(base.imag, base.real);
  double length = std::pow(radius, exponent.real);
  double phase = angle * exponent.real;
  if (exponent.imag != 0) {
    length /= std::exp(angle * exponent.imag);
    phase += exponent.imag * std::log(radius);
  }
  if (std::isinf(phase)) return raise_zero_power(vm);  // as CPython words every domain error
  return ComplexNumber{length * std::cos(phase), length * std::sin(phase)};
}

// The result of __complex__, or `value` itself if it has none.
Result<Value> by_protocol(Vm& vm, Value value) {
  Value result = TRY(call_special(vm, "__complex__"_s, {value}));
  if (result) TRY(check_converted(vm, result, Complex::klass, "__complex__"_s));
  return result.value_or(value);
}

bool is_number(Value value) {
  return is<Complex>(value) || type_of(value).special(Special::Float) || has_index(value);
}

Result<ComplexNumber> constructor_part(Vm& vm, Value value) {
  if (auto* complex = try_as<Complex>(value)) return complex->number;
  return ComplexNumber{float_value(TRY(convert_to_float(vm, value))), 0};
}

Result<ComplexNumber> from_parts(Vm& vm, Value first, Optional<Value> second) {
  if (Str* text = try_as<Str>(first)) {
    if (second.given)
      return raise(vm, exc::TypeError, "complex() can't take second arg if first is a string");
    return complex_from_text(vm, *text);
  }
  if (second.given && is<Str>(second.value))
    return raise(vm, exc::TypeError, "complex() second arg can't be a string");
  first = TRY(by_protocol(vm, first));
  if (!is_number(first)) {
    return raise(vm, exc::TypeError,
                 "complex() first argument must be a string or a number, not '{}'", type_of(first));
  }
  if (!second.given) return constructor_part(vm, first);
  if (!is_number(second.value)) {
    return raise(vm, exc::TypeError, "complex() second argument must be a number, not '{}'",
                 type_of(second.value));
  }
  ComplexNumber real = TRY(constructor_part(vm, first));
  ComplexNumber imag = TRY(constructor_part(vm, second.value));
  // Adding the zero part of a real number would lose the sign of -0.0.
  return ComplexNumber{is<Complex>(second.value) ? real.real - imag.imag : real.real,
                       is<Complex>(first) ? imag.real + real.imag : imag.real};
}

Result<Value> complex_new(Vm& vm, Type& cls, Optional<Value> real, Optional<Value> imag) {
  if (&cls == &Complex::klass && real.given && !imag.given && is_exact<Complex>(real.value))
    return real.value;
  ComplexNumber number = TRY(from_parts(vm, real.value_or(Value::small(0)), imag));
  if (&cls == &Complex::klass) return boxed(vm, number);
  auto* instance = make<Complex>(vm, cls);
  instance->number = number;
  return instance;
}

template <BinaryOp kOp, bool kReflected>
Result<Value> complex_operator(Vm& vm, Complex& self, Value other) {
  ComplexNumber number{};
  if (auto* complex = try_as<Complex>(other)) {
    number = complex->number;
  } else if (is_float(other)) {
    number.real = float_value(other);
  } else if (is_int(other)) {
    number.real = TRY(int_to_double(vm, other));
  } else {
    return kNotImplemented;
  }
  return kReflected ? complex_binary(vm, kOp, number, self.number)
                    : complex_binary(vm, kOp, self.number, number);
}

template <BinaryOp kOp, bool kReflected>
Result<Value> complex_pow(Vm& vm, Complex& self, Value other, OrNone<Value> modulus) {
  if (modulus.given) return raise(vm, exc::ValueError, "complex modulo");
  return complex_operator<kOp, kReflected>(vm, self, other);
}

template <CompareOp kOp>
Result<Value> complex_comparison(Vm& vm, Complex& self, Value other) {
  if (kOp != CompareOp::Eq && kOp != CompareOp::Ne) return kNotImplemented;
  auto [real, imag] = self.number;
  bool same = false;
  if (auto* complex = try_as<Complex>(other)) {
    same = real == complex->number.real && imag == complex->number.imag;
  } else if (is_float(other)) {
    same = imag == 0 && real == float_value(other);
  } else if (is_int(other)) {
    same = imag == 0 &&
           TRY(compare_truth(vm, CompareOp::Eq, make_float(vm, real), exact_int(vm, other)));
  } else {
    return kNotImplemented;
  }
  return Value::boolean(same == (kOp == CompareOp::Eq));
}

int64_t complex_hash(Vm& vm, Complex& self) {
  constexpr uint64_t kImaginaryFactor = 1000003;
  auto part = [&](double number) -> uint64_t {
    return std::isnan(number) ? identity_hash(vm, self) : float_hash(number);
  };
  auto hash =
      static_cast<int64_t>(part(self.number.real) + kImaginaryFactor * part(self.number.imag));
  return hash == -1 ? -2 : hash;
}

Result<double> complex_abs(Vm& vm, Complex& self) {
  auto [real, imag] = self.number;
  double length = std::hypot(real, imag);
  if (std::isinf(length) && std::isfinite(real) && std::isfinite(imag))
    return raise(vm, exc::OverflowError, "absolute value too large");
  return length;
}

double real_part(Vm&, Complex& self) { return self.number.real; }
double imaginary_part(Vm&, Complex& self) { return self.number.imag; }
bool complex_bool(Vm&, Complex& self) { return !is_zero(self.number); }
Value negate(Vm& vm, Complex& self) { return boxed(vm, {-self.number.real, -self.number.imag}); }
Value conjugate(Vm& vm, Complex& self) { return boxed(vm, {self.number.real, -self.number.imag}); }
Value exact_complex(Vm& vm, Complex& self) {
  return is_exact<Complex>(self) ? self : boxed(vm, self.number);
}
Tuple* complex_getnewargs(Vm& vm, Complex& self) {
  return Tuple::of(vm, {make_float(vm, self.number.real), make_float(vm, self.number.imag)});
}

constexpr Member kMembers[] = {
    constructor<complex_new>("real, imag"),
    STOCKADE_OPERATOR(complex_operator, Add, "add"),
    STOCKADE_OPERATOR(complex_operator, Sub, "sub"),
    STOCKADE_OPERATOR(complex_operator, Mul, "mul"),
    STOCKADE_OPERATOR(complex_operator, TrueDiv, "truediv"),
    STOCKADE_OPERATOR(complex_pow, Pow, "pow"),
    STOCKADE_COMPARISONS(complex_comparison),
    method<negate>("__neg__"),
    method<exact_complex>("__pos__"),
    method<exact_complex>("__complex__"),
    method<complex_abs>("__abs__"),
    method<complex_bool>("__bool__"),
    method<complex_hash>("__hash__"),
    method<complex_repr>("__repr__"),
    method<complex_format>("__format__"),
    method<complex_getnewargs>("__getnewargs__"),
    method<conjugate>("conjugate"),
    property<real_part>("real"),
    property<imaginary_part>("imag"),
};

}  // namespace

Type Complex::klass{{
    .name = "complex",
    .layout = layout_of<Complex>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "The complex number real + imag * 1j, or one read from a string.",
}};

Value make_complex(Vm& vm, double real, double imaginary) {
  auto* complex = make<Complex>(vm, 0, Contents::Data);
  complex->number = {real, imaginary};
  return complex;
}

Result<ComplexNumber> to_complex(Vm& vm, Value value) {
  if (!is<Complex>(value)) value = TRY(by_protocol(vm, value));
  if (auto* complex = try_as<Complex>(value)) return complex->number;
  return ComplexNumber{TRY(to_double(vm, value)), 0};
}

// Smith's method: dividing through by the larger part avoids needless overflow.
ComplexNumber complex_quotient(ComplexNumber dividend, ComplexNumber divisor) {
  auto [a, b] = dividend;
  auto [c, d] = divisor;
  if (std::fabs(c) >= std::fabs(d)) {
    double ratio = d / c;
    double scale = c + d * ratio;
    return {(a + b * ratio) / scale, (b - a * ratio) / scale};
  }
  double ratio = c / d;
  double scale = c * ratio + d;
  return {(a * ratio + b) / scale, (b * ratio - a) / scale};
}

Result<Value> complex_binary(Vm& vm, BinaryOp op, ComplexNumber left, ComplexNumber right) {
  switch (op) {
    case BinaryOp::Add:
      return boxed(vm, {left.real + right.real, left.imag + right.imag});
    case BinaryOp::Sub:
      return boxed(vm, {left.real - right.real, left.imag - right.imag});
    case BinaryOp::Mul:
      return boxed(vm, product(left, right));
    case BinaryOp::TrueDiv:
      if (is_zero(right)) return raise(vm, exc::ZeroDivisionError, "complex division by zero");
      return boxed(vm, complex_quotient(left, right));
    case BinaryOp::Pow: {
      ComplexNumber result = TRY(power(vm, left, right));
      if (std::isinf(result.real) || std::isinf(result.imag))
        return raise(vm, exc::OverflowError, "complex exponentiation");
      return boxed(vm, result);
    }
    default:
      UNREACHABLE();
  }
}

}  // namespace stockade::py
