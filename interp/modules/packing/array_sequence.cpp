// array.array as a mutable sequence.
#include <algorithm>
#include <bit>
#include <cstring>

#include "interp/modules/packing/array.h"
#include "interp/modules/packing/scalars.h"
#include "interp/objects/containers/sequence.h"
#include "interp/objects/module.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

using enum ItemFormat::Sort;

Raised raise_out_of_range(Vm& vm, const ItemFormat& item, Value integer) {
  bool negative = int_sign(integer) < 0;
  if (item.sort == Unsigned && item.size >= sizeof(int) && negative)
    return raise(vm, exc::OverflowError, "can't convert negative value to unsigned int");
  const char* sign = item.sort == Signed ? "signed" : "unsigned";
  if (int64_t number = 0; !int_to_int64(integer, number)) {
    return raise(vm, exc::OverflowError, "Python int too large to convert to C {}long",
                 item.sort == Signed ? "" : "unsigned ");
  }
  const char* name = item.size == 1   ? (item.sort == Signed ? "char" : "byte integer")
                     : item.size == 2 ? (item.sort == Signed ? "short integer" : "short")
                                      : (item.sort == Signed ? "integer" : "int");
  return raise(vm, exc::OverflowError, "{} {} is {}", sign, name,
               negative ? "less than minimum" : "greater than maximum");
}

// memmove, which polls.
void move_within(Vm& vm, Span<uint8_t> bytes, size_t to, size_t from, size_t size) {
  in_windows(vm, size, [&](size_t begin, size_t end) {
    size_t at = to < from ? begin : size - end;
    std::memmove(bytes.window(to + at, end - begin).data(),
                 bytes.window(from + at, end - begin).data(), end - begin);
  });
}

Status check_resizable(Vm& vm, NumberArray& self) {
  if (!self.exports.in_use(vm)) return {};
  return raise(vm, exc::BufferError, "cannot resize an array that is exporting buffers");
}

Raised raise_mixed_types(Vm& vm) {
  return raise(vm, exc::TypeError, "bad argument type for built-in operation");
}

NumberArray* sliced(Vm& vm, NumberArray& self, SliceRange range) {
  NumberArray* result = NumberArray::empty(vm, NumberArray::klass, self.item);
  if (range.step == 1) {
    result->bytes.append(vm, self.items(range.start, range.count));
    return result;
  }
  result->bytes.reserve(vm, range.count * self.item.size);
  for (size_t i = 0; i < range.count; ++i) {
    vm.poll_at(i);
    result->bytes.append(vm, self.items(range.start + i * range.step, 1));
  }
  return result;
}

NumberArray* copy(Vm& vm, NumberArray& self) { return sliced(vm, self, {0, 0, 1, self.size()}); }
NumberArray* deep_copy(Vm& vm, NumberArray& self, Value) { return copy(vm, self); }

Result<int64_t> key_index(Vm& vm, Value key) {
  if (!key.is_small() && !has_index(key))
    return raise(vm, exc::TypeError, "array indices must be integers");
  return to_index(vm, key, &exc::IndexError);
}

Result<size_t> position(Vm& vm, NumberArray& self, int64_t index, const char* what) {
  size_t at = static_cast<size_t>(index) + (index < 0 ? self.size() : 0);
  if (at >= self.size()) return raise(vm, exc::IndexError, "{} index out of range", what);
  return at;
}

Result<Value> array_get(Vm& vm, NumberArray& self, Value key) {
  if (auto* slice = try_as<Slice>(key)) {
    SliceBounds bounds = TRY(slice->bounds(vm));
    return sliced(vm, self, bounds.over(self.size()));
  }
  return self.get(vm, TRY(position(vm, self, TRY(key_index(vm, key)), "array")));
}

Status delete_slice(Vm& vm, NumberArray& self, SliceRange range) {
  if (range.count == 0) return {};
  if (range.step == 1) return self.splice(vm, range.start, range.count, {});
  TRY(check_resizable(vm, self));
  size_t step = range.step < 0 ? -range.step : range.step;
  size_t first = range.step < 0 ? range.start - (range.count - 1) * step : range.start;
  size_t width = self.item.size;
  for (size_t i = 0; i < range.count; ++i) {
    vm.poll();
    size_t kept = first + i * step + 1;
    size_t count = i + 1 < range.count ? step - 1 : self.size() - kept;
    move_within(vm, self.bytes.view(), (kept - i - 1) * width, kept * width, count * width);
  }
  self.bytes.truncate(self.bytes.size() - range.count * width);
  return {};
}

