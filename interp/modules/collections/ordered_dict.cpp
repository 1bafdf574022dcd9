// collections.OrderedDict. Its order is that of the Dict itself, whose entries can move to either
// end.
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict_iterator.h"
#include "interp/objects/containers/dict_methods.h"

namespace stockade::py {
namespace {

struct OrderedDict : Dict {
  static constexpr bool kExtendsKind = true;
  static Type klass;

  Dict* dict;
};

// Unlike a dict's, it also fails once an entry has moved, which changes `first` or `used`.
struct OrderedIterator : Object {
  static Type klass;

  DictIterator walk;
  DictEntry* entries;
  uint32_t first;
  uint32_t used;
  DictPart part;
  Direction direction;
};

OrderedIterator* make_iterator(Vm& vm, Dict& dict, DictPart part, Direction direction) {
  auto* iterator = make<OrderedIterator>(vm);
  iterator->walk.start(dict, direction);
  iterator->entries = dict.entries;
  iterator->first = dict.first;
  iterator->used = dict.used;
  iterator->part = part;
  iterator->direction = direction;
  return iterator;
}

Result<Value> iterator_next(Vm& vm, OrderedIterator& self) {
  DictIterator& walk = self.walk;
  if (walk.remaining == 0) walk.mapping = nullptr;
  const Dict* dict = walk.mapping;
  if (dict != nullptr && (dict->entries != self.entries || dict->first != self.first ||
                          dict->used != self.used || dict->count != walk.count)) {
    walk.mapping = nullptr;
    return raise(vm, exc::RuntimeError, "OrderedDict mutated during iteration");
  }
  const DictEntry* entry =
      TRY(self.direction == Direction::Forward ? walk.advance<Direction::Forward>(vm)
                                               : walk.advance<Direction::Backward>(vm));
  return entry != nullptr ? part_of(vm, *entry, self.part) : Value();
}

Result<Tuple*> iterator_reduce(Vm& vm, OrderedIterator& self) {
  auto* twin = make<OrderedIterator>(vm);
  *twin = self;
  return reduction(vm, TRY(builtin_named(vm, "iter"_s)), {TRY(to_list(vm, twin))});
}

constexpr Member kIteratorMembers[] = {method<iterator_reduce>("__reduce__")};

Type OrderedIterator::klass{{
    .name = "odict_iterator",
    .layout = layout_of<OrderedIterator>(),
    .members = kIteratorMembers,
    .next = next_of<OrderedIterator, iterator_next>,
}};

template <Direction kDirection>
OrderedIterator* view_iter(Vm& vm, DictView& self) {
  return make_iterator(vm, *self.mapping, self.part, kDirection);
}

constexpr Member kViewMembers[] = {
    method<view_iter<Direction::Forward>>("__iter__"),
    method<view_iter<Direction::Backward>>("__reversed__"),
};

Type keys_type{{.name = "odict_keys", .base = &DictView::keys_klass, .members = kViewMembers}};
Type values_type{
    {.name = "odict_values", .base = &DictView::values_klass, .members = kViewMembers}};
Type items_type{{.name = "odict_items", .base = &DictView::items_klass, .members = kViewMembers}};

template <Type& kType, DictPart kPart>
DictView* ordered_view(Vm& vm, OrderedDict& self) {
  return DictView::of(vm, kType, self, kPart);
}

template <Direction kDirection>
OrderedIterator* ordered_iter(Vm& vm, OrderedDict& self) {
  return make_iterator(vm, self, DictPart::Keys, kDirection);
}

// These go through set_item(), which a subclass may override.
Status add_pairs(Vm& vm, Value target, Value pairs) {
  Iteration each = TRY(iterate(vm, pairs));
  while (Value pair = TRY(each.next(vm))) {
    Iteration parts = TRY(iterate(vm, pair));
    Value key = TRY(parts.next(vm));
    if (!key) return raise(vm, exc::ValueError, "need more than 0 values to unpack");
    Value value = TRY(parts.next(vm));
    if (!value) return raise(vm, exc::ValueError, "need more than 1 value to unpack");
    if (TRY(parts.next(vm)))
      return raise(vm, exc::ValueError, "too many values to unpack (expected 2)");
    TRY(set_item(vm, target, key, value));
  }
  return {};
}

Status add_keys(Vm& vm, Value target, Value source, Value keys) {
  Iteration each = TRY(iterate(vm, keys));
  while (Value key = TRY(each.next(vm)))
    TRY(set_item(vm, target, key, TRY(get_item(vm, source, key))));
  return {};
}

Status add_from(Vm& vm, Value target, Value source) {
  if (Value keys = TRY(find_attribute(vm, source, "keys"_s)))
    return add_keys(vm, target, source, TRY(call(vm, keys)));
  Value items = TRY(find_attribute(vm, source, "items"_s));
  return add_pairs(vm, target, items ? TRY(call(vm, items)) : source);
}

Status ordered_update(Vm& vm, OrderedDict& self, Args args) {
  if (args.count > 1) {
    return raise(vm, exc::TypeError, "update() takes at most 1 positional argument ({} given)",
                 args.count);
  }
  if (args.count != 0) TRY(add_from(vm, self, args[0]));
  return args.keywords != nullptr ? add_from(vm, self, args.keyword_dict(vm)) : Status();
}

Status ordered_init(Vm& vm, OrderedDict& self, Args args) {
  if (args.count > 1)
    return raise(vm, exc::TypeError, "expected at most 1 arguments, got {}", args.count);
  return ordered_update(vm, self, args);
}

template <bool kReflected>
Result<Value> ordered_or(Vm& vm, OrderedDict& self, Value other) {
  if (!is<Dict>(other)) return kNotImplemented;
  Value both = TRY(call(vm, self.type(), {kReflected ? other : self}));
  TRY(add_from(vm, both, kReflected ? self : other));
  return both;
}

Result<Value> ordered_or_in_place(Vm& vm, OrderedDict& self, Value other) {
  TRY(add_from(vm, self, other));
  return self;
}

List* keys_of(Vm& vm, const Dict& dict) {
  auto* keys = make<List>(vm);
  for (size_t at = 0; const DictEntry* entry = dict.next(at); vm.poll())
    keys->append(vm, entry->key);
  return keys;
}

template <bool kEqual>
Result<Value> ordered_equality(Vm& vm, OrderedDict& self, Value other) {
  Dict* right = try_as<Dict>(other);
  if (right == nullptr) return kNotImplemented;
  bool same = TRY(dicts_equal(vm, self, *right));
  if (same && is<OrderedDict>(other)) same = TRY(equal(vm, keys_of(vm, self), keys_of(vm, *right)));
  return Value::boolean(same == kEqual);
}

Result<Str*> ordered_repr(Vm& vm, OrderedDict& self) {
  if (self.size() == 0) return message(vm, "{}()", self.type().name);
  ReprScope scope(vm, self);
  if (scope.is_cycle()) return "..."_s;
  List* items = TRY(to_list(vm, TRY(call_method(vm, self, "items"_s))));
  return message(vm, "{}({})", self.type().name, TRY(repr(vm, items)));
}

Result<Tuple*> ordered_reduce(Vm& vm, OrderedDict& self) {
  Value state = TRY(call_method(vm, self, "__getstate__"_s));
  Value items = TRY(get_iterator(vm, TRY(call_method(vm, self, "items"_s))));
  return Tuple::of(vm, {self.type(), empty_tuple, state, kNone, items});
}

Result<Value> ordered_copy(Vm& vm, OrderedDict& self) {
  if (is_exact<OrderedDict>(self)) {
    auto* copy = make<OrderedDict>(vm);
    copy->assign(vm, self);
    return copy;
  }
  Value copy = TRY(call(vm, self.type()));
  TRY(add_keys(vm, copy, self, keys_of(vm, self)));
  return copy;
}

Result<Value> ordered_set_default(Vm& vm, OrderedDict& self, Value key, Optional<Value> fallback) {
  if (is_exact<OrderedDict>(self)) return dict_set_default(vm, self, key, fallback);
  if (TRY(contains(vm, self, key))) return get_item(vm, self, key);
  TRY(set_item(vm, self, key, fallback.value_or(kNone)));
  return fallback.value_or(kNone);
}

Result<Tuple*> ordered_pop_item(Vm& vm, OrderedDict& self, Optional<bool> last) {
  if (self.size() == 0) return raise(vm, exc::KeyError, "dictionary is empty");
  if (last.value_or(true)) return dict_pop_item(vm, self);
  DictEntry& oldest = self.entries[self.first];
  Tuple* pair = make_pair(vm, oldest.key, oldest.value);
  self.erase(vm, oldest);
  return pair;
}

Status ordered_move_to_end(Vm& vm, OrderedDict& self, Value key, Optional<bool> last) {
  DictEntry* entry = TRY(self.find(vm, key, TRY(hash_key(vm, key))));
  if (entry == nullptr) return raise_key_error(vm, key);
  if (last.value_or(true)) {
    self.move_to_back(vm, *entry);
  } else {
    self.move_to_front(vm, *entry);
  }
  return {};
}

constexpr Member kMembers[] = {
    constructor<new_blank<OrderedDict>>(),
    kDictMember,
    method<ordered_init>("__init__"),
    method<ordered_repr>("__repr__"),
    method<ordered_equality<true>>("__eq__"),
    method<ordered_equality<false>>("__ne__"),
    method<ordered_iter<Direction::Forward>>("__iter__"),
    method<ordered_iter<Direction::Backward>>("__reversed__"),
    method<ordered_or<false>>("__or__"),
    method<ordered_or<true>>("__ror__"),
    method<ordered_or_in_place>("__ior__"),
    method<ordered_reduce>("__reduce__"),
    class_method<dict_from_keys>("fromkeys", "iterable, value"),
    method<ordered_set_default>("setdefault", "key, default"),
    method<dict_pop>("pop", "key, default"),
    method<ordered_pop_item>("popitem", "last"),
    method<ordered_view<keys_type, DictPart::Keys>>("keys"),
    method<ordered_view<values_type, DictPart::Values>>("values"),
    method<ordered_view<items_type, DictPart::Items>>("items"),
    method<ordered_update>("update"),
    method<ordered_copy>("copy"),
    method<ordered_move_to_end>("move_to_end", "key, last"),
};

Type OrderedDict::klass{{
    .name = "collections.OrderedDict",
    .layout = layout_of<OrderedDict>(),
    .base = &Dict::klass,
    .flags = kSubclassable | kMapping | kWeakReferable | kUnhashable,
    .members = kMembers,
    .doc = "A dict whose order can be changed, and counts in comparisons.",
}};

const NativeModule kModule{"_collections", {}, add_types<OrderedDict::klass>};

}  // namespace
}  // namespace stockade::py
