// functools.reduce and functools.cmp_to_key.
#include "interp/objects/containers/support.h"

namespace stockade::py {
namespace {

Result<Value> reduce(Vm& vm, Value combine, Value iterable, Optional<Value> initial) {
  if (!is_iterable(iterable))
    return raise(vm, exc::TypeError, "reduce() arg 2 must support iteration");
  Iteration each = TRY(iterate(vm, iterable));
  Value total = initial.given ? initial.value : TRY(each.next(vm));
  if (!total) return raise(vm, exc::TypeError, "reduce() of empty iterable with no initial value");
  while (Value item = TRY(each.next(vm))) total = TRY(call(vm, combine, {total, item}));
  return total;
}

// Both the key function, which has no object, and the keys that it makes.
struct KeyWrapper : Object {
  static Type klass;

  Value comparison;
  Value object;
};

KeyWrapper* cmp_to_key(Vm& vm, Value comparison) {
  auto* wrapper = make<KeyWrapper>(vm);
  wrapper->comparison = comparison;
  return wrapper;
}

KeyWrapper* wrapper_call(Vm& vm, KeyWrapper& self, Value object) {
  KeyWrapper* key = cmp_to_key(vm, self.comparison);
  key->object = object;
  return key;
}

template <CompareOp kOp>
Result<Value> wrapper_compare(Vm& vm, KeyWrapper& self, Value other) {
  if (!is<KeyWrapper>(other)) return raise(vm, exc::TypeError, "other argument must be K instance");
  Value right = as<KeyWrapper>(other)->object;
  if (!self.object || !right) return raise(vm, exc::AttributeError, "object");
  Value order = TRY(call(vm, self.comparison, {self.object, right}));
  if (order.is_small()) return Value::boolean(holds<int64_t>(kOp, order.as_small(), 0));
  return compare(vm, kOp, order, kZero);
}

constexpr Member kWrapperMembers[] = {
    method<wrapper_call>("__call__", "obj"),
    STOCKADE_COMPARISONS(wrapper_compare),
    writable_field<&KeyWrapper::object>("obj"),
};

Type KeyWrapper::klass{{
    .name = "functools.KeyWrapper",
    .layout = layout_of<KeyWrapper>(),
    .flags = kUnhashable,
    .members = kWrapperMembers,
}};

constexpr Member kFunctions[] = {
    function<reduce>("reduce").documented("Combines the items two at a time, from the left."),
    function<cmp_to_key>("cmp_to_key", "mycmp").documented("Makes a key function of a comparison."),
};

const NativeModule kModule{"_functools", kFunctions};

}  // namespace
}  // namespace stockade::py
