// `_weakref`: proxies, and looking at an object's weak references.
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/classes/weak_reference.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

struct Proxy : WeakLink {
  static Type klass, callable_klass;
};

bool is_proxy(Value value) {
  return &type_of(value) == &Proxy::klass || &type_of(value) == &Proxy::callable_klass;
}

// The target of a proxy, or anything else itself.
Result<Value> unwrapped(Vm& vm, Value value) {
  if (!is_proxy(value)) return value;
  if (Object* target = static_cast<Proxy*>(value.as_object())->target.get()) return target;
  return raise(vm, exc::ReferenceError, "weakly-referenced object no longer exists");
}

// The receiver of a proxy's method: its target.
struct Target {
  Value value;
};

}  // namespace

template <>
struct Convert<Target> : ConvertByValue<Target> {
  static Result<Target> from(Vm& vm, Value value, ArgumentSite site) {
    if (!is_proxy(value)) return raise_wrong_type(vm, site, Proxy::klass.native_name, value);
    if (vm.native_stack_is_low()) return raise_recursion_error(vm, " in a weak proxy");
    return Target{TRY(unwrapped(vm, value))};
  }
};

namespace {

template <auto kOperation, class... Operands>
Result<Value> apply(Vm& vm, Target self, Operands... operands) {
  return to_result(vm, kOperation(vm, self.value, operands...));
}

template <auto kOperation, auto kOp>
Result<Value> with_operand(Vm& vm, Target self, Value other) {
  return kOperation(vm, kOp, self.value, TRY(unwrapped(vm, other)));
}

template <BinaryOp kOp>
Result<Value> reflected(Vm& vm, Target self, Value other) {
  return binary(vm, kOp, TRY(unwrapped(vm, other)), self.value);
}

template <NameText kName>
Result<Value> through_builtin(Vm& vm, Target self, Values rest) {
  Value function = TRY(import_from(vm, "builtins"_s, &static_name<kName>.str));
  return call_prepending(vm, function, self.value, {rest.data(), rest.size()});
}

template <NameText kName>
Result<Value> through_method(Vm& vm, Target self) {
  return call_method(vm, self.value, &static_name<kName>.str);
}

template <UnaryOp kOp>
Result<Value> proxy_unary(Vm& vm, Target self) {
  return unary(vm, kOp, self.value);
}

template <CompareOp kOp>
Result<Value> proxy_compare(Vm& vm, Target self, Value other) {
  return with_operand<compare, kOp>(vm, self, other);
}

Result<Value> proxy_getattribute(Vm& vm, Target self, Str& name) {
  return get_attribute(vm, self.value, &name);
}
Status proxy_setattr(Vm& vm, Target self, Str& name, Value value) {
  return set_attribute(vm, self.value, &name, value);
}
Status proxy_delattr(Vm& vm, Target self, Str& name) {
  return set_attribute(vm, self.value, &name, {});
}
Result<Value> proxy_call(Vm& vm, Target self, Args args) { return call_with(vm, self.value, args); }

Result<Value> proxy_next(Vm& vm, Target self) {
  if (is_iterator(self.value))
    return call_unbound(vm, type_of(self.value).special(Special::Next), {self.value});
  return raise(vm, exc::TypeError, "Weakref proxy referenced a non-iterator '{}' object",
               type_of(self.value));
}

Result<Str*> proxy_repr(Vm& vm, Value self) {
  if (!is_proxy(self))
    return raise(vm, exc::TypeError, "expected a weak proxy, not '{}'", type_of(self));
  Value target = Value(static_cast<Proxy*>(self.as_object())->target.get()).value_or(kNone);
  return message(vm, "<weakproxy at {} to {} at {}>", Address{self}, type_of(target),
                 Address{target});
}

#define OPERATOR(op, name)                                     \
  method<with_operand<binary, BinaryOp::op>>("__" #name "__"), \
      method<reflected<BinaryOp::op>>("__r" #name "__"),       \
      method<with_operand<in_place, BinaryOp::op>>("__i" #name "__")
constexpr Member kProxyMembers[] = {
    OPERATOR(Add, add),
    OPERATOR(Sub, sub),
    OPERATOR(Mul, mul),
    OPERATOR(MatMul, matmul),
    OPERATOR(TrueDiv, truediv),
    OPERATOR(FloorDiv, floordiv),
    OPERATOR(Mod, mod),
    OPERATOR(LShift, lshift),
    OPERATOR(RShift, rshift),
    OPERATOR(And, and),
    OPERATOR(Xor, xor),
    OPERATOR(Or, or),
    method<through_builtin<"pow">>("__pow__"),
    method<reflected<BinaryOp::Pow>>("__rpow__"),
    method<with_operand<in_place, BinaryOp::Pow>>("__ipow__"),
    method<with_operand<binary, BinaryOp::DivMod>>("__divmod__"),
    method<reflected<BinaryOp::DivMod>>("__rdivmod__"),
    STOCKADE_COMPARISONS(proxy_compare),
    method<proxy_unary<UnaryOp::Negative>>("__neg__"),
    method<proxy_unary<UnaryOp::Positive>>("__pos__"),
    method<proxy_unary<UnaryOp::Invert>>("__invert__"),
    method<through_builtin<"abs">>("__abs__"),
    method<through_builtin<"int">>("__int__"),
    method<through_builtin<"float">>("__float__"),
    method<through_method<"__bytes__">>("__bytes__"),
    method<through_method<"__reversed__">>("__reversed__"),
    method<apply<index>>("__index__"),
    method<apply<is_true>>("__bool__"),
    method<apply<str>>("__str__"),
    method<apply<length>>("__len__"),
    method<apply<get_iterator>>("__iter__"),
    method<apply<contains, Value>>("__contains__"),
    method<apply<get_item, Value>>("__getitem__"),
    method<apply<set_item, Value, Value>>("__setitem__"),
    method<apply<delete_item, Value>>("__delitem__"),
    method<proxy_next>("__next__"),
    method<proxy_getattribute>("__getattribute__"),
    method<proxy_setattr>("__setattr__"),
    method<proxy_delattr>("__delattr__"),
    method<proxy_repr>("__repr__"),
};
#undef OPERATOR
constexpr Member kCallableMembers[] = {method<proxy_call>("__call__")};

Type Proxy::klass{{
    .name = "weakref.ProxyType",
    .layout = layout_of<Proxy>(),
    .flags = kUnhashable,
    .members = kProxyMembers,
}};
Type Proxy::callable_klass{{
    .name = "weakref.CallableProxyType",
    .layout = layout_of<Proxy>(),
    .flags = kUnhashable,
    .members = kProxyMembers,
    .more_members = kCallableMembers,
}};

Result<WeakLink*> make_proxy(Vm& vm, Value target, OrNone<Value> callback) {
  return make_weak_link(vm, is_callable(target) ? Proxy::callable_klass : Proxy::klass, target,
                        callback.value);
}

List* references_to(Vm& vm, Value target) {
  auto* all = make<List>(vm);
  for (WeakLink* link = first_weak_reference(vm, target); link != nullptr;
       link = link->next.get()) {
    vm.poll();
    all->append(vm, link);
  }
  return all;
}

size_t count_references(Vm& vm, Value target) { return references_to(vm, target)->size(); }

Status remove_if_dead(Vm& vm, Dict& references, Value key) {
  Value found = TRY(references.get(vm, key));
  if (!found) return {};
  if (!is<WeakReference>(found)) return raise(vm, exc::TypeError, "not a weakref");
  if (as<WeakReference>(found)->target.get() == nullptr) TRY(references.remove(vm, key));
  return {};
}

Status initialize(Vm& vm, Module& module) {
  module.add(vm, "ref", WeakReference::klass);
  for (Type* type : {&WeakReference::klass, &Proxy::klass, &Proxy::callable_klass})
    module.add(vm, *type);
  return {};
}

constexpr Member kFunctions[] = {
    function<make_proxy>("proxy"),
    function<references_to>("getweakrefs"),
    function<count_references>("getweakrefcount"),
    function<remove_if_dead>("_remove_dead_weakref"),
};

const NativeModule kModule{"_weakref", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
