// The set and frozenset types. set_table.cpp holds the table itself.
#include "interp/objects/containers/set.h"

#include "interp/objects/containers/sequence.h"
#include "interp/objects/containers/set_algebra.h"

namespace stockade::py {
namespace {

// Receivers that must be one or the other.
struct MutableSet : Set {
  static constexpr bool kExtendsKind = true;
};
struct FrozenSet : Set {
  static constexpr bool kExtendsKind = true;
  static constexpr Type& klass = Set::frozen_klass;
};

// Its `count` is the size that the set must keep.
struct SetIterator : Object {
  static Type klass;

  Set* set;  // null once it is exhausted
  size_t position;
  size_t remaining;
};

Result<Value> iterator_next(Vm& vm, SetIterator& self) {
  if (self.set == nullptr) return Value();
  if (self.set->count != self.count) {
    self.count = UINT32_MAX;  // no set's size, so the error repeats
    return raise(vm, exc::RuntimeError, "Set changed size during iteration");
  }
  Value key = self.set->next(self.position);
  if (!key) self.set = nullptr;
  if (self.remaining != 0) --self.remaining;
  return key;
}

size_t iterator_length_hint(Vm&, SetIterator& self) {
  return self.set != nullptr && self.set->count == self.count ? self.remaining : 0;
}

Result<Tuple*> iterator_reduce(Vm& vm, SetIterator& self) {
  auto* twin = make<SetIterator>(vm);
  *twin = self;
  return reduction(vm, TRY(builtin_named(vm, "iter"_s)), {TRY(to_list(vm, twin))});
}

constexpr Member kIteratorMembers[] = {
    method<iterator_length_hint>("__length_hint__"),
    method<iterator_reduce>("__reduce__"),
};

Type SetIterator::klass{{
    .name = "set_iterator",
    .layout = layout_of<SetIterator>(),
    .members = kIteratorMembers,
    .next = next_of<SetIterator, iterator_next>,
}};

SetIterator* set_iter(Vm& vm, Set& self) {
  auto* iterator = make<SetIterator>(vm);
  iterator->set = &self;
  iterator->remaining = iterator->count = self.count;
  return iterator;
}

Result<Str*> set_repr(Vm& vm, Set& self) {
  ReprScope scope(vm, self);
  if (scope.is_cycle()) return message(vm, "{}(...)", self.type());
  if (self.size() == 0) return message(vm, "{}()", self.type());
  StrBuilder text(vm);
  text.add('{');
  TRY(add_reprs(vm, text, *TRY(to_list(vm, self))));
  text.add('}');
  return is_exact<Set>(self) ? text.finish() : message(vm, "{}({})", self.type(), text.finish());
}

// A set may be looked for, though not stored: it stands for the frozenset of its keys.
Result<SetEntry> sought(Vm& vm, Value key) {
  Result<int64_t> hash = hash_key(vm, key);
  if (!hash.failed()) return SetEntry{key, hash.take()};
  if (!is<MutableSet>(key) || catch_raised(vm, exc::TypeError) == nullptr) return Raised{};
  auto* frozen = make<FrozenSet>(vm);
  TRY(frozen->update(vm, key));
  return SetEntry{frozen, TRY(hash_key(vm, frozen))};
}

Result<bool> set_contains(Vm& vm, Set& self, Value key) {
  return self.contains(vm, TRY(sought(vm, key)));
}

template <CompareOp kOp>
Result<Value> set_compare(Vm& vm, Set& self, Value other) {
  if (!is<Set>(other)) return kNotImplemented;
  constexpr CompareOp kTest = kOp == CompareOp::Ne ? CompareOp::Eq : kOp;
  constexpr bool kLarger = kOp == CompareOp::Gt || kOp == CompareOp::Ge;
  bool answer = holds(kTest, self.size(), as<Set>(other)->size()) &&
                TRY((kLarger ? is_superset : is_subset)(vm, self, other));
  return Value::boolean(answer != (kOp == CompareOp::Ne));
}

template <SetOperation kOperation>
Result<Value> set_operator(Vm& vm, Set& self, Value other) {
  if (!is<Set>(other)) return kNotImplemented;
  return kOperation(vm, self, other);
}

template <SetOperation kOperation>
Result<Value> set_reflected(Vm& vm, Set& self, Value other) {
  if (!is<Set>(other)) return kNotImplemented;
  return kOperation(vm, *as<Set>(other), self);
}

template <SetUpdate kUpdate>
Status update_with_each(Vm& vm, Set& set, Values others) {
  for (Value other : others) {
    vm.poll();
    TRY(kUpdate(vm, set, other));
  }
  return {};
}

template <SetOperation kOperation, SetUpdate kUpdate>
Result<Set*> set_with_each(Vm& vm, Set& self, Values others) {
  if (others.empty()) return copy_of(vm, self);
  Set* result = TRY(kOperation(vm, self, others[0]));
  TRY(update_with_each<kUpdate>(vm, *result, others.from(1)));
  return result;
}

Result<Set*> set_copy(Vm& vm, Set& self) {
  return is_exact<FrozenSet>(self) ? &self : copy_of(vm, self);
}

Result<Tuple*> set_reduce(Vm& vm, Set& self) {
  List* keys = TRY(to_list(vm, self));
  return reduction(vm, self.type(), {keys}, TRY(call_method(vm, self, "__getstate__"_s)));
}

size_t set_sizeof(Vm&, Set& self) {
  return size_with(self, self.table != nullptr ? (self.mask + 1) * sizeof(SetEntry) : 0);
}

constexpr Member kSharedMembers[] = {
    method<set_repr>("__repr__"),
    STOCKADE_COMPARISONS(set_compare),
    method<set_iter>("__iter__"),
    method<sequence_length<Set>>("__len__"),
    method<set_contains>("__contains__"),
    method<set_operator<union_of>>("__or__"),
    method<set_reflected<union_of>>("__ror__"),
    method<set_operator<intersection>>("__and__"),
    method<set_reflected<intersection>>("__rand__"),
    method<set_operator<difference>>("__sub__"),
    method<set_reflected<difference>>("__rsub__"),
    method<set_operator<symmetric_difference>>("__xor__"),
    method<set_reflected<symmetric_difference>>("__rxor__"),
    method<set_reduce>("__reduce__"),
    method<set_sizeof>("__sizeof__"),
    method<set_copy>("copy"),
    method<set_with_each<union_of, add_all>>("union"),
    method<set_with_each<intersection, keep_common>>("intersection"),
    method<set_with_each<difference, discard_all>>("difference"),
    method<symmetric_difference>("symmetric_difference"),
    method<is_subset>("issubset"),
    method<is_superset>("issuperset"),
    method<is_disjoint>("isdisjoint"),
};

Status set_init(Vm& vm, MutableSet& self, Args args) {
  if (args.keywords != nullptr)
    return raise(vm, exc::TypeError, "set() takes no keyword arguments");
  TRY(check_count(vm, self.type(), args.count, 0, 1));
  self.clear();
  return args.count == 0 ? Status() : self.update(vm, args[0]);
}

Status set_add(Vm& vm, MutableSet& self, Value key) { return self.add(vm, key); }
void set_clear(Vm&, MutableSet& self) { self.clear(); }

Status set_discard(Vm& vm, MutableSet& self, Value key) {
  TRY(self.discard(vm, TRY(sought(vm, key))));
  return {};
}

Status set_remove(Vm& vm, MutableSet& self, Value key) {
  if (!TRY(self.discard(vm, TRY(sought(vm, key))))) return raise_key_error(vm, key);
  return {};
}

Result<Value> set_pop(Vm& vm, MutableSet& self) {
  if (Value key = self.pop()) return key;
  return raise(vm, exc::KeyError, "pop from an empty set");
}

template <SetUpdate kUpdate>
Result<Value> set_in_place(Vm& vm, MutableSet& self, Value other) {
  if (!is<Set>(other)) return kNotImplemented;
  TRY(kUpdate(vm, self, other));
  return self;
}

template <SetUpdate kUpdate>
Status set_update(Vm& vm, MutableSet& self, Values others) {
  return update_with_each<kUpdate>(vm, self, others);
}

Status set_toggle(Vm& vm, MutableSet& self, Value other) { return toggle_all(vm, self, other); }

constexpr Member kSetMembers[] = {
    constructor<new_blank<Set>>(),
    method<set_init>("__init__"),
    method<set_in_place<add_all>>("__ior__"),
    method<set_in_place<keep_common>>("__iand__"),
    method<set_in_place<discard_all>>("__isub__"),
    method<set_in_place<toggle_all>>("__ixor__"),
    method<set_add>("add"),
    method<set_clear>("clear"),
    method<set_discard>("discard"),
    method<set_remove>("remove"),
    method<set_pop>("pop"),
    method<set_update<add_all>>("update"),
    method<set_update<keep_common>>("intersection_update"),
    method<set_update<discard_all>>("difference_update"),
    method<set_toggle>("symmetric_difference_update"),
};

Result<Value> frozenset_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, Set::frozen_klass, cls, args, 0, 1));
  if (&cls == &Set::frozen_klass && args.count != 0 && is_exact<FrozenSet>(args[0])) return args[0];
  auto* set = make<Set>(vm, cls);
  if (args.count != 0) TRY(set->update(vm, args[0]));
  return set;
}

