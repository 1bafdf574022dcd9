// Floats. Most are tagged Values; Float boxes the rest, and the instances of subclasses.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct Float : Object {
  static constexpr Kind kKind = Kind::Float;
  static constexpr Type& klass = float_type;

  double number;
};

// isinstance(value, float), and type(value) is float.
inline bool is_float(Value value) { return value.is_tagged_float() || is<Float>(value); }
inline bool is_exact_float(Value value) {
  return value.is_tagged_float() || is_exact<Float>(value);
}
inline double float_value(Value value) {
  return value.is_tagged_float() ? value.as_tagged_float() : as<Float>(value)->number;
}

// Always a new object. float("nan") uses it, because containers tell NaNs apart by identity.
Value box_float(Vm& vm, double number);
inline Value make_float(Vm& vm, double number) {
  Value tagged = Value::tag_float(number);
  return tagged.is_tagged_float() ? tagged : box_float(vm, number);
}

int64_t float_hash(double number);
Str* float_repr(Vm& vm, double number);
// For Add to Pow, MatMul aside, and DivMod.
Result<Value> float_binary(Vm& vm, BinaryOp op, double left, double right);
Value make_complex(Vm& vm, double real, double imaginary);

// What math.sqrt accepts: a float, __float__ or __index__. Else "must be real number, not ...".
Result<double> to_double_slowly(Vm& vm, Value value);
inline Result<double> to_double(Vm& vm, Value value) {
  if (value.is_tagged_float()) return value.as_tagged_float();
  if (value.is_small()) return static_cast<double>(value.as_small());
  return to_double_slowly(vm, value);
}

}  // namespace stockade::py
