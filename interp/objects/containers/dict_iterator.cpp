#include "interp/objects/containers/dict_iterator.h"

#include "interp/objects/containers/support.h"

namespace stockade::py {

template <>
bool has_layout<DictIterator>(Value value) {
  for (Span<Type> row : {Span(DictIterator::klasses[0]), Span(DictIterator::klasses[1])}) {
    for (const Type& type : row) {
      if (&real_type_of(value) == &type) return true;
    }
  }
  return false;
}

namespace {

template <Direction kDirection, DictPart kPart>
Result<Value> iterator_next(Vm& vm, DictIterator& self) {
  const DictEntry* entry = TRY(self.advance<kDirection>(vm));
  return entry != nullptr ? part_of(vm, *entry, kPart) : Value();
}

size_t iterator_length_hint(Vm&, DictIterator& self) {
  return self.mapping != nullptr && self.mapping->count == self.count ? self.remaining : 0;
}

Result<Tuple*> iterator_reduce(Vm& vm, DictIterator& self) {
  auto* twin = make<DictIterator>(vm, self.type());
  *twin = self;
  return reduction(vm, TRY(builtin_named(vm, "iter"_s)), {TRY(to_list(vm, twin))});
}

constexpr Member kMembers[] = {
    method<iterator_length_hint>("__length_hint__"),
    method<iterator_reduce>("__reduce__"),
};

template <Direction kDirection, DictPart kPart>
Type iterator_type(const char* name) {
  return Type({
      .name = name,
      .layout = layout_of<DictIterator>(),
      .members = kMembers,
      .next = next_of<DictIterator, iterator_next<kDirection, kPart>>,
  });
}

}  // namespace

Type DictIterator::klasses[2][3] = {
    {
        iterator_type<Direction::Forward, DictPart::Keys>("dict_keyiterator"),
        iterator_type<Direction::Forward, DictPart::Values>("dict_valueiterator"),
        iterator_type<Direction::Forward, DictPart::Items>("dict_itemiterator"),
    },
    {
        iterator_type<Direction::Backward, DictPart::Keys>("dict_reversekeyiterator"),
        iterator_type<Direction::Backward, DictPart::Values>("dict_reversevalueiterator"),
        iterator_type<Direction::Backward, DictPart::Items>("dict_reverseitemiterator"),
    },
};

DictIterator* DictIterator::of(Vm& vm, Dict& dict, DictPart part, Direction direction) {
  auto* iterator =
      make<DictIterator>(vm, klasses[static_cast<int>(direction)][static_cast<int>(part)]);
  iterator->start(dict, direction);
  return iterator;
}

void DictIterator::start(Dict& dict, Direction direction) {
  mapping = &dict;
  remaining = count = dict.count;
  position = direction == Direction::Forward ? dict.first : dict.used;
}

const DictEntry* DictIterator::previous() {
  if (position > mapping->used) position = mapping->used;
  while (position > mapping->first) {
    const DictEntry* entry = &mapping->entries[--position];
    if (entry->key) return entry;
  }
  return nullptr;
}

Raised DictIterator::raise_changed(Vm& vm) {
  if (mapping->count == count) {
    mapping = nullptr;
    return raise(vm, exc::RuntimeError, "dictionary keys changed during iteration");
  }
  count = UINT32_MAX;  // no dict's size, so the error repeats
  return raise(vm, exc::RuntimeError, "dictionary changed size during iteration");
}

Value part_of(Vm& vm, const DictEntry& entry, DictPart part) {
  if (part == DictPart::Items) return make_pair(vm, entry.key, entry.value);
  return part == DictPart::Keys ? entry.key : entry.value;
}

}  // namespace stockade::py