Status assign_slice(Vm& vm, NumberArray& self, SliceBounds bounds, Value value) {
  auto* source = try_as<NumberArray>(value);
  if (source == nullptr) {
    return raise(vm, exc::TypeError, "can only assign array (not \"{}\") to array slice",
                 type_of(value));
  }
  if (source->type_code() != self.type_code()) return raise_mixed_types(vm);
  if (source == &self) source = copy(vm, self);
  SliceRange range = bounds.over(self.size());
  if (range.step == 1) return self.splice(vm, range.start, range.count, source->bytes.view());
  if (source->size() == 0) return delete_slice(vm, self, range);
  if (source->size() != range.count) {
    return raise(vm, exc::ValueError,
                 "attempt to assign array of size {} to extended slice of size {}", source->size(),
                 range.count);
  }
  for (size_t i = 0; i < range.count; ++i) {
    vm.poll_at(i);
    std::ranges::copy(source->items(i, 1), self.items(range.start + i * range.step, 1).begin());
  }
  return {};
}

Status array_set(Vm& vm, NumberArray& self, Value key, Value value) {
  if (auto* slice = try_as<Slice>(key))
    return assign_slice(vm, self, TRY(slice->bounds(vm)), value);
  int64_t index = TRY(key_index(vm, key));
  uint64_t bits = TRY(self.encode(vm, value));
  size_t at = TRY(position(vm, self, index, "array assignment"));
  store_bits(self.items(at, 1).data(), bits, self.item.size);
  return {};
}

Status array_delete(Vm& vm, NumberArray& self, Value key) {
  if (auto* slice = try_as<Slice>(key)) {
    SliceBounds bounds = TRY(slice->bounds(vm));
    return delete_slice(vm, self, bounds.over(self.size()));
  }
  return self.splice(vm, TRY(position(vm, self, TRY(key_index(vm, key)), "array assignment")), 1,
                     {});
}

Status array_append(Vm& vm, NumberArray& self, Value value) { return self.append(vm, value); }

Status array_extend(Vm& vm, NumberArray& self, Value iterable) {
  auto* source = try_as<NumberArray>(iterable);
  if (source == nullptr) return self.extend(vm, iterable);
  if (source->type_code() != self.type_code())
    return raise(vm, exc::TypeError, "can only extend with array of same kind");
  if (source == &self) source = copy(vm, self);
  return self.splice(vm, self.size(), 0, source->bytes.view());
}

Status insert(Vm& vm, NumberArray& self, int64_t index, Value value) {
  uint64_t bits = TRY(self.encode(vm, value));
  return self.splice(vm, std::min(SearchBound{index}.within(self.size()), self.size()), 0,
                     {reinterpret_cast<uint8_t*>(&bits), self.item.size});
}

Result<Value> pop(Vm& vm, NumberArray& self, Optional<int64_t> index) {
  if (self.size() == 0) return raise(vm, exc::IndexError, "pop from empty array");
  size_t at = TRY(position(vm, self, index.value_or(-1), "pop"));
  Value value = TRY(self.get(vm, at));
  TRY(self.splice(vm, at, 1, {}));
  return value;
}

Result<size_t> find(Vm& vm, NumberArray& self, Value wanted, size_t start = 0,
                    size_t stop = SIZE_MAX) {
  for (size_t at = start; at < stop && at < self.size(); ++at) {
    vm.poll();
    if (TRY(equal(vm, TRY(self.get(vm, at)), wanted))) return at;
  }
  return kNotFound;
}

Result<bool> array_contains(Vm& vm, NumberArray& self, Value wanted) {
  return TRY(find(vm, self, wanted)) != kNotFound;
}

Result<size_t> array_index(Vm& vm, NumberArray& self, Value wanted, Optional<SearchBound> start,
                           Optional<SearchBound> stop) {
  size_t at = TRY(find(vm, self, wanted, start.value.within(self.size()),
                       stop.value_or({INT64_MAX}).within(self.size())));
  if (at == kNotFound) return raise(vm, exc::ValueError, "array.index(x): x not in array");
  return at;
}

