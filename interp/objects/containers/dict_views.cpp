// dict.keys(), dict.values() and dict.items(). The first and last behave as sets.
#include "interp/objects/classes/mapping_proxy.h"
#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict_iterator.h"
#include "interp/objects/containers/set_algebra.h"
#include "interp/objects/containers/support.h"

namespace stockade::py {

template <>
bool has_layout<DictView>(Value value) {
  const Type* layout = real_type_of(value).layout;
  return layout == &DictView::keys_klass || layout == &DictView::values_klass ||
         layout == &DictView::items_klass;
}

namespace {

bool is_set_view(Value value) {
  return is<DictView>(value) && as<DictView>(value)->part != DictPart::Values;
}

size_t view_length(Vm&, DictView& self) { return self.mapping->size(); }

template <Direction kDirection>
DictIterator* view_iter(Vm& vm, DictView& self) {
  return DictIterator::of(vm, *self.mapping, self.part, kDirection);
}

Result<Str*> view_repr(Vm& vm, DictView& self) {
  ReprScope scope(vm, self);
  if (scope.is_cycle()) return "..."_s;
  return message(vm, "{}({})", self.type(), TRY(repr(vm, TRY(to_list(vm, self)))));
}

MappingProxy* view_mapping(Vm& vm, DictView& self) { return MappingProxy::of(vm, self.mapping); }

Result<bool> view_contains(Vm& vm, DictView& self, Value wanted) {
  if (self.part == DictPart::Keys) return static_cast<bool>(TRY(self.mapping->get(vm, wanted)));
  Tuple* pair = try_as<Tuple>(wanted);
  if (pair == nullptr || pair->size() != 2) return false;
  Value value = TRY(self.mapping->get(vm, pair->at(0)));
  return value ? is_equal(vm, value, pair->at(1)) : false;
}

// Whether `item in container` is `answer` for every item.
Result<bool> all_contained(Vm& vm, Value items, Value container, bool answer) {
  Iteration each = TRY(iterate(vm, items));
  while (Value item = TRY(each.next(vm))) {
    if (TRY(contains(vm, container, item)) != answer) return false;
  }
  return true;
}

template <CompareOp kOp>
Result<Value> view_compare(Vm& vm, DictView& self, Value other) {
  if (!is<Set>(other) && !is_set_view(other)) return kNotImplemented;
  constexpr CompareOp kTest = kOp == CompareOp::Ne ? CompareOp::Eq : kOp;
  constexpr bool kLarger = kOp == CompareOp::Gt || kOp == CompareOp::Ge;
  size_t size = self.mapping->size();
  bool answer = holds(kTest, size, TRY(length(vm, other))) &&
                TRY(all_contained(vm, kLarger ? other : self, kLarger ? self : other, true));
  return Value::boolean(answer != (kOp == CompareOp::Ne));
}

Result<bool> view_is_disjoint(Vm& vm, DictView& self, Value other) {
  if (other == self) return self.mapping->size() == 0;
  if ((is<Set>(other) || is_set_view(other)) && TRY(length(vm, other)) > self.mapping->size())
    return all_contained(vm, self, other, false);
  return all_contained(vm, other, self, false);
}

Result<Set*> to_set(Vm& vm, Value items) {
  auto* set = make<Set>(vm);
  bool plain_keys =
      &type_of(items) == &DictView::keys_klass && is_exact<Dict>(as<DictView>(items)->mapping);
  TRY(set->update(vm, plain_keys ? as<DictView>(items)->mapping : items));
  return set;
}

Result<Value> view_and(Vm& vm, DictView& self, Value other) {
  DictView* view = &self;
  if (is_exact<Set>(other) && view->mapping->size() <= as<Set>(other)->size())
    return intersection(vm, *as<Set>(other), self);
  if (is_set_view(other) && as<DictView>(other)->mapping->size() > view->mapping->size()) {
    view = as<DictView>(other);
    other = self;
  }
  auto* common = make<Set>(vm);
  Iteration each = TRY(iterate(vm, other));
  while (Value item = TRY(each.next(vm))) {
    if (TRY(view_contains(vm, *view, item))) TRY(common->add(vm, item));
  }
  return common;
}

// The items that the two share are never hashed, so their values need not be hashable.
Result<Value> items_xor(Vm& vm, Dict& left, Dict& right) {
  Dict* unmatched = left.copy(vm);
  auto* result = make<Set>(vm);
  for (size_t at = 0; const DictEntry* next = right.next(at); vm.poll()) {
    DictEntry entry = *next;
    DictEntry* match = TRY(unmatched->find(vm, entry.key, entry.hash));
    if (match != nullptr && TRY(is_equal(vm, match->value, entry.value))) {
      TRY(unmatched->remove(vm, entry.key));
    } else {
      TRY(result->add(vm, make_pair(vm, entry.key, entry.value)));
    }
  }
  TRY(result->update(vm, DictIterator::of(vm, *unmatched, DictPart::Items, Direction::Forward)));
  return result;
}

template <SetUpdate kUpdate, bool kReflected>
Result<Value> view_operator(Vm& vm, DictView& self, Value other) {
  if (kUpdate == toggle_all && self.part == DictPart::Items && is<DictView>(other) &&
      as<DictView>(other)->part == DictPart::Items)
    return items_xor(vm, *self.mapping, *as<DictView>(other)->mapping);
  Set* result = TRY(to_set(vm, kReflected ? other : self));
  TRY(kUpdate(vm, *result, kReflected ? self : other));
  return result;
}

constexpr Member kMembers[] = {
    method<view_repr>("__repr__"),
    method<view_length>("__len__"),
    method<view_iter<Direction::Forward>>("__iter__"),
    method<view_iter<Direction::Backward>>("__reversed__"),
    property<view_mapping>("mapping"),
};

constexpr Member kSetMembers[] = {
    method<view_contains>("__contains__"),
    STOCKADE_COMPARISONS(view_compare),
    method<view_and>("__and__"),
    method<view_and>("__rand__"),
    method<view_operator<add_all, false>>("__or__"),
    method<view_operator<add_all, true>>("__ror__"),
    method<view_operator<discard_all, false>>("__sub__"),
    method<view_operator<discard_all, true>>("__rsub__"),
    method<view_operator<toggle_all, false>>("__xor__"),
    method<view_operator<toggle_all, true>>("__rxor__"),
    method<view_is_disjoint>("isdisjoint"),
};

Type set_view_type(const char* name) {
  return Type({
      .name = name,
      .layout = layout_of<DictView>(),
      .flags = kUnhashable,
      .members = kMembers,
      .more_members = kSetMembers,
  });
}

}  // namespace

Type DictView::keys_klass = set_view_type("dict_keys");
Type DictView::items_klass = set_view_type("dict_items");
Type DictView::values_klass{{
    .name = "dict_values",
    .layout = layout_of<DictView>(),
    .members = kMembers,
}};

DictView* DictView::of(Vm& vm, Type& type, Dict& mapping, DictPart part) {
  auto* view = make<DictView>(vm, type);
  view->mapping = &mapping;
  view->part = part;
  return view;
}

}  // namespace stockade::py
