// collections.defaultdict, and the loop behind Counter.
#include "interp/objects/attributes.h"
#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict_methods.h"
#include "interp/objects/containers/tuple_getter.h"

namespace stockade::py {
namespace {

struct DefaultDict : Dict {
  static constexpr bool kExtendsKind = true;
  static Type klass;

  Value maker;

  Value factory() const { return maker.value_or(kNone); }
};

Status default_init(Vm& vm, DefaultDict& self, Args args) {
  Value factory = args.count != 0 ? args[0] : kNone;
  if (!factory.is_none() && !is_callable(factory))
    return raise(vm, exc::TypeError, "first argument must be callable or None");
  self.maker = factory;
  return dict_init(vm, self, args.after(args.count != 0 ? 1 : 0));
}

// The factories that programs use most need no call.
Result<Value> make_default(Vm& vm, Value factory) {
  if (factory == int_type) return kZero;
  if (factory == List::klass) return make<List>(vm);
  return call(vm, factory);
}

Result<Value> default_missing(Vm& vm, DefaultDict& self, Value key) {
  if (self.factory().is_none()) return raise_key_error(vm, key);
  Value value = TRY(make_default(vm, self.factory()));
  TRY(is_exact<DefaultDict>(self) ? self.set(vm, key, value) : set_item(vm, self, key, value));
  return value;
}

Result<Value> default_copy(Vm& vm, DefaultDict& self) {
  return call(vm, self.type(), {self.factory(), self});
}

template <bool kReflected>
Result<Value> default_or(Vm& vm, DefaultDict& self, Value other) {
  if (!is<Dict>(other)) return kNotImplemented;
  Value both = TRY(call(vm, self.type(), {self.factory(), kReflected ? other : self}));
  if (!is<Dict>(both))
    return raise(vm, exc::TypeError, "{}() must return a dict, not {}", self.type(), type_of(both));
  TRY(as<Dict>(both)->merge(vm, kReflected ? self : other));
  return both;
}

Result<Str*> factory_repr(Vm& vm, Value factory) {
  if (!factory.is_object()) return repr(vm, factory);
  ReprScope scope(vm, *factory.as_object());
  return scope.is_cycle() ? "..."_s : repr(vm, factory);
}

Result<Str*> default_repr(Vm& vm, DefaultDict& self) {
  Str* items = TRY(dict_repr(vm, self));
  return message(vm, "{}({}, {})", self.type().name, TRY(factory_repr(vm, self.factory())), items);
}

Result<Tuple*> default_reduce(Vm& vm, DefaultDict& self) {
  Tuple* arguments = self.factory().is_none() ? &empty_tuple : Tuple::of(vm, {self.factory()});
  Value items = TRY(get_iterator(vm, TRY(call_method(vm, self, "items"_s))));
  return Tuple::of(vm, {self.type(), arguments, kNone, kNone, items});
}

constexpr Member kMembers[] = {
    constructor<new_blank<DefaultDict>>(),  method<default_init>("__init__"),
    method<default_missing>("__missing__"), method<default_repr>("__repr__"),
    method<default_or<false>>("__or__"),    method<default_or<true>>("__ror__"),
    method<default_reduce>("__reduce__"),   method<default_copy>("__copy__"),
    method<default_copy>("copy"),           writable_field<&DefaultDict::maker>("default_factory"),
};

Type DefaultDict::klass{{
    .name = "collections.defaultdict",
    .layout = layout_of<DefaultDict>(),
    .base = &Dict::klass,
    .flags = kSubclassable | kMapping | kGeneric,
    .members = kMembers,
    .doc = "A dict that calls default_factory to make the value of a missing key.",
}};

Status count_in_dict(Vm& vm, Dict& counts, Value key) {
  int64_t hash = TRY(hash_key(vm, key));
  DictEntry* entry = TRY(counts.find(vm, key, hash));
  if (entry == nullptr) {
    counts.append(vm, key, hash, kOne);
  } else if (entry->value.is_small()) {
    entry->value = increment(vm, entry->value);
  } else {
    return counts.set(vm, key, hash, TRY(binary(vm, BinaryOp::Add, entry->value, kOne)));
  }
  return {};
}

Status count_elements(Vm& vm, Value counts, Value iterable) {
  Iteration each = TRY(iterate(vm, iterable));
  Type& type = type_of(counts);
  if (is<Dict>(counts) && type.lookup(vm, "get"_s) == Dict::klass.lookup(vm, "get"_s) &&
      type.special(Special::SetItem) == Dict::klass.special(Special::SetItem)) {
    while (Value key = TRY(each.next(vm))) TRY(count_in_dict(vm, *as<Dict>(counts), key));
    return {};
  }
  Value get = TRY(get_attribute(vm, counts, "get"_s));
  while (Value key = TRY(each.next(vm))) {
    Value before = TRY(call(vm, get, {key, kZero}));
    TRY(set_item(vm, counts, key, TRY(binary(vm, BinaryOp::Add, before, kOne))));
  }
  return {};
}

constexpr Member kFunctions[] = {function<count_elements>("_count_elements")};

const NativeModule kModule{"_collections", kFunctions,
                           add_types<DefaultDict::klass, TupleGetter::klass>};

}  // namespace
}  // namespace stockade::py
