// The dict type. dict_table.cpp holds the table itself.
#include "interp/objects/containers/dict.h"

#include "interp/objects/attributes.h"
#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/dict_iterator.h"
#include "interp/objects/containers/dict_methods.h"
#include "interp/objects/containers/sequence.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {
namespace {

// Whether iterating over `value` walks a Dict's own entries.
bool is_plain_dict(Value value) {
  return is<Dict>(value) &&
         type_of(value).special(Special::Iter) == Dict::klass.special(Special::Iter);
}

Status merge_entries(Vm& vm, Dict& dict, Dict& other) {
  if (&dict == &other || other.size() == 0) return {};
  if (dict.size() == 0) {
    dict.assign(vm, other);
    return {};
  }
  dict.reserve(vm, other.size());
  uint32_t used = other.used;
  for (size_t at = 0; const DictEntry* entry = other.next(at);) {
    vm.poll();
    TRY(dict.set(vm, entry->key, entry->hash, entry->value));
    if (other.used != used) return raise(vm, exc::RuntimeError, "dict mutated during update");
  }
  return {};
}

[[gnu::flatten]] Status merge_pairs(Vm& vm, Dict& dict, Value pairs) {
  Iteration items = TRY(iterate(vm, pairs));
  for (size_t number = 0; Value item = TRY(items.next(vm)); ++number) {
    if (!is_exact<Tuple>(item) && !is_iterable(item)) {
      return raise(vm, exc::TypeError,
                   "cannot convert dictionary update sequence element #{} to a sequence", number);
    }
    Tuple* pair = is_exact<Tuple>(item) ? as<Tuple>(item) : TRY(to_tuple(vm, item));
    if (pair->size() != 2) {
      return raise(vm, exc::ValueError,
                   "dictionary update sequence element #{} has length {}; 2 is required", number,
                   pair->size());
    }
    TRY(dict.set(vm, pair->at(0), pair->at(1)));
  }
  return {};
}

Status update_from_arguments(Vm& vm, Dict& dict, const Args& args, const char* name) {
  TRY(check_count(vm, name, args.count, 0, 1));
  if (args.count != 0) TRY(dict_update(vm, dict, args[0]));
  dict.reserve(vm, args.keyword_count());
  for (size_t i = 0; i < args.keyword_count(); ++i) {
    vm.poll();
    TRY(dict.set(vm, args.keywords->at(i), args.keyword_values()[i]));
  }
  return {};
}

Status dict_update_method(Vm& vm, Dict& self, Args args) {
  return update_from_arguments(vm, self, args, "update");
}

template <bool kEqual>
Result<Value> dict_equality(Vm& vm, Dict& self, Value other) {
  if (!is<Dict>(other)) return kNotImplemented;
  return Value::boolean(TRY(dicts_equal(vm, self, *as<Dict>(other))) == kEqual);
}

size_t dict_length(Vm&, Dict& self) { return self.size(); }

Result<bool> dict_contains(Vm& vm, Dict& self, Value key) {
  return static_cast<bool>(TRY(self.get(vm, key)));
}

Status dict_set_item(Vm& vm, Dict& self, Value key, Value value) {
  return self.set(vm, key, value);
}

Status dict_delete_item(Vm& vm, Dict& self, Value key) {
  if (!TRY(self.remove(vm, key))) return raise_key_error(vm, key);
  return {};
}

Result<Value> dict_get(Vm& vm, Dict& self, Value key, Optional<Value> fallback) {
  return TRY(self.get(vm, key)).value_or(fallback.value_or(kNone));
}

void dict_clear(Vm& vm, Dict& self) { self.clear(vm); }

Result<Dict*> dict_copy(Vm& vm, Dict& self) {
  auto* copy = make<Dict>(vm);
  if (self.size() != 0) TRY(copy->merge(vm, self));
  return copy;
}

Result<Value> dict_or(Vm& vm, Dict& self, Value other) {
  if (!is<Dict>(other)) return kNotImplemented;
  Dict* both = TRY(dict_copy(vm, self));
  TRY(dict_update(vm, *both, other));
  return both;
}

Result<Value> dict_reflected_or(Vm& vm, Dict& self, Value other) {
  return is<Dict>(other) ? dict_or(vm, *as<Dict>(other), self) : kNotImplemented;
}

Result<Value> dict_or_in_place(Vm& vm, Dict& self, Value other) {
  TRY(dict_update(vm, self, other));
  return self;
}

template <Direction kDirection>
DictIterator* dict_iter(Vm& vm, Dict& self) {
  return DictIterator::of(vm, self, DictPart::Keys, kDirection);
}

template <Type& kType, DictPart kPart>
DictView* dict_view(Vm& vm, Dict& self) {
  return DictView::of(vm, kType, self, kPart);
}

size_t dict_sizeof(Vm&, Dict& self) {
  size_t slots = self.indices != nullptr ? size_t{self.index_mask} + 1 : 0;
  return size_with(self, self.capacity * sizeof(DictEntry) + slots * sizeof(uint32_t));
}

constexpr Member kMembers[] = {
    constructor<new_blank<Dict>>(),
    method<dict_init>("__init__"),
    method<dict_repr>("__repr__"),
    method<dict_equality<true>>("__eq__"),
    method<dict_equality<false>>("__ne__"),
    method<dict_iter<Direction::Forward>>("__iter__"),
    method<dict_iter<Direction::Backward>>("__reversed__"),
    method<dict_or>("__or__"),
    method<dict_reflected_or>("__ror__"),
    method<dict_or_in_place>("__ior__"),
    method<dict_length>("__len__"),
    method<dict_subscript>("__getitem__"),
    method<dict_set_item>("__setitem__"),
    method<dict_delete_item>("__delitem__"),
    method<dict_contains>("__contains__"),
    method<dict_sizeof>("__sizeof__"),
    method<dict_get>("get"),
    method<dict_set_default>("setdefault"),
    method<dict_pop>("pop"),
    method<dict_pop_item>("popitem"),
    method<dict_view<DictView::keys_klass, DictPart::Keys>>("keys"),
    method<dict_view<DictView::items_klass, DictPart::Items>>("items"),
    method<dict_view<DictView::values_klass, DictPart::Values>>("values"),
    method<dict_update_method>("update"),
    class_method<dict_from_keys>("fromkeys"),
    method<dict_clear>("clear"),
    method<dict_copy>("copy"),
};

}  // namespace

