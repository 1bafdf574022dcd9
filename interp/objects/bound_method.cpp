#include "interp/objects/attributes.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

Result<Value> method_new(Vm& vm, Type&, Value function, Value self) {
  if (!is_callable(function)) return raise(vm, exc::TypeError, "first argument must be callable");
  if (self.is_none()) return raise(vm, exc::TypeError, "instance must not be None");
  return BoundMethod::of(vm, function, self);
}

Result<Value> method_call(Vm& vm, BoundMethod& self, Args args) {
  return call_with(vm, self, args);
}

// What the method's own type lacks comes from the function.
Result<Value> method_getattribute(Vm& vm, BoundMethod& self, Str& name) {
  Value own = TRY(generic_find_attribute(vm, self, &name));
  return own ? own : get_attribute(vm, self.function, &name);
}

Result<Value> method_doc(Vm& vm, BoundMethod& self) {
  return get_attribute(vm, self.function, "__doc__"_s);
}

Result<Str*> method_repr(Vm& vm, BoundMethod& self) {
  Value name = TRY(find_attribute(vm, self.function, "__qualname__"_s));
  if (!name) name = TRY(find_attribute(vm, self.function, "__name__"_s));
  return message(vm, "<bound method {} of {}>", name && is<Str>(name) ? as<Str>(name) : "?"_s,
                 TRY(repr(vm, self.self)));
}

Result<Value> method_equal(Vm& vm, BoundMethod& self, Value other) {
  auto* that = try_as<BoundMethod>(other);
  if (that == nullptr) return kNotImplemented;
  return Value::boolean(self.self == that->self && TRY(equal(vm, self.function, that->function)));
}

Result<int64_t> method_hash(Vm& vm, BoundMethod& self) {
  return TRY(hash(vm, self.function)) ^ identity_hash(vm, self.self);
}

Result<Tuple*> method_reduce(Vm& vm, BoundMethod& self) {
  Value name = TRY(get_attribute(vm, self.function, "__name__"_s));
  Value getattr = TRY(import_from(vm, "builtins"_s, "getattr"_s));
  return Tuple::of(vm, {getattr, Tuple::of(vm, {self.self, name})});
}

constexpr Member kMembers[] = {
    constructor<method_new>(),
    field<&BoundMethod::function>("__func__"),
    field<&BoundMethod::self>("__self__"),
    property<method_doc>("__doc__"),
    method<method_call>("__call__"),
    method<method_getattribute>("__getattribute__"),
    method<method_repr>("__repr__"),
    method<method_equal>("__eq__"),
    method<method_hash>("__hash__"),
    method<method_reduce>("__reduce__"),
};

}  // namespace

Type BoundMethod::klass{{
    .name = "method",
    .layout = layout_of<BoundMethod>(),
    .flags = kWeakReferable,
    .members = kMembers,
}};

BoundMethod* BoundMethod::of(Vm& vm, Value function, Value self) {
  auto* method = make<BoundMethod>(vm);
  method->function = function;
  method->self = self;
  return method;
}

}  // namespace stockade::py
