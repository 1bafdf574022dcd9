// The type `memoryview`.
#include <algorithm>

#include "interp/objects/binary/hex.h"
#include "interp/objects/binary/item_format.h"
#include "interp/objects/binary/memory_view.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/text/chars.h"

namespace stockade::py {
namespace {

// The receiver of a method that refuses a released view.
struct Live {
  MemoryView* view;

  MemoryView* operator->() const { return view; }
  MemoryView& operator*() const { return *view; }
};

}  // namespace

template <>
struct Convert<Live> : ConvertByValue<Live> {
  static Result<Live> from(Vm& vm, Value value, ArgumentSite site) {
    MemoryView* view = TRY(Convert<MemoryView*>::from(vm, value, site));
    TRY(view->check(vm));
    return Live{view};
  }
};

namespace {

Result<const ItemFormat*> item_format(Vm& vm, MemoryView& view) {
  const ItemFormat* format = ItemFormat::named(*view.format);
  if (format != nullptr && format->size == view.item_size) return format;
  return raise(vm, exc::NotImplementedError, "memoryview: format {} not supported", view.format);
}

bool has_byte_format(MemoryView& view) {
  const ItemFormat* format = ItemFormat::named(*view.format);
  return format != nullptr && format->is_byte();
}

bool have_same_format(MemoryView& left, MemoryView& right) {
  const ItemFormat* format = ItemFormat::named(*left.format);
  return left.item_size == right.item_size &&
         (format != nullptr ? format == ItemFormat::named(*right.format)
                            : left.format->equals(*right.format));
}

bool have_same_shape(MemoryView& left, MemoryView& right) {
  return std::ranges::equal(left.dimensions(), right.dimensions(), {}, &Dimension::length,
                            &Dimension::length);
}

// A view for the length of one operation.
class Borrowed {
 public:
  explicit Borrowed(MemoryView* view) : view_(view) {}
  Borrowed(const Borrowed&) = delete;
  ~Borrowed() { view_->release(); }
  MemoryView& operator*() const { return *view_; }

