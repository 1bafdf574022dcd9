#include "interp/objects/containers/plain_items.h"

#include "interp/objects/containers/dict_iterator.h"
#include "interp/objects/containers/range.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/containers/support.h"
#include "interp/objects/text/chars.h"

namespace stockade::py {
namespace {

// Appends the `expected` values of item_at(0 .. places) that are not empty.
template <class ItemAt>
bool append_each(Vm& vm, List& list, size_t expected, size_t places, ItemAt item_at) {
  if (expected == 0) return true;
  list.items.reserve(vm, saturating_add(list.size(), expected));
  Span<Value> block(list.items.data(), list.items.capacity());
  size_t full = list.size() + expected;
  in_windows(vm, places, [&](size_t begin, size_t end) {
    size_t size = list.size();
    for (size_t at = begin; at < end && size < full; ++at) {
      Value item = item_at(at);
      block.data()[size] = item;
      size += item ? 1 : 0;
    }
    list.items.adopt(block, size);
  });
  return true;
}

bool append_part(Vm& vm, List& list, const Dict& dict, DictPart part) {
  if (part == DictPart::Items) {
    list.items.reserve(vm, list.size() + dict.size());
    for (size_t at = 0; const DictEntry* entry = dict.next(at); vm.poll())
      list.append(vm, make_pair(vm, entry->key, entry->value));
    return true;
  }
  Value DictEntry::* field = part == DictPart::Keys ? &DictEntry::key : &DictEntry::value;
  return append_each(
      vm, list, dict.size(), dict.used - dict.first,
      [field, entries = dict.entries + dict.first](size_t at) { return entries[at].*field; });
}

bool append_range(Vm& vm, List& list, const Range& range) {
  if (!range.start.is_small() || !range.stop.is_small() || !range.step.is_small() ||
      !range.length.is_small())
    return false;
  auto count = static_cast<size_t>(range.length.as_small());
  return append_each(vm, list, count, count,
                     [start = range.start.as_small(), step = range.step.as_small()](size_t at) {
                       return Value::small(start + static_cast<int64_t>(at) * step);
                     });
}

bool is_plain_view(Value value) {
  const Type* type = &type_of(value);
  return (type == &DictView::keys_klass || type == &DictView::values_klass ||
          type == &DictView::items_klass) &&
         is<DictView>(value);
}

}  // namespace

bool append_plain_items(Vm& vm, List& list, Value iterable) {
  if (const Range* range = try_as<Range>(iterable)) return append_range(vm, list, *range);
  if (const Dict* dict = try_exact<Dict>(iterable))
    return append_part(vm, list, *dict, DictPart::Keys);
  if (is_plain_view(iterable)) {
    const DictView& view = *as<DictView>(iterable);
    return append_part(vm, list, *view.mapping, view.part);
  }
  if (const Set* set = try_as<Set>(iterable); set != nullptr && !set->type().has(kHeapType)) {
    return append_each(vm, list, set->size(), set->mask + 1,
                       [table = set->table](size_t at) { return table[at].key; });
  }
  if (const Str* text = try_exact<Str>(iterable); text != nullptr && text->shift() == 0) {
    return append_each(
        vm, list, text->length(), text->length(),
        [bytes = bytes_in(text->raw())](size_t at) { return Value(latin1_strs[bytes[at]]); });
  }
  if (Bytes* source = try_exact<Bytes>(iterable)) {
    return append_each(vm, list, source->size(), source->size(),
                       [bytes = source->bytes()](size_t at) { return Value::small(bytes[at]); });
  }
  return false;
}

}  // namespace stockade::py
