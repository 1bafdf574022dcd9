// operator.itemgetter, attrgetter and methodcaller.
#include "interp/objects/attributes.h"
#include "interp/objects/containers/saved_call.h"
#include "interp/objects/containers/sequence.h"

namespace stockade::py {
namespace {

struct Getter : Object {
  SavedCall arguments;  // of the constructor
};

struct ItemGetter : Getter {
  static Type klass;
};

struct AttributeGetter : Getter {
  static Type klass;

  Tuple* paths;  // for each argument, a tuple of the names between its dots
};

struct MethodCaller : Getter {
  static Type klass;

  Str* name;
};

// One result for one key, and otherwise a tuple of them.
template <Result<Value> (*kGet)(Vm&, Value object, Value key)>
Result<Value> get_each(Vm& vm, Value object, Tuple& keys) {
  if (keys.size() == 1) return kGet(vm, object, keys.at(0));
  Tuple* results = Tuple::blank(vm, keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    vm.poll();
    results->at(i) = TRY(kGet(vm, object, keys.at(i)));
  }
  return results;
}

template <class T>
Result<T*> getter_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, cls, cls, args, 1, args.count == 0 ? 1 : SIZE_MAX));
  auto* self = make<T>(vm);
  self->arguments = SavedCall::of(vm, args);
  return self;
}

Result<Value> get_one_item(Vm& vm, Value object, Value key) {
  Tuple* tuple = try_exact<Tuple>(object);
  if (tuple != nullptr && key.is_small() && static_cast<size_t>(key.as_small()) < tuple->size())
    return tuple->at(static_cast<size_t>(key.as_small()));
  return get_item(vm, object, key);
}

Result<Value> item_getter_call(Vm& vm, ItemGetter& self, Value object) {
  return get_each<get_one_item>(vm, object, *self.arguments.positional);
}

Result<AttributeGetter*> attribute_getter_new(Vm& vm, Type& cls, Args args) {
  auto* self = TRY(getter_new<AttributeGetter>(vm, cls, args));
  self->paths = Tuple::blank(vm, args.count);
  for (size_t i = 0; i < args.count; ++i) {
    if (!is<Str>(args[i])) return raise(vm, exc::TypeError, "attribute name must be a string");
    Value parts = TRY(call_method(vm, as<Str>(args[i])->exact(vm), "split"_s, {"."_s}));
    Tuple* path = TRY(to_tuple(vm, parts));
    for (Value& name : path->items()) {
      vm.poll();
      name = intern(vm, as<Str>(name));
    }
    self->paths->at(i) = path;
  }
  return self;
}

Result<Value> follow_path(Vm& vm, Value object, Value path) {
  for (Value name : as<Tuple>(path)->items()) {
    vm.poll();
    object = TRY(get_attribute(vm, object, as<Str>(name)));
  }
  return object;
}

Result<Value> attribute_getter_call(Vm& vm, AttributeGetter& self, Value object) {
  return get_each<follow_path>(vm, object, *self.paths);
}

Result<MethodCaller*> method_caller_new(Vm& vm, Type&, Args args) {
  if (args.count == 0)
    return raise(vm, exc::TypeError, "methodcaller needs at least one argument, the method name");
  if (!is<Str>(args[0])) return raise(vm, exc::TypeError, "method name must be a string");
  auto* self = make<MethodCaller>(vm);
  self->arguments = SavedCall::of(vm, args);
  self->name = intern(vm, as<Str>(args[0])->exact(vm));
  return self;
}

Result<Value> method_caller_call(Vm& vm, MethodCaller& self, Value object) {
  Value method = TRY(get_attribute(vm, object, self.name));
  return call_with_dict(vm, method, self.arguments.positional->items().from(1),
                        self.arguments.keywords);
}

template <class T>
Result<Str*> getter_repr(Vm& vm, T& self) {
  ReprScope scope(vm, self);
  if (scope.is_cycle()) return message(vm, "{}(...)", self.type());
  return message(vm, "{}({})", self.type(), TRY(self.arguments.text(vm)));
}

// Keywords can be pickled only inside the callable.
template <class T>
Result<Tuple*> getter_reduce(Vm& vm, T& self) {
  auto [positional, keywords] = self.arguments;
  if (keywords == nullptr) return make_pair(vm, self.type(), positional);
  Value partial = TRY(import_from(vm, "functools"_s, "partial"_s));
  Value maker = TRY(call_with_dict(vm, partial, {self.type(), positional->at(0)}, keywords));
  return reduction(vm, maker, positional->items().from(1));
}

template <class T, auto kNew, auto kCall>
constexpr Member kMembers[4] = {
    constructor<kNew>(),
    method<kCall>("__call__"),
    method<getter_repr<T>>("__repr__"),
    method<getter_reduce<T>>("__reduce__"),
};

Type ItemGetter::klass{{
    .name = "operator.itemgetter",
    .layout = layout_of<ItemGetter>(),
    .members = kMembers<ItemGetter, getter_new<ItemGetter>, item_getter_call>,
    .doc = "A callable that gets the given item of its argument, or a tuple of several.",
}};

Type AttributeGetter::klass{{
    .name = "operator.attrgetter",
    .layout = layout_of<AttributeGetter>(),
    .members = kMembers<AttributeGetter, attribute_getter_new, attribute_getter_call>,
    .doc = "A callable that gets the given attribute of its argument, or a tuple of several.",
}};

Type MethodCaller::klass{{
    .name = "operator.methodcaller",
    .layout = layout_of<MethodCaller>(),
    .members = kMembers<MethodCaller, method_caller_new, method_caller_call>,
    .doc = "A callable that calls the given method of its argument.",
}};

const NativeModule kModule{
    "_operator", {}, add_types<ItemGetter::klass, AttributeGetter::klass, MethodCaller::klass>};

}  // namespace
}  // namespace stockade::py
