// The type float.
#include <cfloat>
#include <charconv>
#include <cmath>

#include "interp/objects/numbers/arithmetic.h"
#include "interp/objects/numbers/float_text.h"
#include "interp/objects/numbers/format.h"
#include "interp/objects/numbers/parse.h"

namespace stockade::py {
namespace {

Result<Value> float_new(Vm& vm, Type& cls, Args args) {
  // Keywords are for a subclass's own __init__.
  if (args.keywords != nullptr && cls.special(Special::Init) == float_type.special(Special::Init))
    return raise(vm, exc::TypeError, "float() takes no keyword arguments");
  if (args.count > 1)
    return raise(vm, exc::TypeError, "float expected at most 1 argument, got {}", args.count);
  Value exact = TRY(convert_to_float(vm, args.count != 0 ? args[0] : kZero));
  if (&cls == &float_type) return exact;
  auto* instance = make<Float>(vm, cls);
  instance->number = float_value(exact);
  return instance;
}

template <BinaryOp kOp, bool kReflected>
Result<Value> float_operator(Vm& vm, AnyFloat self, Value other) {
  if (!is_float(other) && !is_int(other)) return kNotImplemented;
  double number = is_float(other) ? float_value(other) : TRY(int_to_double(vm, other));
  return kReflected ? float_binary(vm, kOp, number, self.number())
                    : float_binary(vm, kOp, self.number(), number);
}

template <BinaryOp kOp, bool kReflected>
Result<Value> float_pow(Vm& vm, AnyFloat self, Value other, OrNone<Value> modulus) {
  if (!modulus.given) return float_operator<kOp, kReflected>(vm, self, other);
  return raise(vm, exc::TypeError,
               "pow() 3rd argument not allowed unless all arguments are integers");
}

template <CompareOp kOp>
Result<Value> float_comparison(Vm& vm, AnyFloat self, Value other) {
  double number = self.number();
  if (is_float(other)) return Value::boolean(holds(kOp, number, float_value(other)));
  if (!is_int(other)) return kNotImplemented;
  if (!std::isfinite(number)) return Value::boolean(holds(kOp, number, 0.0));
  int order = int_compare(TRY(int_from_double(vm, number)), other);
  return Value::boolean(order != 0 ? holds(kOp, order, 0) : holds(kOp, number, std::trunc(number)));
}

Value exact_float(Vm& vm, AnyFloat self) {
  return is_exact_float(self.value) ? self.value : make_float(vm, self.number());
}
double float_negate(Vm&, AnyFloat self) { return -self.number(); }
double float_abs(Vm&, AnyFloat self) { return std::fabs(self.number()); }
double float_imag(Vm&, AnyFloat) { return 0; }
bool float_bool(Vm&, AnyFloat self) { return self.number() != 0; }
Str* float_repr_method(Vm& vm, AnyFloat self) { return float_repr(vm, self.number()); }
Tuple* float_getnewargs(Vm& vm, AnyFloat self) { return Tuple::of(vm, {exact_float(vm, self)}); }

int64_t float_hash_method(Vm& vm, AnyFloat self) {
  return std::isnan(self.number()) ? identity_hash(vm, self.value) : float_hash(self.number());
}

template <double (*kRound)(double)>
Result<Value> to_whole(Vm& vm, AnyFloat self) {
  return int_from_double(vm, kRound(self.number()));
}

bool is_integer(Vm&, AnyFloat self) {
  return std::isfinite(self.number()) && self.number() == std::floor(self.number());
}

// These two round the exact value, which is not negative.
double round_to_places(Vm& vm, double size, size_t places) {
  constexpr double kPowersOfTen[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (places < std::size(kPowersOfTen)) {
    // Rounding the product cannot carry it across a half, only onto one.
    double scaled = size * kPowersOfTen[places];
    double whole = std::rint(scaled);
    if (scaled < 0x1p51 && std::fabs(scaled - whole) != 0.5) return whole / kPowersOfTen[places];
  }
  CHECK(parse_float(vm, FloatText(vm, size, {.type = 'f', .precision = places}).text(), size));
  return size;
}

Result<double> round_to_tens(Vm& vm, double size, uint64_t zeros) {
  // Count in halves, so that any fraction can break a tie.
  Value halves = int_shift_left(vm, TRY(int_from_double(vm, size)), 1);
  if (size != std::floor(size)) halves = int_add(vm, halves, kOne);
  Value unit = int_power(vm, Value::small(10), zeros);
  Value units = int_divide_nearest(vm, halves, int_shift_left(vm, unit, 1));
  int64_t exponent = 0;
  double fraction = int_frexp(int_multiply(vm, units, unit), exponent);
  size = std::scalbln(fraction, exponent);
  if (std::isinf(size))
    return raise(vm, exc::OverflowError, "rounded value too large to represent");
  return size;
}

Result<Value> float_round(Vm& vm, AnyFloat self, OrNone<Value> digits) {
  constexpr int64_t kMostPlaces = 323;
  double number = self.number();
  if (!digits.given) return int_from_double(vm, std::rint(number));
  int64_t places = TRY(to_index(vm, digits.value, nullptr));
  if (!std::isfinite(number) || places > kMostPlaces) return make_float(vm, number);
  if (places < -DBL_MAX_10_EXP) return make_float(vm, 0 * number);
  double size = places >= 0 ? round_to_places(vm, std::fabs(number), places)
                            : TRY(round_to_tens(vm, std::fabs(number), -places));
  return make_float(vm, std::copysign(size, number));
}

Result<Tuple*> as_integer_ratio(Vm& vm, AnyFloat self) {
  double number = self.number();
  if (std::isnan(number)) return raise(vm, exc::ValueError, "cannot convert NaN to integer ratio");
  if (std::isinf(number))
    return raise(vm, exc::OverflowError, "cannot convert Infinity to integer ratio");
  if (is_integer(vm, self)) return Tuple::of(vm, {TRY(int_from_double(vm, number)), kOne});
  int exponent = 0;
  auto digits = static_cast<int64_t>(std::frexp(number, &exponent) * 0x1p53);
  int twos = __builtin_ctzll(digits);
  return Tuple::of(
      vm, {Value::small(digits >> twos), int_shift_left(vm, kOne, DBL_MANT_DIG - exponent - twos)});
}

Str* float_hex(Vm& vm, AnyFloat self) {
  constexpr int kFractionBits = DBL_MANT_DIG - 1;
  double number = self.number();
  if (!std::isfinite(number)) return float_repr(vm, number);
  const char* sign = std::signbit(number) ? "-" : "";
  if (number == 0) return message(vm, "{}0x0.0p+0", sign);
  bool normal = std::isnormal(number);
  int exponent = normal ? std::ilogb(number) : DBL_MIN_EXP - 1;
  uint64_t top = uint64_t{1} << kFractionBits;  // keeps the fraction's leading zeros
  char digits[kFractionBits / 4 + 1];
  std::to_chars(digits, std::end(digits), __builtin_bit_cast(uint64_t, number) % top | top, 16);
  return message(vm, "{}0x{}.{}p{}{}", sign, int{normal},
                 std::string_view(digits + 1, std::end(digits)), exponent < 0 ? "" : "+", exponent);
}

Result<Value> from_hex(Vm& vm, Type& cls, Str& text) {
  Value exact = make_float(vm, TRY(float_from_hex(vm, text)));
  return &cls == &float_type ? exact : call(vm, cls, {exact});
}

Result<Str*> get_format(Vm& vm, Type&, Str& c_type) {
  if (!c_type.equals("double") && !c_type.equals("float"))
    return raise(vm, exc::ValueError, "__getformat__() argument 1 must be 'double' or 'float'");
  return "IEEE, little-endian"_s;
}

constexpr Member kMembers[] = {
    constructor<float_new>(),
    STOCKADE_OPERATOR(float_operator, Add, "add"),
    STOCKADE_OPERATOR(float_operator, Sub, "sub"),
    STOCKADE_OPERATOR(float_operator, Mul, "mul"),
    STOCKADE_OPERATOR(float_operator, TrueDiv, "truediv"),
    STOCKADE_OPERATOR(float_operator, FloorDiv, "floordiv"),
    STOCKADE_OPERATOR(float_operator, Mod, "mod"),
    STOCKADE_OPERATOR(float_operator, DivMod, "divmod"),
    STOCKADE_OPERATOR(float_pow, Pow, "pow"),
    STOCKADE_COMPARISONS(float_comparison),
    method<float_negate>("__neg__"),
    method<float_abs>("__abs__"),
    method<exact_float>("__pos__"),
    method<exact_float>("__float__"),
    method<exact_float>("conjugate"),
    method<float_bool>("__bool__"),
    method<to_whole<::trunc>>("__int__"),
    method<to_whole<::trunc>>("__trunc__"),
    method<to_whole<::floor>>("__floor__"),
    method<to_whole<::ceil>>("__ceil__"),
    method<float_round>("__round__"),
    method<float_repr_method>("__repr__"),
    method<float_hash_method>("__hash__"),
    method<float_format>("__format__"),
    method<float_getnewargs>("__getnewargs__"),
    method<is_integer>("is_integer"),
    method<as_integer_ratio>("as_integer_ratio"),
    method<float_hex>("hex"),
    class_method<from_hex>("fromhex"),
    class_method<get_format>("__getformat__"),
    property<exact_float>("real"),
    property<float_imag>("imag"),
};

}  // namespace

Type float_type{{
    .name = "float",
    .layout = layout_of<Float>(),
    .flags = kSubclassable | kMatchesSelf,
    .members = kMembers,
    .doc = "A double-precision floating-point number, from a number or a string.",
}};

}  // namespace stockade::py
