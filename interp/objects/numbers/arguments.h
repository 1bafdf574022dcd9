// Parameter types for native functions that take numbers, and what their methods share.
#pragma once

#include "interp/objects/native.h"

namespace stockade::py {

// An int of any sort, bools and subclasses included.
struct AnyInt {
  Value value;
  operator Value() const { return value; }
};
template <>
struct Convert<AnyInt> : ConvertByValue<AnyInt> {
  static Result<AnyInt> from(Vm& vm, Value value, ArgumentSite site) {
    if (!is_int(value)) return raise_wrong_type(vm, site, "int", value);
    return AnyInt{value};
  }
};

// The exact int that an argument's __index__ gives.
struct ExactInt {
  Value value;
  operator Value() const { return value; }
};
template <>
struct Convert<ExactInt> : ConvertByValue<ExactInt> {
  static Result<ExactInt> from(Vm& vm, Value value, ArgumentSite) {
    return ExactInt{value.is_small() ? value : TRY(index(vm, value))};
  }
};

struct AnyFloat {
  Value value;
  double number() const { return float_value(value); }
};
template <>
struct Convert<AnyFloat> : ConvertByValue<AnyFloat> {
  static Result<AnyFloat> from(Vm& vm, Value value, ArgumentSite site) {
    if (!is_float(value)) return raise_wrong_type(vm, site, "float", value);
    return AnyFloat{value};
  }
};

// An operator's two methods, from `template <BinaryOp, bool kReflected> f`.
#define STOCKADE_OPERATOR(f, op, name) \
  method<f<BinaryOp::op, false>>("__" name "__"), method<f<BinaryOp::op, true>>("__r" name "__")

// Checks what a conversion such as __float__ returned. A subclass of `wanted` only warns.
Status check_converted(Vm& vm, Value result, Type& wanted, Str* method);

// int(value) and float(value)
Result<Value> convert_to_int(Vm& vm, Value value);
Result<Value> convert_to_float(Vm& vm, Value value);

}  // namespace stockade::py
