// bytearray. Deleting from the front only moves the start, so that it can serve as a queue.
#include <cstring>
#include <functional>

#include "interp/objects/binary/methods.h"

namespace stockade::py {

template <>
Type text_methods::Iterator<ByteArray>::klass{
    iterator_spec<Iterator<ByteArray>>("bytearray_iterator")};

namespace {

using namespace text_methods;

// A block is let go when it has more than this to spare, and is mostly empty.
constexpr size_t kTolerableSlack = 1024;

void move_bytes(Vm& vm, Span<uint8_t> bytes, size_t to, size_t from, size_t count) {
  in_windows(vm, count, [&](size_t begin, size_t end) {
    size_t size = end - begin;
    size_t offset = to < from ? begin : count - end;
    std::memmove(bytes.window(to + offset, size).data(), bytes.window(from + offset, size).data(),
                 size);
  });
}

void reserve(Vm& vm, ByteArray& self, size_t size) {
  if (size <= self.bytes.capacity()) return;
  self.bytes.reserve(vm, size);
  self.block = nullptr;
}

void move_to_smaller_block(Vm& vm, ByteArray& self, ByteView kept) {
  Vector<uint8_t> smaller;
  smaller.append(vm, kept);
  self.bytes = smaller;
  self.block = nullptr;
}

void shrink(Vm& vm, ByteArray& self, size_t size) {
  if (self.bytes.capacity() - size > kTolerableSlack && size < self.bytes.capacity() / 4)
    return move_to_smaller_block(vm, self, self.bytes.view().first(size));
  // In steps, as the bytes that go are cleared.
  while (self.bytes.size() > size) {
    self.bytes.truncate(self.bytes.size() - std::min(self.bytes.size() - size, kPollWindow));
    if (self.bytes.size() > size) vm.poll();
  }
}

void drop_front(Vm& vm, ByteArray& self, size_t count) {
  ByteView kept = self.bytes.view().from(count);
  if (kept.empty() || (count > kTolerableSlack && kept.size() < count / 3))
    return move_to_smaller_block(vm, self, kept);
  // Only this misaligns the start, so if it is misaligned already, `block` is up to date.
  if (reinterpret_cast<uintptr_t>(self.bytes.data()) % 4 == 0) self.block = self.bytes.data();
  Span<uint8_t> room(self.bytes.data(), self.bytes.capacity());
  self.bytes.adopt(room.from(count), kept.size());
}

bool overlaps(ByteView first, ByteView second) {
  return std::less()(first.begin(), second.end()) && std::less()(second.begin(), first.end());
}

// Replaces `count` bytes at `start`.
Status splice(Vm& vm, ByteArray& self, size_t start, size_t count, ByteView added) {
  if (added.size() != count) TRY(self.exports.check_resizable(vm));
  if (overlaps(self.bytes.view(), added)) added = Bytes::of(vm, added)->bytes();
  size_t tail = self.bytes.size() - start - count;
  size_t size = start + added.size() + tail;
  if (added.size() > count) {
    TRY(self.resize(vm, size));
    move_bytes(vm, self.bytes.view(), start + added.size(), start + count, tail);
  } else if (added.size() < count && start == 0) {
    drop_front(vm, self, count - added.size());
  } else if (added.size() < count) {
    move_bytes(vm, self.bytes.view(), start + added.size(), start + count, tail);
    shrink(vm, self, size);
  }
  copy_bytes(vm, self.bytes.view().window(start, added.size()).data(), added.data(), added.size());
  return {};
}

Status delete_slice(Vm& vm, ByteArray& self, SliceRange range) {
  if (range.count == 0) return {};
  if (range.step == 1 || range.count == 1) return splice(vm, self, range.start, range.count, {});
  TRY(self.exports.check_resizable(vm));
  size_t stride = std::abs(range.step);
  size_t first = range.step > 0 ? range.start : range.start - (range.count - 1) * stride;
  for (size_t i = 0; i < range.count; ++i) {
    size_t from = first + i * stride + 1;
    size_t kept = i + 1 < range.count ? stride - 1 : self.bytes.size() - from;
    move_bytes(vm, self.bytes.view(), from - i - 1, from, kept);
    vm.poll();
  }
  shrink(vm, self, self.bytes.size() - range.count);
  return {};
}

Status assign_slice(Vm& vm, ByteArray& self, SliceBounds bounds, Value value) {
  if (is<Str>(value) || is_float(value) || has_index(value)) {
    return raise(vm, exc::TypeError,
                 "can assign only bytes, buffers, or iterables of ints in range(0, 256)");
  }
  ByteView added = TRY(bytes_from(vm, ByteArray::klass, value));
  SliceRange range = bounds.over(self.bytes.size());
  if (range.step == 1) return splice(vm, self, range.start, range.count, added);
  if (added.empty()) return delete_slice(vm, self, range);
  if (added.size() != range.count) {
    return raise(vm, exc::ValueError,
                 "attempt to assign bytes of size {} to extended slice of size {}", added.size(),
                 range.count);
  }
  if (overlaps(self.bytes.view(), added)) added = Bytes::of(vm, added)->bytes();
  for (size_t i = 0; i < range.count; vm.poll_at(i++))
    self.bytes[range.start + static_cast<int64_t>(i) * range.step] = added[i];
  return {};
}

Status array_set_item(Vm& vm, ByteArray& self, Value key, Value value) {
  if (auto* slice = try_as<Slice>(key))
    return assign_slice(vm, self, TRY(slice->bounds(vm)), value);
  if (!key.is_small() && !has_index(key)) return raise_bad_key<ByteArray>(vm, key);
  int64_t index = TRY(to_index(vm, key, &exc::IndexError));
  uint8_t byte = TRY(to_byte(vm, value));
  size_t at = TRY(position_in(vm, self, index));
  self.bytes[at] = byte;
  return {};
}

Status array_delete_item(Vm& vm, ByteArray& self, Value key) {
  if (auto* slice = try_as<Slice>(key)) {
    SliceBounds bounds = TRY(slice->bounds(vm));
    return delete_slice(vm, self, bounds.over(self.bytes.size()));
  }
  if (!has_index(key)) return raise_bad_key<ByteArray>(vm, key);
  return splice(vm, self, TRY(position_in(vm, self, TRY(to_index(vm, key, &exc::IndexError)))), 1,
                {});
}

Status append_bytes(Vm& vm, ByteArray& self, ByteView added) {
  if (added.empty()) return {};
  TRY(self.exports.check_resizable(vm));
  reserve(vm, self, self.bytes.size() + added.size());
  self.bytes.append(vm, added);
  return {};
}

Status array_append(Vm& vm, ByteArray& self, Value item) {
  uint8_t byte = TRY(to_byte(vm, item));
  if (self.exports.views != 0) TRY(self.exports.check_resizable(vm));
  reserve(vm, self, self.bytes.size() + 1);
  self.bytes.push(vm, byte);
  return {};
}

Status array_extend(Vm& vm, ByteArray& self, Value source) {
  if (!has_buffer(source) && !is_iterable(source))
    return raise(vm, exc::TypeError, "can't extend bytearray with {}", type_of(source));
  // A str fails only at its first character.
  if (is<Str>(source)) source = TRY(get_iterator(vm, source));
  return append_bytes(vm, self, TRY(bytes_from(vm, ByteArray::klass, source)));
}

Result<Value> array_add_in_place(Vm& vm, ByteArray& self, Value other) {
  Chars added;
  if (!try_bytes(vm, other, added)) return kNotImplemented;
  TRY(append_bytes(vm, self, added.bytes()));
  return self;
}

Result<Value> array_repeat_in_place(Vm& vm, ByteArray& self, Value count) {
  if (!has_index(count)) return kNotImplemented;
  size_t times = std::max<int64_t>(TRY(to_index(vm, count, &exc::OverflowError)), 0);
  size_t size = self.bytes.size();
  TRY(self.resize(vm, saturating_multiply(size, times)));
  if (times > 1) {
    Span<uint8_t> bytes = self.bytes.view();
    CharWriter(bytes.from(size)).put_repeated(vm, Chars(bytes.first(size)), times - 1);
  }
  return self;
}

Status array_insert(Vm& vm, ByteArray& self, int64_t index, Value item) {
  uint8_t byte = TRY(to_byte(vm, item));
  auto size = static_cast<int64_t>(self.bytes.size());
  return splice(vm, self, std::clamp<int64_t>(index < 0 ? index + size : index, 0, size), 0,
                {byte});
}

Result<uint8_t> array_pop(Vm& vm, ByteArray& self, Optional<int64_t> given) {
  if (self.bytes.empty()) return raise(vm, exc::IndexError, "pop from empty bytearray");
  int64_t index = given.value_or(-1);
  size_t at = index < 0 ? index + self.bytes.size() : index;
  if (at >= self.bytes.size()) return raise(vm, exc::IndexError, "pop index out of range");
  uint8_t byte = self.bytes[at];
  TRY(splice(vm, self, at, 1, {}));
  return byte;
}

Status array_remove(Vm& vm, ByteArray& self, Value item) {
  uint8_t byte = TRY(to_byte(vm, item));
  size_t at = find_char(vm, chars_of(self), byte);
  if (at == kNotFound) return raise(vm, exc::ValueError, "value not found in bytearray");
  return splice(vm, self, at, 1, {});
}

void array_reverse(Vm& vm, ByteArray& self) {
  Span<uint8_t> bytes = self.bytes.view();
  for (size_t i = 0; i < bytes.size() / 2; vm.poll_at(i++))
    std::swap(bytes[i], bytes[bytes.size() - 1 - i]);
}

Status array_clear(Vm& vm, ByteArray& self) { return splice(vm, self, 0, self.bytes.size(), {}); }

ByteArray* array_new(Vm& vm, Type& cls, Args) { return make<ByteArray>(vm, cls); }

Status array_init(Vm& vm, ByteArray& self, Optional<Value> source, Optional<Str*> encoding,
                  Optional<Str*> errors) {
  TRY(array_clear(vm, self));
  if (source.given && !encoding.given && !errors.given && source.value.is_object() &&
      source.value.as_object()->kind == Kind::Generator) {
    // Its code can watch the array grow.
    Iteration items = TRY(iterate(vm, source.value));
    while (Value item = TRY(items.next(vm))) TRY(array_append(vm, self, item));
    return {};
  }
  InitialBytes initial =
      TRY(initial_bytes(vm, ByteArray::klass, source.value, encoding.value, errors.value));
  if (initial.zeros != 0) return self.resize(vm, initial.zeros);
  return append_bytes(vm, self, initial.bytes);
}

Result<Tuple*> array_reduce(Vm& vm, ByteArray& self, Optional<int> protocol) {
  Value state = TRY(call_method(vm, self, "__getstate__"_s));
  Tuple* arguments = &empty_tuple;
  if (!self.bytes.empty()) {
    arguments = protocol.value < 3 ? Tuple::of(vm, {make_str(vm, chars_of(self)), "latin-1"_s})
                                   : Tuple::of(vm, {Bytes::of(vm, self.bytes.view())});
  }
  return Tuple::of(vm, {self.type(), arguments, state});
}

// CPython counts a terminating NUL, and programs expect it.
size_t array_allocation(Vm&, ByteArray& self) {
  return self.bytes.capacity() == 0 ? 0 : self.bytes.capacity() + 1;
}

size_t array_size(Vm&, ByteArray& self) { return sizeof(ByteArray) + self.bytes.capacity(); }

constexpr Member kMembers[] = {
    constructor<array_new>(),
    method<array_init>("__init__", "source, encoding, errors"),
    method<array_set_item>("__setitem__"),
    method<array_delete_item>("__delitem__"),
    method<array_add_in_place>("__iadd__"),
    method<array_repeat_in_place>("__imul__"),
    method<array_reduce>("__reduce__"),
    method<array_reduce>("__reduce_ex__"),
    method<array_allocation>("__alloc__"),
    method<array_size>("__sizeof__"),
    method<array_append>("append"),
    method<array_extend>("extend"),
    method<array_insert>("insert"),
    method<array_pop>("pop"),
    method<array_remove>("remove"),
    method<array_reverse>("reverse"),
    method<array_clear>("clear"),
    method<unchanged<ByteArray>>("copy"),
};

}  // namespace

Type ByteArray::klass{{
    .name = "bytearray",
    .layout = layout_of<ByteArray>(),
    .flags = kSubclassable | kMatchesSelf | kUnhashable,
    .members = kMembers,
    .more_members = kBinaryShared<ByteArray>.members,
    .buffer = buffer_of<ByteArray>,
    .doc = "bytearray(iterable_of_ints) -> bytearray\n"
           "bytearray(string, encoding[, errors]) -> bytearray\n\n"
           "A mutable sequence of bytes. An int gives that many zeros, and a buffer a copy.",
}};

ByteArray* ByteArray::of(Vm& vm, ByteView bytes) {
  ByteArray* array = make_blank<ByteArray>(vm, bytes.size(), kLatin1Ceiling);
  copy_bytes(vm, array->bytes.data(), bytes.data(), bytes.size());
  return array;
}

Status ByteArray::resize(Vm& vm, size_t size) {
  if (size == bytes.size()) return {};
  TRY(exports.check_resizable(vm));
  if (size < bytes.size()) {
    shrink(vm, *this, size);
  } else if (bytes.empty() && size > bytes.capacity()) {
    bytes.adopt(allocate_array<uint8_t>(vm, size), size);  // with no room to spare
    block = nullptr;
  } else {
    reserve(vm, *this, size);
    bytes.resize(vm, size);
  }
  return {};
}

}  // namespace stockade::py
