// The list type. An edit polls before it moves items and not while it does, so that a limit never
// leaves a list half changed.
#include "interp/objects/containers/list.h"

#include "interp/objects/containers/plain_items.h"
#include "interp/objects/containers/sequence.h"
#include "interp/objects/containers/sequence_iterators.h"

namespace stockade::py {
namespace {

// Empty Values, for the caller to fill before a program sees them.
[[gnu::always_inline]] inline Vector<Value> blank_items(Vm& vm, size_t size) {
  Vector<Value> items;
  size_t even = saturating_add(size, size % 2);  // the cell has room for that many anyway
  if (size != 0) items.adopt(allocate_array<Value>(vm, even), size);
  return items;
}

[[gnu::always_inline]] inline Vector<Value> copied_items(Vm& vm, Values source) {
  Vector<Value> items = blank_items(vm, source.size());
  copy_items(vm, items.view(), source);
  return items;
}

[[gnu::always_inline]] inline List* blank_list(Vm& vm, size_t size) {
  auto* list = make<List>(vm);
  list->items = blank_items(vm, size);
  return list;
}

void move_items(Value* to, const Value* from, size_t count) {
  if (count != 0) __builtin_memmove(to, from, count * sizeof(Value));
}

// Leaves a block of `capacity` items that has become mostly empty, if there is room to do so.
void shrink(Vm& vm, List& list, size_t capacity) {
  constexpr size_t kLeastWorthShrinking = 64;
  size_t size = list.size();
  if (capacity < kLeastWorthShrinking || size >= capacity / 4) return;
  try {
    Span<Value> block = allocate_array<Value>(vm, size * 2 + 2);
    move_items(block.data(), list.items.data(), size);
    list.items.adopt(block, size);
  } catch (const OutOfMemory&) {
    return;  // the old block serves as well
  }
}

// Closes the gap from the shorter side, so that a list is a quick queue.
void remove_range(Vm& vm, List& list, size_t start, size_t count) {
  Vector<Value>& items = list.items;
  size_t after = items.view().from(start).from(count).size();
  size_t capacity = items.capacity();
  if (start < after) {
    move_items(items.data() + count, items.data(), start);
    for (Value& vacated : items.view().first(count)) vacated = {};
    items.adopt({items.data() + count, capacity - count}, start + after);
  } else {
    move_items(items.data() + start, items.data() + start + count, after);
    items.truncate(start + after);
  }
  shrink(vm, list, capacity);
}

// Opens a gap, which the caller fills at once.
Span<Value> insert_range(Vm& vm, List& list, size_t start, size_t count) {
  size_t after = list.items.view().from(start).size();
  vm.poll();
  list.items.resize(vm, list.size() + count);
  move_items(list.items.data() + start + count, list.items.data() + start, after);
  return list.items.view().window(start, count);
}

void list_clear(Vm&, List& self) {
  if (self.items.capacity() != 0) self.items.reset();
}

Status list_init(Vm& vm, List& self, Args args) {
  if (args.keywords != nullptr &&
      self.type().special(Special::New) == List::klass.special(Special::New))
    return raise(vm, exc::TypeError, "list() takes no keyword arguments");
  TRY(check_count(vm, "list", args.count, 0, 1));
  list_clear(vm, self);
  return args.count == 0 ? Status() : self.extend(vm, args[0]);
}

Result<Str*> list_repr(Vm& vm, List& self) {
  ReprScope scope(vm, self);
  if (scope.is_cycle()) return "[...]"_s;
  StrBuilder text(vm);
  text.add('[');
  TRY(add_reprs(vm, text, self));
  text.add(']');
  return text.finish();
}

template <CompareOp kOp>
Result<Value> list_comparison(Vm& vm, List& self, Value other) {
  if (!is<List>(other)) return kNotImplemented;
  return list_compare(vm, kOp, self, *as<List>(other));
}

Result<Value> list_get_item(Vm& vm, List& self, Value key) {
  if (Slice* slice = try_as<Slice>(key)) return list_slice(vm, self, TRY(slice->bounds(vm)));
  size_t at = TRY(position_of(vm, self, key));
  if (at >= self.size()) return raise(vm, exc::IndexError, "list index out of range");
  return self.items[at];
}

Result<size_t> assigned_position(Vm& vm, List& list, Value key) {
  size_t at = TRY(position_of(vm, list, key));
  if (at >= list.size()) return raise(vm, exc::IndexError, "list assignment index out of range");
  return at;
}

// The items of `source`, which stay as they are while `list` is edited.
Result<Values> replacement_items(Vm& vm, List& list, Value source, const char* complaint) {
  if (source == list) return Values(Tuple::of(vm, list.items.view())->items());
  if (List* other = try_exact<List>(source)) return Values(other->items.view());
  if (Tuple* tuple = try_exact<Tuple>(source)) return Values(tuple->items());
  if (!is_iterable(source)) return raise(vm, exc::TypeError, "{}", complaint);
  return Values(TRY(to_list(vm, source))->items.view());
}

Status assign_slice(Vm& vm, List& list, SliceBounds bounds, Value source) {
  Values fresh = TRY(replacement_items(
      vm, list, source,
      bounds.step == 1 ? "can only assign an iterable" : "must assign iterable to extended slice"));
  SliceRange range = bounds.over(list.size());
  auto at = static_cast<size_t>(range.start);
  vm.poll();
  if (range.step == 1) {
    if (fresh.size() > range.count)
      insert_range(vm, list, at + range.count, fresh.size() - range.count);
    move_items(list.items.view().window(at, fresh.size()).data(), fresh.data(), fresh.size());
    if (fresh.size() < range.count)
      remove_range(vm, list, at + fresh.size(), range.count - fresh.size());
    return {};
  }
  if (fresh.size() != range.count) {
    return raise(vm, exc::ValueError,
                 "attempt to assign sequence of size {} to extended slice of size {}", fresh.size(),
                 range.count);
  }
  for (Value item : fresh) {
    list.items[at] = item;
    at += static_cast<size_t>(range.step);
  }
  return {};
}

Status list_set_item(Vm& vm, List& self, Value key, Value value) {
  if (Slice* slice = try_as<Slice>(key))
    return assign_slice(vm, self, TRY(slice->bounds(vm)), value);
  size_t at = TRY(assigned_position(vm, self, key));
  self.items[at] = value;
  return {};
}

void delete_slice(Vm& vm, List& list, SliceRange range) {
  if (range.count == 0) return;
  auto at = static_cast<size_t>(range.start);
  if (range.step == 1) return remove_range(vm, list, at, range.count);
  for (size_t i = 0; i < range.count; ++i, at += static_cast<size_t>(range.step))
    list.items[at] = {};
  list.items.remove_if([](Value item) { return !item; });
  shrink(vm, list, list.items.capacity());
}

Status list_delete_item(Vm& vm, List& self, Value key) {
  vm.poll();
  if (Slice* slice = try_as<Slice>(key)) {
    SliceBounds bounds = TRY(slice->bounds(vm));
    delete_slice(vm, self, bounds.over(self.size()));
  } else {
    remove_range(vm, self, TRY(assigned_position(vm, self, key)), 1);
  }
  return {};
}

Value list_add(Vm& vm, List& self, Value other) {
  List* right = try_as<List>(other);
  if (right == nullptr) return kNotImplemented;
  List* sum = blank_list(vm, self.size() + right->size());
  copy_items(vm, sum->items.view(), self.items.view());
  copy_items(vm, sum->items.view().from(self.size()), right->items.view());
  return sum;
}

Result<Value> list_add_in_place(Vm& vm, List& self, Value other) {
  TRY(self.extend(vm, other));
  return self;
}

Result<Value> list_multiply(Vm& vm, List& self, Value times) {
  if (!has_index(times)) return kNotImplemented;
  size_t count = TRY(repeat_count(vm, times));
  List* product = blank_list(vm, saturating_multiply(self.size(), count));
  copy_repeated(vm, product->items.view(), self.items.view());
  return product;
}

Result<Value> list_multiply_in_place(Vm& vm, List& self, Value times) {
  Value product = TRY(list_multiply(vm, self, times));
  if (product == kNotImplemented) return product;
  self.items = as<List>(product)->items;
  return self;
}

void list_append(Vm& vm, List& self, Value item) { self.append(vm, item); }
Status list_extend(Vm& vm, List& self, Value iterable) { return self.extend(vm, iterable); }
List* list_copy(Vm& vm, List& self) { return List::of(vm, self.items.view()); }

void list_insert(Vm& vm, List& self, int64_t index, Value item) {
  size_t at = SearchBound{index}.within(self.size());
  insert_range(vm, self, at < self.size() ? at : self.size(), 1)[0] = item;
}

Result<Value> list_pop(Vm& vm, List& self, Optional<int64_t> index) {
  if (self.size() == 0) return raise(vm, exc::IndexError, "pop from empty list");
  if (!index.given) {
    shrink(vm, self, self.items.capacity());
    return self.items.pop();
  }
  size_t at = static_cast<size_t>(index.value) + (index.value < 0 ? self.size() : 0);
  if (at >= self.size()) return raise(vm, exc::IndexError, "pop index out of range");
  Value item = self.items[at];
  vm.poll();
  remove_range(vm, self, at, 1);
  return item;
}

Status list_remove(Vm& vm, List& self, Value unwanted) {
  size_t at = TRY(find_item(vm, self, unwanted));
  if (at == kNotFound) return raise(vm, exc::ValueError, "list.remove(x): x not in list");
  if (at < self.size()) remove_range(vm, self, at, 1);
  return {};
}

Result<size_t> list_index(Vm& vm, List& self, Value wanted, Optional<SearchBound> start,
                          Optional<SearchBound> stop) {
  size_t at = TRY(find_between(vm, self, wanted, start, stop));
  if (at != kNotFound) return at;
  return raise(vm, exc::ValueError, "{} is not in list", TRY(repr(vm, wanted)));
}

void list_reverse(Vm& vm, List& self) {
  vm.poll();
  reverse_items(self.items.view());
}

Status list_sort(Vm& vm, List& self, Optional<Value> key, Optional<int> reverse) {
  return self.sort(vm, key.value_or(kNone), reverse.value != 0);
}

ListIterator* list_iter(Vm& vm, List& self) {
  auto* iterator = make<ListIterator>(vm);
  iterator->list = &self;
  return iterator;
}

size_t list_sizeof(Vm&, List& self) {
  return size_with(self, self.items.capacity() * sizeof(Value));
}

constexpr Member kMembers[] = {
    constructor<new_blank<List>>(),
    method<list_init>("__init__"),
    method<list_repr>("__repr__"),
    STOCKADE_COMPARISONS(list_comparison),
    method<list_iter>("__iter__"),
    method<reversed_list_iterator>("__reversed__"),
    method<sequence_length<List>>("__len__"),
    method<list_get_item>("__getitem__"),
    method<list_set_item>("__setitem__"),
    method<list_delete_item>("__delitem__"),
    method<list_add>("__add__"),
    method<list_add_in_place>("__iadd__"),
    method<list_multiply>("__mul__"),
    method<list_multiply>("__rmul__"),
    method<list_multiply_in_place>("__imul__"),
    method<sequence_contains<List>>("__contains__"),
    method<list_sizeof>("__sizeof__"),
    method<list_clear>("clear"),
    method<list_copy>("copy"),
    method<list_append>("append"),
    method<list_insert>("insert"),
    method<list_extend>("extend"),
    method<list_pop>("pop"),
    method<list_remove>("remove"),
    method<list_index>("index"),
    method<sequence_count<List>>("count"),
    method<list_reverse>("reverse"),
    method<list_sort>("sort", "*, key, reverse"),
};

// Makes room for what an iterable says that it holds, which may be a lie.
void reserve_hinted(Vm& vm, List& list, size_t hint) {
  try {
    list.items.reserve(vm, saturating_add(list.size(), hint));
  } catch (const OutOfMemory&) {
    if (list.size() == 0) throw;
  }
}

}  // namespace

Type List::klass{{
    .name = "list",
    .layout = layout_of<List>(),
    .flags = kSubclassable | kSequence | kMatchesSelf | kUnhashable | kGeneric,
    .members = kMembers,
    .doc = "A mutable sequence, at first of the items of the iterable if one is given.",
}};

List* List::of(Vm& vm, Values items) {
  List* list = blank_list(vm, items.size());
  copy_items(vm, list->items.view(), items);
  return list;
}

Status List::extend(Vm& vm, Value iterable) {
  if (is_exact<List>(iterable) || is_exact<Tuple>(iterable) || iterable == this) {
    Values more = is<List>(iterable) ? items_of(*as<List>(iterable)) : as<Tuple>(iterable)->items();
    vm.poll();
    if (items.capacity() == 0 && !more.empty()) {
      items = copied_items(vm, more);
    } else {
      move_items(insert_range(vm, *this, size(), more.size()).data(), more.data(), more.size());
    }
    return {};
  }
  if (append_plain_items(vm, *this, iterable)) return {};
  Value iterator = TRY(get_iterator(vm, iterable));
  if (iterable.is_object() && iterable.as_object()->kind != Kind::Generator)
    reserve_hinted(vm, *this, TRY(length_hint(vm, iterable, 0)));
  while (Value item = TRY(next(vm, iterator))) append(vm, item);
  return {};
}

Result<List*> to_list(Vm& vm, Value iterable) {
  if (List* other = try_exact<List>(iterable)) return List::of(vm, other->items.view());
  auto* list = make<List>(vm);
  TRY(list->extend(vm, iterable));
  return list;
}

Value list_slice(Vm& vm, List& list, SliceBounds bounds) {
  SliceRange range = bounds.over(list.size());
  if (range.step == 1) return List::of(vm, list.items.view().window(range.start, range.count));
  List* part = blank_list(vm, range.count);
  copy_slice(vm, part->items.view(), list.items.view(), range);
  return part;
}

}  // namespace stockade::py
