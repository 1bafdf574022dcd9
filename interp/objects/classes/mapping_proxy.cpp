#include "interp/objects/classes/mapping_proxy.h"

#include "interp/objects/containers/dict.h"
#include "interp/objects/native.h"

namespace stockade::py {
namespace {

Result<MappingProxy*> proxy_new(Vm& vm, Type&, Value mapping) {
  if (!type_of(mapping).special(Special::GetItem) || is<List>(mapping) || is<Tuple>(mapping))
    return raise(vm, exc::TypeError, "mappingproxy() argument must be a mapping, not {}",
                 type_of(mapping));
  return MappingProxy::of(vm, mapping);
}

// The other operand's reflected method would be handed the mapping, so it gets a copy.
Value as_operand(Vm& vm, Value value) {
  if (!is<MappingProxy>(value)) return value;
  Value mapping = as<MappingProxy>(value)->mapping;
  return is_exact<Dict>(mapping) ? as<Dict>(mapping)->copy(vm) : mapping;
}

#define DELEGATE(vm) ENTER_RECURSION(vm, " in a mappingproxy")

Result<Value> proxy_getitem(Vm& vm, MappingProxy& self, Value key) {
  DELEGATE(vm);
  return get_item(vm, self.mapping, key);
}

Result<bool> proxy_contains(Vm& vm, MappingProxy& self, Value key) {
  DELEGATE(vm);
  return contains(vm, self.mapping, key);
}

template <auto kOperation>
Result<Value> proxy_apply(Vm& vm, MappingProxy& self) {
  DELEGATE(vm);
  return to_result(vm, kOperation(vm, self.mapping));
}

template <NameText kName>
Result<Value> proxy_call(Vm& vm, MappingProxy& self) {
  DELEGATE(vm);
  return call_method(vm, self.mapping, &static_name<kName>.str);
}

Result<Value> proxy_get(Vm& vm, MappingProxy& self, Value key, Optional<Value> fallback) {
  DELEGATE(vm);
  return call_method(vm, self.mapping, "get"_s, {key, fallback.value_or(kNone)});
}

Result<Str*> proxy_repr(Vm& vm, MappingProxy& self) {
  return message(vm, "mappingproxy({})", TRY(repr(vm, self.mapping)));
}

template <CompareOp kOp>
Result<Value> proxy_compare(Vm& vm, MappingProxy& self, Value other) {
  DELEGATE(vm);
  return compare(vm, kOp, as_operand(vm, self), other);
}

Result<Value> merged(Vm& vm, Value left, Value right) {
  DELEGATE(vm);
  return binary(vm, BinaryOp::Or, as_operand(vm, left), as_operand(vm, right));
}
Result<Value> proxy_or(Vm& vm, MappingProxy& self, Value other) { return merged(vm, self, other); }
Result<Value> proxy_ror(Vm& vm, MappingProxy& self, Value other) { return merged(vm, other, self); }

Result<Value> proxy_ior(Vm& vm, MappingProxy& self, Value) {
  return raise(vm, exc::TypeError, "'|=' is not supported by {}; use '|' instead", self.type());
}

#undef DELEGATE

constexpr Member kMembers[] = {
    constructor<proxy_new>("mapping"),
    method<proxy_getitem>("__getitem__"),
    method<proxy_contains>("__contains__"),
    method<proxy_apply<length>>("__len__"),
    method<proxy_apply<get_iterator>>("__iter__"),
    method<proxy_apply<str>>("__str__"),
    method<proxy_repr>("__repr__"),
    method<proxy_get>("get"),
    method<proxy_call<"keys">>("keys"),
    method<proxy_call<"values">>("values"),
    method<proxy_call<"items">>("items"),
    method<proxy_call<"copy">>("copy"),
    method<proxy_call<"__reversed__">>("__reversed__"),
    method<proxy_or>("__or__"),
    method<proxy_ror>("__ror__"),
    method<proxy_ior>("__ior__"),
    STOCKADE_COMPARISONS(proxy_compare),
};

}  // namespace

Type MappingProxy::klass{{
    .name = "mappingproxy",
    .layout = layout_of<MappingProxy>(),
    .flags = kMapping | kUnhashable | kGeneric,
    .members = kMembers,
}};

MappingProxy* MappingProxy::of(Vm& vm, Value mapping) {
  auto* proxy = make<MappingProxy>(vm);
  proxy->mapping = mapping;
  return proxy;
}

}  // namespace stockade::py
