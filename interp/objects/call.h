// Calling any Python value from native code.
#pragma once

#include "interp/objects/containers/tuple.h"

namespace stockade::py {

struct Native;

// The arguments of a call: `count` positional values, then one for each name in `keywords`.
// Borrowed: valid until the call returns.
struct Args {
  const Value* values = nullptr;
  size_t count = 0;
  Tuple* keywords = nullptr;       // of distinct strs; null if there are none
  const Native* callee = nullptr;  // set for a native function, whose errors name it

  size_t keyword_count() const { return keywords != nullptr ? keywords->size() : 0; }
  Values positional() const { return {values, count}; }
  Values keyword_values() const { return {values + count, keyword_count()}; }
  Values all() const { return {values, count + keyword_count()}; }
  Value operator[](size_t index) const { return positional()[index]; }
  // Without the first `skipped` positional ones.
  Args after(size_t skipped) const {
    return {positional().from(skipped).data(), count - skipped, keywords, callee};
  }
  // The keyword arguments, in a new dict.
  Dict* keyword_dict(Vm& vm) const;
};

Result<Value> call_with(Vm& vm, Value callee, const Args& args);
// callee(first, *args)
Result<Value> call_prepending(Vm& vm, Value callee, Value first, const Args& args);
// callee(*positional, **keywords); `keywords` may be null.
Result<Value> call_with_dict(Vm& vm, Value callee, Values positional, Dict* keywords);
// The Args of that call.
Result<Args> flatten_arguments(Vm& vm, Values positional, Dict* keywords);
// call(vm, function, {a, b})
inline Result<Value> call(Vm& vm, Value callee, Values positional = {}) {
  return call_with(vm, callee, Args{positional.data(), positional.size()});
}
// self.name(*rest)
Result<Value> call_method(Vm& vm, Value self, Str* name, Values rest = {});

// Calls what was found on the type of args[0], as by Type::special or Type::lookup, as its method.
Result<Value> call_unbound_with(Vm& vm, Value method, const Args& args);
inline Result<Value> call_unbound(Vm& vm, Value method, Values self_and_rest) {
  return call_unbound_with(vm, method, Args{self_and_rest.data(), self_and_rest.size()});
}
// The same after looking `name` up on the type; the empty Value if it has none.
Result<Value> call_special(Vm& vm, Str* name, Values self_and_rest);

inline bool is_callable(Value value) {
  return static_cast<bool>(type_of(value).special(Special::Call));
}

// What type.__call__ does: __new__, then __init__.
Result<Value> construct(Vm& vm, Type& type, const Args& args);
Raised raise_init_result(Vm& vm, Value result);

// A function with its first argument: Python's `method`.
struct BoundMethod : Object {
  static constexpr Kind kKind = Kind::BoundMethod;
  static Type klass;

  Value function;
  Value self;

  static BoundMethod* of(Vm& vm, Value function, Value self);
};

}  // namespace stockade::py
