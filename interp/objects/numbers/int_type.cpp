// The types int and bool.
#include "interp/objects/numbers/format.h"
#include "interp/objects/numbers/limbs.h"
#include "interp/objects/numbers/parse.h"

namespace stockade::py {
namespace {

Result<Value> int_in_base(Vm& vm, Optional<Value> text, Value base_argument) {
  if (!text.given) return raise(vm, exc::TypeError, "int() missing string argument");
  int64_t base = TRY(to_index(vm, base_argument, nullptr));
  if (base != 0 && (base < 2 || base > 36))
    return raise(vm, exc::ValueError, "int() base must be >= 2 and <= 36, or 0");
  if (!is<Str>(text.value) && !is<Bytes>(text.value) && !is<ByteArray>(text.value))
    return raise(vm, exc::TypeError, "int() can't convert non-string with explicit base");
  return int_from_text(vm, text.value, static_cast<int>(base));
}

Result<Value> int_new(Vm& vm, Type& cls, Optional<Value> value, Optional<Value> base) {
  if (&cls == &bool_type)
    return raise(vm, exc::TypeError, "int.__new__(bool) is not safe, use bool.__new__()");
  Value exact = TRY(base.given ? int_in_base(vm, value, base.value)
                               : convert_to_int(vm, value.value_or(kZero)));
  if (&cls == &int_type) return exact;
  IntView view(exact);
  auto* instance = make<Int>(vm, cls, view.size() * sizeof(Limb));
  instance->count = static_cast<uint32_t>(view.size());
  instance->flags = view.negative ? Int::kNegative : 0;
  copy_bytes(vm, instance->limbs().data(), view.limbs.data(), view.size() * sizeof(Limb));
  return instance;
}

template <BinaryOp kOp, bool kReflected>
Result<Value> int_operator(Vm& vm, AnyInt self, Value other) {
  if (!is_int(other)) return kNotImplemented;
  return kReflected ? int_binary(vm, kOp, other, self) : int_binary(vm, kOp, self, other);
}

template <BinaryOp kOp, bool kReflected>
Result<Value> int_pow(Vm& vm, AnyInt self, Value other, OrNone<Value> modulus) {
  if (!modulus.given) return int_operator<kOp, kReflected>(vm, self, other);
  if (!is_int(other) || !is_int(modulus.value)) return kNotImplemented;
  return kReflected ? int_power_modulo(vm, other, self, modulus.value)
                    : int_power_modulo(vm, self, other, modulus.value);
}

template <CompareOp kOp>
Value int_comparison(Vm& vm, AnyInt self, Value other) {
  vm.poll();
  return is_int(other) ? Value::boolean(holds(kOp, int_compare(self, other), 0)) : kNotImplemented;
}

// A method from a function of one int.
template <auto kFunction>
auto on_self(Vm& vm, AnyInt self) {
  return kFunction(vm, self);
}

template <auto kConstant>
auto constant(Vm&, AnyInt) {
  return kConstant;
}

bool int_bool(Vm&, AnyInt self) { return int_sign(self) != 0; }
uint64_t bit_length(Vm&, AnyInt self) { return int_bit_length(self); }
size_t int_sizeof(Vm&, AnyInt self) { return sizeof(Int) + IntView(self).size() * sizeof(Limb); }
Tuple* int_getnewargs(Vm& vm, AnyInt self) { return Tuple::of(vm, {exact_int(vm, self)}); }
Tuple* as_integer_ratio(Vm& vm, AnyInt self) { return Tuple::of(vm, {exact_int(vm, self), kOne}); }

uint64_t bit_count(Vm& vm, AnyInt self) {
  IntView view(self);
  uint64_t count = 0;
  in_pieces(vm, view.size(),
            [&](size_t at, mp_size_t size) { count += mpn_popcount(&view.limbs[at], size); });
  return count;
}

Result<Value> int_round(Vm& vm, AnyInt self, OrNone<ExactInt> digits) {
  if (!digits.given || int_sign(digits.value) >= 0) return exact_int(vm, self);
  uint64_t zeros = 0;
  if (!int_to_uint64(int_negate(vm, digits.value), zeros) || zeros > int_bit_length(self))
    return kZero;
  Value unit = int_power(vm, Value::small(10), zeros);
  return int_multiply(vm, int_divide_nearest(vm, self, unit), unit);
}

Result<bool> is_little_endian(Vm& vm, Optional<Str*> order) {
  if (!order.given || order.value->equals("big")) return false;
  if (order.value->equals("little")) return true;
  return raise(vm, exc::ValueError, "byteorder must be either 'little' or 'big'");
}

Result<Bytes*> as_bytes(Vm& vm, AnyInt self, Optional<int64_t> length, Optional<Str*> order,
                        Optional<bool> is_signed) {
  bool little_endian = TRY(is_little_endian(vm, order));
  if (length.value < 0) return raise(vm, exc::ValueError, "length argument must be non-negative");
  Bytes* result = Bytes::blank(vm, length.value_or(1));
  TRY(int_to_bytes(vm, self, result->bytes(), little_endian, is_signed.value));
  return result;
}

Result<Value> from_bytes(Vm& vm, Type& cls, Value source, Optional<Str*> order,
                         Optional<bool> is_signed) {
  bool little_endian = TRY(is_little_endian(vm, order));
  Bytes* bytes = is_exact<Bytes>(source) ? as<Bytes>(source) : TRY(call_bytes_method(vm, source));
  if (bytes == nullptr) bytes = TRY(to_bytes(vm, source));
  Value exact = int_from_bytes(vm, bytes->bytes(), little_endian, is_signed.value);
  return &cls == &int_type ? exact : call(vm, cls, {exact});
}

constexpr Member kIntMembers[] = {
    constructor<int_new>("x, /, base"),
    STOCKADE_OPERATOR(int_operator, Add, "add"),
    STOCKADE_OPERATOR(int_operator, Sub, "sub"),
    STOCKADE_OPERATOR(int_operator, Mul, "mul"),
    STOCKADE_OPERATOR(int_operator, TrueDiv, "truediv"),
    STOCKADE_OPERATOR(int_operator, FloorDiv, "floordiv"),
    STOCKADE_OPERATOR(int_operator, Mod, "mod"),
    STOCKADE_OPERATOR(int_operator, DivMod, "divmod"),
    STOCKADE_OPERATOR(int_operator, LShift, "lshift"),
    STOCKADE_OPERATOR(int_operator, RShift, "rshift"),
    STOCKADE_OPERATOR(int_operator, And, "and"),
    STOCKADE_OPERATOR(int_operator, Xor, "xor"),
    STOCKADE_OPERATOR(int_operator, Or, "or"),
    STOCKADE_OPERATOR(int_pow, Pow, "pow"),
    STOCKADE_COMPARISONS(int_comparison),
    method<on_self<int_negate>>("__neg__"),
    method<on_self<int_abs>>("__abs__"),
    method<on_self<int_invert>>("__invert__"),
    method<on_self<exact_int>>("__pos__"),
    method<on_self<exact_int>>("__int__"),
    method<on_self<exact_int>>("__index__"),
    method<on_self<exact_int>>("__trunc__"),
    method<on_self<exact_int>>("__floor__"),
    method<on_self<exact_int>>("__ceil__"),
    method<on_self<exact_int>>("conjugate"),
    method<on_self<int_to_double>>("__float__"),
    method<on_self<int_to_str>>("__repr__"),
    method<on_self<int_hash>>("__hash__"),
    method<int_bool>("__bool__"),
    method<int_round>("__round__"),
    method<int_format>("__format__"),
    method<int_sizeof>("__sizeof__"),
    method<int_getnewargs>("__getnewargs__"),
    method<bit_length>("bit_length"),
    method<bit_count>("bit_count"),
    method<as_integer_ratio>("as_integer_ratio"),
    method<constant<true>>("is_integer"),
    method<as_bytes>("to_bytes", "length, byteorder, *, signed"),
    class_method<from_bytes>("from_bytes", "bytes, byteorder, *, signed"),
    property<on_self<exact_int>>("real"),
    property<on_self<exact_int>>("numerator"),
    property<constant<0>>("imag"),
    property<constant<1>>("denominator"),
};

struct AnyBool : AnyInt {};

}  // namespace

template <>
struct Convert<AnyBool> : ConvertByValue<AnyBool> {
  static Result<AnyBool> from(Vm& vm, Value value, ArgumentSite site) {
    if (!value.is_bool()) return raise_wrong_type(vm, site, "bool", value);
    return AnyBool{{value}};
  }
};

namespace {

bool bool_new(Vm&, Type&, Optional<bool> truth) { return truth.value; }
Str* bool_repr(Vm&, AnyBool self) { return self.value == kTrue ? "True"_s : "False"_s; }

template <BinaryOp kOp, bool kReflected>
Result<Value> bool_operator(Vm& vm, AnyBool self, Value other) {
  if (!other.is_bool()) return int_operator<kOp, kReflected>(vm, self, other);
  bool left = self.value == kTrue;
  bool right = other == kTrue;
  if constexpr (kOp == BinaryOp::Xor) return Value::boolean(left != right);
  return Value::boolean(kOp == BinaryOp::And ? left && right : left || right);
}

constexpr Member kBoolMembers[] = {
    constructor<bool_new>(),
    method<bool_repr>("__repr__"),
    STOCKADE_OPERATOR(bool_operator, And, "and"),
    STOCKADE_OPERATOR(bool_operator, Xor, "xor"),
    STOCKADE_OPERATOR(bool_operator, Or, "or"),
};

}  // namespace

Type int_type{{
    .name = "int",
    .layout = layout_of<Int>(),
    .flags = kSubclassable | kVariableSize | kMatchesSelf,
    .members = kIntMembers,
    .doc = "int([x]) -> integer\nint(x, base=10) -> integer\n\n"
           "An integer of any size, from a number or from digits in the given base.",
}};

Type bool_type{{
    .name = "bool",
    .base = &int_type,
    .members = kBoolMembers,
    .doc = "bool(x) -> bool\n\nThe truth of x. True and False are the only instances.",
}};

}  // namespace stockade::py