// The constants are CPython's, so that sets of frozensets keep its order.
int64_t frozenset_hash(Vm& vm, FrozenSet& self) {
  if (self.cached_hash != 0) return self.cached_hash;
  uint64_t bits = (self.size() + 1) * 1927868237;
  size_t at = 0;
  for (SetEntry entry; (entry = self.next_entry(at)).key; vm.poll()) {
    auto item = static_cast<uint64_t>(entry.hash);
    bits ^= (item ^ 89869747 ^ (item << 16)) * 3644798167;
  }
  bits ^= (bits >> 11) ^ (bits >> 25);
  auto hash = static_cast<int64_t>(bits * 69069 + 907133923);
  if (hash == -1) hash = 590923713;
  if (!self.is_shared()) self.cached_hash = hash;
  return hash;
}

constexpr Member kFrozenMembers[] = {
    constructor<frozenset_new>(),
    method<frozenset_hash>("__hash__"),
};

constexpr uint32_t kSetFlags = kSubclassable | kMatchesSelf | kWeakReferable | kGeneric;

}  // namespace

Type Set::klass{{
    .name = "set",
    .layout = layout_of<Set>(),
    .flags = kSetFlags | kUnhashable,
    .members = kSetMembers,
    .more_members = kSharedMembers,
    .doc = "A mutable collection of distinct hashable objects, in no promised order.",
}};

Type Set::frozen_klass{{
    .name = "frozenset",
    .layout = layout_of<Set>(),
    .flags = kSetFlags,
    .members = kFrozenMembers,
    .more_members = kSharedMembers,
    .doc = "An immutable collection of distinct hashable objects, in no promised order.",
}};

}  // namespace stockade::py
