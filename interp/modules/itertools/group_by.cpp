// itertools.groupby
#include "interp/modules/itertools/support.h"
#include "interp/objects/containers/comparison.h"

namespace stockade::py {
namespace {

struct Group;

struct GroupBy : Object {
  static Type klass;

  Value iterator;
  Value function;
  Value item;  // read ahead, with its key; both are empty once a group has given it
  Value key;
  Value group_key;  // empty before the first group
  Group* group;     // the only one that may still give items
};

struct Group : Object {
  static Type klass;

  GroupBy* parent;
  Value key;
};

// False at the end.
Result<bool> read_ahead(Vm& vm, GroupBy& self) {
  Value item = TRY(next(vm, self.iterator));
  Value key =
      !item || self.function.is_none() ? item : TRY(call_in_next(vm, self.function, {item}));
  if (!key) return false;
  self.item = item;
  self.key = key;
  return true;
}

Group* group_new(Vm& vm, Type&, GroupBy& parent, Value key) {
  auto* self = make<Group>(vm);
  self->parent = &parent;
  self->key = key;
  return parent.group = self;
}

Result<Value> group_next(Vm& vm, Group& self) {
  GroupBy& parent = *self.parent;
  if (parent.group != &self || (!parent.item && !TRY(read_ahead(vm, parent)))) return Value();
  if (!TRY(is_equal(vm, self.key, parent.key))) return Value();
  parent.key = {};
  return std::exchange(parent.item, Value());
}

Result<Tuple*> group_reduce(Vm& vm, Group& self) {
  if (self.parent->group == &self) return reduction(vm, self.type(), {self.parent, self.key});
  return reduction(vm, TRY(builtin_named(vm, "iter"_s)), {empty_tuple});
}

constexpr Member kGroupMembers[] = {constructor<group_new>(), method<group_reduce>("__reduce__")};

Type Group::klass = iterator_type<Group, group_next>("itertools._grouper", kGroupMembers,
                                                     "The items of one group.", 0);

Result<GroupBy*> group_by_new(Vm& vm, Type& cls, Value iterable, Optional<Value> key) {
  Value iterator = TRY(get_iterator(vm, iterable));
  auto* self = make<GroupBy>(vm, cls);
  self->iterator = iterator;
  self->function = key.value_or(kNone);
  return self;
}

Result<Value> group_by_next(Vm& vm, GroupBy& self) {
  self.group = nullptr;
  Value key = self.key;
  while (!key || (self.group_key && TRY(is_equal(vm, self.group_key, key)))) {
    if (!TRY(read_ahead(vm, self))) return Value();
    key = self.key;
  }
  self.group_key = key;
  return make_pair(vm, key, group_new(vm, Group::klass, self, key));
}

Tuple* group_by_reduce(Vm& vm, GroupBy& self) {
  Tuple* state =
      self.item && self.group_key ? Tuple::of(vm, {self.key, self.item, self.group_key}) : nullptr;
  return reduction(vm, self.type(), {self.iterator, self.function}, state);
}

Status group_by_set_state(Vm& vm, GroupBy& self, Value state) {
  Values parts = TRY(unpack_state(vm, state, 3, 3));
  self.key = parts[0];
  self.item = parts[1];
  self.group_key = parts[2];
  return {};
}

constexpr Member kMembers[] = {
    constructor<group_by_new>("iterable, key"),
    method<group_by_reduce>("__reduce__"),
    method<group_by_set_state>("__setstate__"),
};

Type GroupBy::klass = iterator_type<GroupBy, group_by_next>(
    "itertools.groupby", kMembers, "A (key, iterator) pair for each run of items with equal keys.");

const NativeModule kModule{"itertools", {}, add_types<GroupBy::klass, Group::klass>};

}  // namespace
}  // namespace stockade::py
