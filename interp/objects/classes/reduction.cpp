#include "interp/objects/classes/reduction.h"

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

Result<Value> from_copyreg(Vm& vm, Str* name) { return import_from(vm, "copyreg"_s, name); }

Raised raise_unpicklable(Vm& vm, Value self) {
  return raise(vm, exc::TypeError, "cannot pickle '{}' object", type_of(self));
}

// Null if there are none.
Result<List*> slot_names_of(Vm& vm, Type& type) {
  Value names = type.attributes->get_name(vm, "__slotnames__"_s);
  if (!names && (!type.has(kHeapType) || !type.lookup(vm, "__slots__"_s))) return nullptr;
  if (!names) names = TRY(call(vm, TRY(from_copyreg(vm, "_slotnames"_s)), {type}));
  if (names.is_none() || is<List>(names)) return try_as<List>(names);
  return raise(vm, exc::TypeError, "{}.__slotnames__ should be a list or None, not {}", type,
               type_of(names));
}

// With `must_be_whole`, nothing else will restore the object, so native fields are an error.
Result<Value> default_state(Vm& vm, Value self, bool must_be_whole) {
  if (must_be_whole && type_of(self).instance_kind != Kind::Instance)
    return raise_unpicklable(vm, self);
  Dict* attributes = instance_dict(vm, self);
  Value state = attributes != nullptr && attributes->size() != 0 ? attributes->copy(vm) : kNone;
  List* names = TRY(slot_names_of(vm, type_of(self)));
  if (names == nullptr) return state;
  auto* slots = make<Dict>(vm);
  for (size_t i = 0, size = names->size(); i < size; ++i) {
    vm.poll();
    Value name = names->items[i];
    if (!is<Str>(name))
      return raise(vm, exc::TypeError, "attribute name must be string, not '{}'", type_of(name));
    if (Value value = TRY(find_attribute(vm, self, as<Str>(name))))
      TRY(slots->set(vm, name, value));
    if (names->size() != size)
      return raise(vm, exc::RuntimeError, "__slotsname__ changed size during iteration");
  }
  return slots->size() != 0 ? Tuple::of(vm, {state, slots}) : state;
}

Result<Value> state_of(Vm& vm, Value self, bool must_be_whole) {
  Value getter = TRY(get_attribute(vm, self, "__getstate__"_s));
  auto* native = try_as<Native>(getter);
  if (native != nullptr && native->self == self &&
      native->member == as<Native>(object_type.lookup(vm, "__getstate__"_s))->member)
    return default_state(vm, self, must_be_whole);
  return call(vm, getter);
}

// What __new__ is to be given. Each may be null.
struct NewArguments {
  Tuple* positional;
  Dict* keywords;
};

Result<NewArguments> new_arguments_of(Vm& vm, Value self) {
  if (Value both = TRY(call_special(vm, "__getnewargs_ex__"_s, {self}))) {
    auto* pair = try_as<Tuple>(both);
    if (pair == nullptr)
      return raise(vm, exc::TypeError, "__getnewargs_ex__ should return a tuple, not '{}'",
                   type_of(both));
    if (pair->size() != 2) {
      return raise(vm, exc::ValueError, "__getnewargs_ex__ should return a tuple of len 2, not {}",
                   pair->size());
    }
    constexpr const char* kWrongItem =
        "{} item of the tuple returned by __getnewargs_ex__ must be a {}, not '{}'";
    if (!is<Tuple>(pair->at(0)))
      return raise(vm, exc::TypeError, kWrongItem, "first", "tuple", type_of(pair->at(0)));
    if (!is<Dict>(pair->at(1)))
      return raise(vm, exc::TypeError, kWrongItem, "second", "dict", type_of(pair->at(1)));
    return NewArguments{as<Tuple>(pair->at(0)), as<Dict>(pair->at(1))};
  }
  Value positional = TRY(call_special(vm, "__getnewargs__"_s, {self}));
  if (!positional) return NewArguments{};
  if (is<Tuple>(positional)) return NewArguments{as<Tuple>(positional), nullptr};
  return raise(vm, exc::TypeError, "__getnewargs__ should return a tuple, not '{}'",
               type_of(positional));
}

Result<Value> reduce_through_new(Vm& vm, Value self) {
  Type& type = type_of(self);
  NewArguments given = TRY(new_arguments_of(vm, self));
  bool has_keywords = given.keywords != nullptr && given.keywords->size() != 0;
  Value maker = TRY(from_copyreg(vm, has_keywords ? "__newobj_ex__"_s : "__newobj__"_s));
  Vector<Value> arguments;
  arguments.push(vm, type);
  if (has_keywords) {
    arguments.append(vm, {given.positional, given.keywords});
  } else if (given.positional != nullptr) {
    arguments.append(vm, given.positional->items());
  }
  bool is_list = is<List>(self);
  bool is_dict = is<Dict>(self);
  Value state = TRY(state_of(vm, self, given.positional == nullptr && !is_list && !is_dict));
  Value items = is_list ? TRY(get_iterator(vm, self)) : kNone;
  Value pairs = is_dict ? TRY(get_iterator(vm, TRY(call_method(vm, self, "items"_s)))) : kNone;
  return Tuple::of(vm, {maker, Tuple::of(vm, arguments.view()), state, items, pairs});
}

Result<Value> reduce_through_copyreg(Vm& vm, Value self, int protocol) {
  return call(vm, TRY(from_copyreg(vm, "_reduce_ex"_s)), {self, Value::small(protocol)});
}

}  // namespace

Result<Value> object_getstate(Vm& vm, Value self) { return default_state(vm, self, false); }

Result<Value> object_reduce(Vm& vm, Value self) { return reduce_through_copyreg(vm, self, 0); }

Result<Value> object_reduce_ex(Vm& vm, Value self, int protocol) {
  if (Value own = TRY(find_attribute(vm, self, "__reduce__"_s))) {
    Value declared = TRY(get_attribute(vm, type_of(self), "__reduce__"_s));
    if (declared != object_type.lookup(vm, "__reduce__"_s)) return call(vm, own);
  }
  return protocol >= 2 ? reduce_through_new(vm, self) : reduce_through_copyreg(vm, self, protocol);
}

}  // namespace stockade::py
