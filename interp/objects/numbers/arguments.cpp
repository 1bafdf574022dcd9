#include "interp/objects/numbers/arguments.h"

#include "interp/objects/numbers/arithmetic.h"
#include "interp/objects/numbers/parse.h"

namespace stockade::py {
namespace {

Result<Value> int_from_trunc(Vm& vm, Value truncated) {
  if (!has_index(truncated)) {
    return raise(vm, exc::TypeError, "__trunc__ returned non-Integral (type {})",
                 type_of(truncated));
  }
  return index(vm, truncated);
}

// By __float__ or __index__; empty if it has neither.
Result<Value> float_by_protocol(Vm& vm, Value value) {
  if (is_exact_float(value)) return value;
  if (is_exact_int(value)) return make_float(vm, TRY(int_to_double(vm, value)));
  Type& type = type_of(value);
  if (Value method = type.special(Special::Float)) {
    Value result = TRY(call_unbound(vm, method, {value}));
    if (is_exact_float(result)) return result;
    TRY(check_converted(vm, result, float_type, message(vm, "{}.__float__", type)));
    return make_float(vm, float_value(result));
  }
  if (has_index(value)) return make_float(vm, TRY(int_to_double(vm, TRY(index(vm, value)))));
  return Value();
}

}  // namespace

Status check_converted(Vm& vm, Value result, Type& wanted, Str* method) {
  Type& type = type_of(result);
  if (&type == &wanted) return {};
  Str* complaint = message(vm, "{} returned non-{} (type {})", method, wanted, type);
  if (!type.is_subtype_of(wanted)) return raise(vm, exc::TypeError, "{}", complaint);
  return warn(vm, exc::DeprecationWarning,
              message(vm,
                      "{}.  The ability to return an instance of a strict subclass of {} is "
                      "deprecated, and may be removed in a future version of Python.",
                      complaint, wanted));
}

Result<Value> convert_to_int(Vm& vm, Value value) {
  if (is_exact<Str>(value)) return int_from_text(vm, value, 10);
  if (value.is_tagged_float()) return int_from_double(vm, value.as_tagged_float());
  if (is_exact_int(value) || value.is_bool()) return exact_int(vm, value);
  if (Value method = type_of(value).special(Special::Int)) {
    Value result = TRY(call_unbound(vm, method, {value}));
    TRY(check_converted(vm, result, int_type, "__int__"_s));
    return exact_int(vm, result);
  }
  if (has_index(value)) return index(vm, value);
  if (Value method = type_of(value).lookup(vm, "__trunc__"_s)) {
    TRY(warn(vm, exc::DeprecationWarning,
             message(vm, "The delegation of int() to __trunc__ is deprecated.")));
    return int_from_trunc(vm, TRY(call_unbound(vm, method, {value})));
  }
  if (is<Str>(value) || has_buffer(value)) return int_from_text(vm, value, 10);
  return raise(vm, exc::TypeError,
               "int() argument must be a string, a bytes-like object or a real number, not '{}'",
               type_of(value));
}

Result<Value> convert_to_float(Vm& vm, Value value) {
  if (Value number = TRY(float_by_protocol(vm, value))) return number;
  if (is<Str>(value) || has_buffer(value)) return float_from_text(vm, value);
  return raise(vm, exc::TypeError, "float() argument must be a string or a real number, not '{}'",
               type_of(value));
}

Result<double> to_double_slowly(Vm& vm, Value value) {
  if (is_float(value)) return float_value(value);
  if (Value number = TRY(float_by_protocol(vm, value))) return float_value(number);
  return raise(vm, exc::TypeError, "must be real number, not {}", type_of(value));
}

}  // namespace stockade::py