Type Dict::klass{{
    .name = "dict",
    .layout = layout_of<Dict>(),
    .flags = kSubclassable | kMapping | kMatchesSelf | kUnhashable | kGeneric,
    .members = kMembers,
    .doc = "A mapping that keeps its keys in the order in which they were added. It starts with\n"
           "the items of a mapping or an iterable of pairs, and then any keyword arguments.",
}};

Status Dict::merge(Vm& vm, Value mapping) {
  if (is_plain_dict(mapping)) return merge_entries(vm, *this, *as<Dict>(mapping));
  Value keys = TRY(call_method(vm, mapping, "keys"_s));
  if (!is_iterable(keys)) {
    return raise(vm, exc::TypeError, "{}.keys() returned a non-iterable (type {})",
                 type_of(mapping), type_of(keys));
  }
  Iteration each = TRY(iterate(vm, TRY(to_list(vm, keys))));
  while (Value key = TRY(each.next(vm))) TRY(set(vm, key, TRY(get_item(vm, mapping, key))));
  return {};
}

Status dict_update(Vm& vm, Dict& dict, Value source) {
  bool is_mapping = is_exact<Dict>(source) || TRY(find_attribute(vm, source, "keys"_s));
  return is_mapping ? dict.merge(vm, source) : merge_pairs(vm, dict, source);
}

Result<Value> dict_subscript(Vm& vm, Dict& dict, Value key) {
  if (Value value = TRY(dict.get(vm, key))) return value;
  if (!is_exact<Dict>(dict)) {
    if (Value value = TRY(call_special(vm, "__missing__"_s, {dict, key}))) return value;
  }
  return raise_key_error(vm, key);
}

Status dict_init(Vm& vm, Dict& self, Args args) {
  return update_from_arguments(vm, self, args, "dict");
}

Result<Str*> dict_repr(Vm& vm, Dict& self) {
  ReprScope scope(vm, self);
  if (scope.is_cycle()) return "{...}"_s;
  StrBuilder text(vm);
  text.add('{');
  for (size_t at = 0; const DictEntry* entry = self.next(at);) {
    vm.poll();
    Value value = entry->value;
    if (text.length() > 1) text.add_ascii(", ");
    TRY(add_repr(text, entry->key));
    text.add_ascii(": ");
    TRY(add_repr(text, value));
  }
  text.add('}');
  return text.finish();
}

Result<bool> dicts_equal(Vm& vm, Dict& left, Dict& right) {
  if (left.size() != right.size()) return false;
  for (size_t at = 0; const DictEntry* entry = left.next(at);) {
    vm.poll();
    Value value = entry->value;
    DictEntry* match = TRY(right.find(vm, entry->key, entry->hash));
    if (match == nullptr || !TRY(is_equal(vm, value, match->value))) return false;
  }
  return true;
}

Result<Value> dict_set_default(Vm& vm, Dict& self, Value key, Optional<Value> fallback) {
  int64_t hash = TRY(hash_key(vm, key));
  if (DictEntry* entry = TRY(self.find(vm, key, hash))) return entry->value;
  self.append(vm, key, hash, fallback.value_or(kNone));
  return fallback.value_or(kNone);
}

Result<Value> dict_pop(Vm& vm, Dict& self, Value key, Optional<Value> fallback) {
  Value removed = self.size() != 0 ? TRY(self.remove(vm, key)) : Value();
  if (!removed && !fallback.given) return raise_key_error(vm, key);
  return removed.value_or(fallback.value);
}

Result<Tuple*> dict_pop_item(Vm& vm, Dict& self) {
  if (self.size() == 0) return raise(vm, exc::KeyError, "popitem(): dictionary is empty");
  Tuple* pair = Tuple::blank(vm, 2);
  DictEntry entry = self.erase_newest(vm);
  pair->at(0) = entry.key;
  pair->at(1) = entry.value;
  return pair;
}

[[gnu::flatten]] Result<Value> dict_from_keys(Vm& vm, Type& cls, Value keys,
                                              Optional<Value> value) {
  Value result = TRY(call(vm, cls));
  Value shared = value.value_or(kNone);
  Dict* dict = try_exact<Dict>(result);
  if (dict != nullptr && is_exact<Dict>(keys)) {
    for (size_t at = 0; const DictEntry* entry = as<Dict>(keys)->next(at); vm.poll())
      TRY(dict->set(vm, entry->key, entry->hash, shared));
  } else if (dict != nullptr && is<Set>(keys) && !type_of(keys).has(kHeapType)) {
    size_t at = 0;
    for (SetEntry entry; (entry = as<Set>(keys)->next_entry(at)).key; vm.poll())
      TRY(dict->set(vm, entry.key, entry.hash, shared));
  } else {
    Iteration each = TRY(iterate(vm, keys));
    while (Value key = TRY(each.next(vm)))
      TRY(dict != nullptr ? dict->set(vm, key, shared) : set_item(vm, result, key, shared));
  }
  return result;
}

}  // namespace stockade::py