Result<size_t> array_count(Vm& vm, NumberArray& self, Value wanted) {
  size_t count = 0;
  for (size_t at = 0; (at = TRY(find(vm, self, wanted, at))) != kNotFound; ++at) ++count;
  return count;
}

Status array_remove(Vm& vm, NumberArray& self, Value wanted) {
  size_t at = TRY(find(vm, self, wanted));
  if (at == kNotFound) return raise(vm, exc::ValueError, "array.remove(x): x not in array");
  return at < self.size() ? self.splice(vm, at, 1, {}) : Status();
}

void reverse(Vm& vm, NumberArray& self) {
  for (size_t at = 0; at < self.size() / 2; ++at) {
    vm.poll_at(at);
    std::ranges::swap_ranges(self.items(at, 1), self.items(self.size() - 1 - at, 1));
  }
}

Result<Value> concatenate(Vm& vm, NumberArray& self, Value other) {
  auto* right = try_as<NumberArray>(other);
  if (right == nullptr)
    return raise(vm, exc::TypeError, "can only append array (not \"{}\") to array", type_of(other));
  if (right->type_code() != self.type_code()) return raise_mixed_types(vm);
  NumberArray* result = NumberArray::empty(vm, NumberArray::klass, self.item);
  result->bytes.reserve(vm, self.bytes.size() + right->bytes.size());
  result->bytes.append(vm, self.bytes.view());
  result->bytes.append(vm, right->bytes.view());
  return result;
}

Result<Value> add_in_place(Vm& vm, NumberArray& self, Value other) {
  if (!is<NumberArray>(other)) {
    return raise(vm, exc::TypeError, "can only extend array with array (not \"{}\")",
                 type_of(other));
  }
  TRY(array_extend(vm, self, other));
  return self;
}

template <bool kInPlace>
Result<Value> repeat(Vm& vm, NumberArray& self, Value times) {
  if (!has_index(times)) {
    // Only a program's own class can know how to multiply an array.
    if (type_of(times).has(kHeapType)) return kNotImplemented;
    return raise(vm, exc::TypeError, "can't multiply sequence by non-int of type '{}'",
                 type_of(times));
  }
  size_t count = TRY(repeat_count(vm, times));
  if (kInPlace && (count == 1 || self.size() == 0)) return self;
  if (kInPlace) TRY(check_resizable(vm, self));
  ByteView pattern = self.bytes.view();
  Span<uint8_t> block = allocate_array<uint8_t>(vm, saturating_multiply(pattern.size(), count));
  if (!block.empty()) CharWriter(block).put_repeated(vm, Chars(pattern), count);
  NumberArray* result = kInPlace ? &self : NumberArray::empty(vm, NumberArray::klass, self.item);
  result->bytes.adopt(block, block.size());
  return result;
}

template <CompareOp kOp>
Result<Value> array_compare(Vm& vm, NumberArray& self, Value other) {
  auto* right = try_as<NumberArray>(other);
  if (right == nullptr) return kNotImplemented;
  for (size_t at = 0; at < self.size() && at < right->size(); ++at) {
    vm.poll_at(at);
    Value a = TRY(self.get(vm, at));
    Value b = TRY(right->get(vm, at));
    if (a.is_small() && a == b) continue;
    if (!TRY(compare_truth(vm, CompareOp::Eq, a, b))) return compare(vm, kOp, a, b);
  }
  return Value::boolean(holds(kOp, self.size(), right->size()));
}

struct ArrayIterator : Object {
  static Type klass;

  NumberArray* array;  // null once it is exhausted
  size_t index;
};

Value array_iterate(Vm& vm, NumberArray& self) {
  auto* iterator = make<ArrayIterator>(vm);
  iterator->array = &self;
  return iterator;
}

Result<Value> iterator_next(Vm& vm, ArrayIterator& self) {
  if (self.array != nullptr && self.index < self.array->size())
    return self.array->get(vm, self.index++);
  self.array = nullptr;
  return Value();
}

Result<Tuple*> iterator_reduce(Vm& vm, ArrayIterator& self) {
  Value iter = TRY(import_from(vm, "builtins"_s, "iter"_s));
  if (self.array == nullptr) return Tuple::of(vm, {iter, Tuple::of(vm, {empty_tuple})});
  return Tuple::of(
      vm, {iter, Tuple::of(vm, {self.array}), Value::small(static_cast<int64_t>(self.index))});
}