 private:
  MemoryView* view_;
};

// Checks that `key` is an index or a tuple of them, one for each dimension.
Result<Values> indices_in(Vm& vm, MemoryView& self, const Value& key) {
  auto* tuple = try_as<Tuple>(key);
  if (self.count == 0 && (tuple == nullptr || tuple->size() != 0))
    return raise(vm, exc::TypeError, "invalid indexing of 0-dim memory");
  Values indices = tuple != nullptr ? Values(tuple->items()) : Values(&key, 1);
  Values checked = indices.first(std::min(indices.size(), MemoryView::kMostDimensions + 1));
  if (!std::ranges::all_of(checked, has_index)) {
    if (!std::ranges::all_of(checked, is<Slice>))
      return raise(vm, exc::TypeError, "memoryview: invalid slice key");
    return raise(vm, exc::NotImplementedError, "multi-dimensional slicing is not implemented");
  }
  if (indices.size() < self.count) {
    return raise(vm, exc::NotImplementedError, "{}sub-views are not implemented",
                 tuple != nullptr ? "" : "multi-dimensional ");
  }
  if (indices.size() > self.count) {
    return raise(vm, exc::TypeError, "cannot index {}-dimension view with {}-element tuple",
                 self.count, indices.size());
  }
  return indices;
}

// The distance of an item from `first`. The view may have been released meanwhile.
Result<int64_t> offset_of(Vm& vm, MemoryView& self, Value key) {
  Values indices =
      key.is_small() && self.count == 1 ? Values(&key, 1) : TRY(indices_in(vm, self, key));
  int64_t offset = 0;
  for (size_t i = 0; i < indices.size(); ++i) {
    const Dimension& dimension = self.dimensions()[i];
    int64_t index = TRY(to_index(vm, indices[i], &exc::IndexError));
    if (index < 0) index += static_cast<int64_t>(dimension.length);
    if (static_cast<size_t>(index) >= dimension.length)
      return raise(vm, exc::IndexError, "index out of bounds on dimension {}", i + 1);
    offset += index * dimension.stride;
  }
  return offset;
}

// Narrows the first dimension of a view that no program has seen.
void narrow(MemoryView& view, SliceBounds bounds) {
  Dimension& dimension = view.dimensions()[0];
  SliceRange range = bounds.over(dimension.length);
  if (range.count != 0) view.first += range.start * dimension.stride;
  dimension.length = range.count;
  // A stride that overflows belongs to at most one item, and is never used.
  __builtin_mul_overflow(dimension.stride, range.step, &dimension.stride);
}

Result<Value> view_item(Vm& vm, Live self, Value key) {
  if (self->count == 0 && key == kEllipsis) return *self;
  if (auto* slice = try_as<Slice>(key); slice != nullptr && self->count != 0) {
    MemoryView* part = self->copy(vm);
    Result<SliceBounds> bounds = slice->bounds(vm);
    if (bounds.failed()) part->release();
    narrow(*part, TRY(bounds));
    return part;
  }
  int64_t offset = TRY(offset_of(vm, *self, key));
  TRY(self->check(vm));
  return TRY(item_format(vm, *self))->unpack(vm, self->first + offset);
}

Status assign_slice(Vm& vm, MemoryView& self, const Slice& slice, Value value) {
  if (self.count != 1) {
    return raise(vm, exc::NotImplementedError,
                 "memoryview slice assignments are currently restricted to ndim = 1");
  }
  if (!has_buffer(value)) TRY(get_buffer(vm, value));
  Borrowed source(TRY(MemoryView::of(vm, value)));
  SliceBounds bounds = TRY(slice.bounds(vm));
  TRY(self.check(vm));
  Borrowed borrowed(self.copy(vm));
  MemoryView& target = *borrowed;
  narrow(target, bounds);
  if (!have_same_format(target, *source) || !have_same_shape(target, *source)) {
    return raise(vm, exc::ValueError,
                 "memoryview assignment: lvalue and rvalue have different structures");
  }
  ByteView bytes = (*source).flattened(vm);
  if ((*source).block == target.block) bytes = Bytes::of(vm, bytes)->bytes();
  if (target.is_contiguous()) {
    copy_bytes(vm, target.first, bytes.data(), bytes.size());
    return {};
  }
  for (size_t n = 0; n < target.item_count(); vm.poll_at(n++))
    std::ranges::copy(bytes.window(n * target.item_size, target.item_size), target.item_at(n));
  return {};
}

Status view_set_item(Vm& vm, Live self, Value key, Value value) {
  if (!self->writable) return raise(vm, exc::TypeError, "cannot modify read-only memory");
  if (auto* slice = try_as<Slice>(key); slice != nullptr && self->count != 0)
    return assign_slice(vm, *self, *slice, value);
  const ItemFormat* format = TRY(item_format(vm, *self));
  int64_t offset = self->count == 0 && key == kEllipsis ? 0 : TRY(offset_of(vm, *self, key));
  uint64_t bits = TRY(format->pack(vm, value));
  TRY(self->check(vm));
  __builtin_memcpy(self->first + offset, &bits, format->size);
  return {};
}

Status view_delete_item(Vm& vm, Live self, Value) {
  return raise(vm, exc::TypeError,
               self->writable ? "cannot delete memory" : "cannot modify read-only memory");
}

Result<bool> have_equal_items(Vm& vm, MemoryView& left, MemoryView& right) {
  if (!have_same_shape(left, right)) return false;
  const ItemFormat* left_format = ItemFormat::named(*left.format);
  const ItemFormat* right_format = ItemFormat::named(*right.format);
  if (left_format == nullptr || right_format == nullptr) return false;
  if (left_format == right_format && left_format->sort <= ItemFormat::Sort::Unsigned)
    return equal_chars(vm, left.flattened(vm), right.flattened(vm));
  TRY(item_format(vm, left));
  TRY(item_format(vm, right));
  for (size_t n = 0; n < left.item_count(); ++n) {
    if (!TRY(compare_truth(vm, CompareOp::Eq, left_format->unpack(vm, left.item_at(n)),
                           right_format->unpack(vm, right.item_at(n))))) {
      return false;
    }
    vm.poll();
  }
  return true;
}

template <bool kEqual>
Result<Value> view_equals(Vm& vm, MemoryView& self, Value other) {
  if (!self.exporter || (is<MemoryView>(other) && !as<MemoryView>(other)->exporter))
    return Value::boolean((other == self) == kEqual);
  if (!has_buffer(other)) return kNotImplemented;
  Borrowed right(TRY(MemoryView::of(vm, other)));
  return Value::boolean(TRY(have_equal_items(vm, self, *right)) == kEqual);
}

Result<int64_t> view_hash(Vm& vm, MemoryView& self) {
  if (self.cached_hash != 0) return self.cached_hash;
  TRY(self.check(vm));
  if (self.writable) return raise(vm, exc::ValueError, "cannot hash writable memoryview object");
  if (!has_byte_format(self)) {
    return raise(vm, exc::ValueError,
                 "memoryview: hashing is restricted to formats 'B', 'b' or 'c'");
  }
  TRY(hash(vm, self.exporter));
  TRY(self.check(vm));
  ByteView bytes = self.flattened(vm);
  self.cached_hash = hash_bytes(vm, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return self.cached_hash;
}

Value nested_list(Vm& vm, const ItemFormat& format, const uint8_t* item,
                  Span<Dimension> dimensions) {
  if (dimensions.empty()) return format.unpack(vm, item);
  List* list = List::of(vm, {});
  list->items.reserve(vm, dimensions[0].length);
  for (size_t i = 0; i < dimensions[0].length; ++i) {
    const uint8_t* row = item + static_cast<int64_t>(i) * dimensions[0].stride;
    list->append(vm, nested_list(vm, format, row, dimensions.from(1)));
    vm.poll();
  }
  return list;
}

Result<Value> view_to_list(Vm& vm, Live self) {
  return nested_list(vm, *TRY(item_format(vm, *self)), self->first, self->dimensions());
}

Result<Bytes*> view_to_bytes(Vm& vm, Live self, OrNone<Str*> given) {
  Str* order = given.value_or("C"_s);
  if (!order->equals("C") && !order->equals("F") && !order->equals("A"))
    return raise(vm, exc::ValueError, "order must be 'C', 'F' or 'A'");
  return Bytes::of(vm, self->flattened(vm, order->raw()[0]));
}

Result<Str*> view_hex(Vm& vm, MemoryView& self, Optional<Value> separator, Optional<int> group) {
  return to_hex(vm, TRY(flattened_bytes(vm, self)), separator, group.value_or(1));
}

Status set_shape(Vm& vm, MemoryView& view, Values shape, size_t bytes) {
  size_t stride = view.item_size;
  for (size_t i = shape.size(); i-- > 0;) {
    if (!is_int(shape[i]))
      return raise(vm, exc::TypeError, "memoryview.cast(): elements of shape must be integers");
    int64_t length = TRY(to_int64_argument(vm, exact_int(vm, shape[i])));
    if (length <= 0)
      return raise(vm, exc::ValueError,
                   "memoryview.cast(): elements of shape must be integers > 0");
    view.dimensions()[i] = {static_cast<size_t>(length), static_cast<int64_t>(stride)};
    stride = saturating_multiply(stride, length);
    if (stride > INT64_MAX)
      return raise(vm, exc::ValueError, "memoryview.cast(): product(shape) > SSIZE_MAX");
  }
  if (stride == bytes) return {};
  return raise(vm, exc::TypeError, "memoryview: product(shape) * itemsize != buffer size");
}

Result<Values> shape_argument(Vm& vm, MemoryView& self, Value shape) {
  if (!is<List>(shape) && !is<Tuple>(shape))
    return raise(vm, exc::TypeError, "shape must be a list or a tuple");
  Values lengths = is<List>(shape) ? as<List>(shape)->items.view() : as<Tuple>(shape)->items();
  if (lengths.size() > MemoryView::kMostDimensions)
    return raise(vm, exc::ValueError, "memoryview: number of dimensions must not exceed 64");
  if (self.count != 1 && lengths.size() != 1)
    return raise(vm, exc::TypeError, "memoryview: cast must be 1D -> ND or ND -> 1D");
  return lengths;
}

Result<MemoryView*> view_cast(Vm& vm, Live self, Str& name, Optional<Value> shape) {
  if (!self->is_contiguous())
    return raise(vm, exc::TypeError, "memoryview: casts are restricted to C-contiguous views");
  size_t bytes = self->byte_count();
  if ((shape.given || self->count != 1) && bytes == 0)
    return raise(vm, exc::TypeError, "memoryview: cannot cast view with zeros in shape or strides");
  Values lengths = shape.given ? TRY(shape_argument(vm, *self, shape.value)) : Values();
  const ItemFormat* format = ItemFormat::named(name);
  if (format == nullptr) {
    return raise(vm, exc::ValueError,
                 "memoryview: destination format must be a native single character format prefixed "
                 "with an optional '@'");
  }
  if (!format->is_byte() && !has_byte_format(*self))
    return raise(vm, exc::TypeError, "memoryview: cannot cast between two non-byte formats");
  if (bytes % format->size != 0)
    return raise(vm, exc::TypeError, "memoryview: length is not a multiple of itemsize");

  MemoryView* view = self->reshaped(vm, shape.given ? lengths.size() : 1);
  view->format = name.exact(vm);
  view->item_size = format->size;
  if (!shape.given) {
    view->dimensions()[0] = {bytes / format->size, format->size};
  } else if (set_shape(vm, *view, lengths, bytes).failed()) {
    view->release();
    return Raised{};
  }
  return view;
}

MemoryView* view_read_only(Vm& vm, Live self) {
  MemoryView* view = self->copy(vm);
  view->writable = false;
  return view;
}

template <auto kField>
Tuple* view_dimensions(Vm& vm, Live self) {
  Tuple* numbers = Tuple::blank(vm, self->count);
  for (size_t i = 0; i < self->count; ++i)
    numbers->at(i) = make_int(vm, static_cast<int64_t>(self->dimensions()[i].*kField));
  return numbers;
}

template <auto kField>
auto view_field(Vm&, Live self) {
  return (*self).*kField;
}

template <char kOrder>
bool view_is_contiguous(Vm&, Live self) {
  return self->is_contiguous(kOrder);
}

bool view_is_read_only(Vm&, Live self) { return !self->writable; }
size_t view_byte_count(Vm&, Live self) { return self->byte_count(); }
Tuple* view_suboffsets(Vm&, Live) { return &empty_tuple; }
size_t view_length(Vm&, Live self) { return self->count == 0 ? 1 : self->dimensions()[0].length; }
MemoryView* view_enter(Vm&, Live self) { return &*self; }
void view_release(Vm&, MemoryView& self) { self.release(); }
void view_exit(Vm&, MemoryView& self, Values) { self.release(); }

Result<MemoryView*> view_new(Vm& vm, Type&, Value exporter) { return MemoryView::of(vm, exporter); }

Str* view_repr(Vm& vm, MemoryView& self) {
  return message(vm, "<{}memory at {}>", self.exporter ? "" : "released ", Address{self});
}

Result<Value> view_iter(Vm& vm, Live self) {
  if (self->count != 1) TRY(indices_in(vm, *self, Value::small(0)));
  return make_sequence_iterator(vm, *self);
}

Status view_reduce(Vm& vm, MemoryView&, Values) {
  return raise(vm, exc::TypeError, "cannot pickle 'memoryview' object");
}

Result<Buffer> view_buffer(Vm& vm, Object& object) {
  auto& self = static_cast<MemoryView&>(object);
  TRY(self.check(vm));
  if (!self.is_contiguous())
    return raise(vm, exc::BufferError, "memoryview: underlying buffer is not C-contiguous");
  Buffer buffer{{self.first, self.byte_count()}, self.writable};
  if (const ItemFormat* format = ItemFormat::named(*self.format)) {
    buffer.format = format->letter;
    buffer.item_size = static_cast<uint32_t>(self.item_size);
  }
  buffer.exports = self.exports;
  return buffer;
}

constexpr Member kMembers[] = {
    constructor<view_new>("object"),
    method<view_length>("__len__"),
    method<view_item>("__getitem__"),
    method<view_set_item>("__setitem__"),
    method<view_delete_item>("__delitem__"),
    method<view_iter>("__iter__"),
    method<view_equals<true>>("__eq__"),
    method<view_equals<false>>("__ne__"),
    method<view_hash>("__hash__"),
    method<view_repr>("__repr__"),
    method<view_reduce>("__reduce_ex__"),
    method<view_enter>("__enter__"),
    method<view_exit>("__exit__"),
    method<view_release>("release"),
    method<view_to_list>("tolist"),
    method<view_to_bytes>("tobytes", "order"),
    method<view_hex>("hex", "sep, bytes_per_sep"),
    method<view_cast>("cast", "format, shape"),
    method<view_read_only>("toreadonly"),
    property<view_field<&MemoryView::exporter>>("obj"),
    property<view_field<&MemoryView::format>>("format"),
    property<view_field<&MemoryView::item_size>>("itemsize"),
    property<view_field<&MemoryView::count>>("ndim"),
    property<view_dimensions<&Dimension::length>>("shape"),
    property<view_dimensions<&Dimension::stride>>("strides"),
    property<view_suboffsets>("suboffsets"),
    property<view_byte_count>("nbytes"),
    property<view_is_read_only>("readonly"),
    property<view_is_contiguous<'C'>>("c_contiguous"),
    property<view_is_contiguous<'F'>>("f_contiguous"),
    property<view_is_contiguous<'A'>>("contiguous"),
};

}  // namespace

Type MemoryView::klass{{
    .name = "memoryview",
    .layout = layout_of<MemoryView>(),
    .flags = kVariableSize | kSequence | kWeakReferable,
    .members = kMembers,
    .buffer = view_buffer,
    .doc = "A view of the memory of another object, without a copy.",
}};

}  // namespace stockade::py