void iterator_set_state(Vm&, ArrayIterator& self, int64_t index) {
  if (self.array != nullptr) self.index = std::min<size_t>(std::max(index, 0L), self.array->size());
}

constexpr Member kIteratorMembers[] = {
    method<iterator_reduce>("__reduce__"),
    method<iterator_set_state>("__setstate__"),
};

Type ArrayIterator::klass{{
    .name = "array.arrayiterator",
    .layout = layout_of<ArrayIterator>(),
    .members = kIteratorMembers,
    .next = next_of<ArrayIterator, iterator_next>,
}};

constexpr Member kMembers[] = {
    method<sequence_length<NumberArray>>("__len__"),
    method<array_get>("__getitem__"),
    method<array_set>("__setitem__"),
    method<array_delete>("__delitem__"),
    method<array_contains>("__contains__"),
    method<array_iterate>("__iter__"),
    method<concatenate>("__add__"),
    method<add_in_place>("__iadd__"),
    method<repeat<false>>("__mul__"),
    method<repeat<false>>("__rmul__"),
    method<repeat<true>>("__imul__"),
    method<copy>("__copy__"),
    method<deep_copy>("__deepcopy__"),
    STOCKADE_COMPARISONS(array_compare),
    method<array_append>("append"),
    method<array_extend>("extend"),
    method<insert>("insert"),
    method<pop>("pop"),
    method<array_index>("index"),
    method<array_count>("count"),
    method<array_remove>("remove"),
    method<reverse>("reverse"),
};

}  // namespace

Span<const Member> array_sequence_members() { return kMembers; }

NumberArray* NumberArray::empty(Vm& vm, Type& cls, const ItemFormat& item) {
  auto* array = make<NumberArray>(vm, cls);
  array->item = item;
  return array;
}

Result<Value> NumberArray::get(Vm& vm, size_t index) const {
  const uint8_t* at = items(index, 1).data();
  if (item.sort != Char) return item.unpack(vm, at);
  char32_t character = *reinterpret_cast<const char32_t*>(at);
  if (character <= unicode::kLargest) return Str::from_char(vm, character);
  return raise(vm, exc::ValueError, "character is not in range [U+0000; U+10ffff]");
}

Result<uint64_t> NumberArray::encode(Vm& vm, Value value) const {
  if (item.sort == Real) {
    double number = TRY(to_double(vm, value));
    if (item.size == sizeof(double)) return std::bit_cast<uint64_t>(number);
    return std::bit_cast<uint32_t>(static_cast<float>(number));
  }
  if (item.sort == Char) {
    if (Str* text = try_as<Str>(value); text != nullptr && text->length() == 1) return text->at(0);
    return raise(vm, exc::TypeError, "array item must be unicode character");
  }
  Value integer = value.is_small() ? value : TRY(index(vm, value));
  uint64_t bits = 0;
  if (!integer_bits(item, integer, bits)) return raise_out_of_range(vm, item, integer);
  return bits;
}

Status NumberArray::splice(Vm& vm, size_t start, size_t count, ByteView added) {
  size_t from = start * item.size;
  size_t removed = items(start, count).size();
  if (removed != added.size()) {
    TRY(check_resizable(vm, *this));
    size_t tail = bytes.size() - from - removed;
    if (added.size() > removed) bytes.resize(vm, from + added.size() + tail);
    move_within(vm, bytes.view(), from + added.size(), from + removed, tail);
    bytes.truncate(from + added.size() + tail);
  }
  copy_bytes(vm, bytes.view().window(from, added.size()).data(), added.data(), added.size());
  if (bytes.empty() && removed != 0) bytes.reset();
  return {};
}

Status NumberArray::append(Vm& vm, Value value) {
  uint64_t bits = TRY(encode(vm, value));
  TRY(check_resizable(vm, *this));
  bytes.resize(vm, bytes.size() + item.size);
  store_bits(bytes.end() - item.size, bits, item.size);
  return {};
}

Status NumberArray::extend(Vm& vm, Value iterable) {
  Iteration values = TRY(iterate(vm, iterable));
  while (Value value = TRY(values.next(vm))) TRY(append(vm, value));
  return {};
}

}  // namespace stockade::py
