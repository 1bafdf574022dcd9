// _struct: the Struct type, and the functions that take a format in its place.
#include "interp/modules/packing/record_format.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

struct Struct : Object {
  static Type klass;

  RecordFormat* format;  // null until __init__
};

// The first parameter of a method, and of the function that does the same.
struct OwnFormat {
  const RecordFormat* format;
};
struct GivenFormat : OwnFormat {};

struct FormatCache {
  static constexpr size_t kMostFormats = 100;

  Dict* structs;  // by exact str
};

Result<const RecordFormat*> cached_format(Vm& vm, Value source) {
  Str* text = try_exact<Str>(source);
  if (text == nullptr) return TRY(RecordFormat::compile(vm, source));
  Dict*& structs = vm.state<FormatCache>().structs;
  if (structs == nullptr || structs->size() > FormatCache::kMostFormats) structs = make<Dict>(vm);
  if (Value known = structs->get_name(vm, text)) return as<Struct>(known)->format;
  auto* compiled = make<Struct>(vm);
  compiled->format = TRY(RecordFormat::compile(vm, source));
  structs->set_name(vm, text, compiled);
  return compiled->format;
}

}  // namespace

template <>
struct Convert<OwnFormat> : ConvertByValue<OwnFormat> {
  static Result<OwnFormat> from(Vm& vm, Value value, ArgumentSite site) {
    const RecordFormat* format = TRY(Convert<Struct*>::from(vm, value, site))->format;
    if (format == nullptr) return raise(vm, exc::RuntimeError, "Struct object is not initialized");
    return OwnFormat{format};
  }
};
template <>
struct Convert<GivenFormat> : ConvertByValue<GivenFormat> {
  static Result<GivenFormat> from(Vm& vm, Value value, ArgumentSite) {
    return GivenFormat{{TRY(cached_format(vm, value))}};
  }
};

namespace {

struct UnpackIterator : Object {
  static Type klass;

  const RecordFormat* format;
  Value source;  // empty once it is exhausted
  size_t offset;
};

Result<ByteView> unread_bytes(Vm& vm, UnpackIterator& self) {
  if (!self.source) return ByteView();
  ByteView bytes = TRY(get_buffer(vm, self.source)).bytes;
  return self.offset < bytes.size() ? bytes.from(self.offset) : ByteView();
}

Result<Value> next_record(Vm& vm, UnpackIterator& self) {
  ByteView rest = TRY(unread_bytes(vm, self));
  if (rest.size() < self.format->size) return self.source = Value();
  Tuple* values = self.format->unpack(vm, rest);
  self.offset += self.format->size;
  return values;
}

Result<size_t> records_left(Vm& vm, UnpackIterator& self) {
  return TRY(unread_bytes(vm, self)).size() / self.format->size;
}

Status check_count(Vm& vm, const char* function, const RecordFormat& format, Values values) {
  if (values.size() == format.value_count) return {};
  return raise(vm, struct_error, "{} expected {} items for packing (got {})", function,
               format.value_count, values.size());
}

// The record at `offset`, which counts from the end if it is negative.
Result<Span<uint8_t>> record_at(Vm& vm, Span<uint8_t> bytes, int64_t offset, size_t size,
                                bool packing) {
  auto start = static_cast<size_t>(offset);
  if (offset < 0) {
    if (-start < size) {
      return raise(vm, struct_error, "{} {} bytes at offset {}",
                   packing ? "no space to pack" : "not enough data to unpack", size, offset);
    }
    if (-start > bytes.size())
      return raise(vm, struct_error, "offset {} out of range for {}-byte buffer", offset,
                   bytes.size());
    start += bytes.size();
  }
  if (start + size <= bytes.size()) return bytes.window(start, size);
  return raise(vm, struct_error,
               "{} requires a buffer of at least {} bytes for {} {} bytes at offset {} (actual "
               "buffer size is {})",
               packing ? "pack_into" : "unpack_from",
               TRY(int_to_str(vm, make_wide_int(vm, start + size))),
               packing ? "packing" : "unpacking", size, offset, bytes.size());
}

template <class Format>
Result<Bytes*> pack(Vm& vm, Format self, Values values) {
  TRY(check_count(vm, "pack", *self.format, values));
  Bytes* record = Bytes::blank(vm, self.format->size);
  TRY(self.format->pack(vm, values, record->bytes()));
  return record;
}

template <class Format>
Status pack_into(Vm& vm, Format self, Values arguments) {
  if (arguments.size() < 2) {
    return raise(vm, struct_error, "pack_into expected {} argument",
                 arguments.empty() ? "buffer" : "offset");
  }
  TRY(check_count(vm, "pack_into", *self.format, arguments.from(2)));
  int64_t offset = TRY(to_index(vm, arguments[1], &exc::IndexError));
  Result<Buffer> buffer = get_buffer(vm, arguments[0]);
  if (buffer.failed()) take_raised(vm);
  if (buffer.failed() || !buffer.take().writable) {
    return raise(vm, exc::TypeError, "argument must be read-write bytes-like object, not {}",
                 type_of(arguments[0]));
  }
  Span<uint8_t> record = TRY(record_at(vm, buffer.take().bytes, offset, self.format->size, true));
  Bytes* packed = TRY(pack(vm, self, arguments.from(2)));
  copy_bytes(vm, record.data(), packed->bytes().data(), record.size());
  return {};
}

template <class Format>
Result<Tuple*> unpack(Vm& vm, Format self, Buffer buffer) {
  if (buffer.size() != self.format->size)
    return raise(vm, struct_error, "unpack requires a buffer of {} bytes", self.format->size);
  return self.format->unpack(vm, buffer.bytes);
}

template <class Format>
Result<Tuple*> unpack_from(Vm& vm, Format self, Buffer buffer, Optional<int64_t> offset) {
  return self.format->unpack(
      vm, TRY(record_at(vm, buffer.bytes, offset.value, self.format->size, false)));
}

template <class Format>
Result<Value> iter_unpack(Vm& vm, Format self, Value source) {
  size_t size = self.format->size;
  if (size == 0)
    return raise(vm, struct_error, "cannot iteratively unpack with a struct of length 0");
  if (TRY(get_buffer(vm, source)).size() % size != 0) {
    return raise(vm, struct_error,
                 "iterative unpacking requires a buffer of a multiple of {} bytes", size);
  }
  auto* iterator = make<UnpackIterator>(vm);
  iterator->format = self.format;
  iterator->source = source;
  return iterator;
}

template <class Format>
size_t record_size(Vm&, Format self) {
  return self.format->size;
}

Str* format_text(Vm&, OwnFormat self) { return self.format->text; }
Struct* struct_new(Vm& vm, Type& cls, Args) { return make<Struct>(vm, cls); }

Status struct_init(Vm& vm, Struct& self, Value format) {
  self.format = TRY(RecordFormat::compile(vm, format));
  return {};
}

void clear_cache(Vm& vm) { vm.state<FormatCache>() = {}; }

constexpr Member kStructMembers[] = {
    constructor<struct_new>(),
    method<struct_init>("__init__", "format"),
    method<pack<OwnFormat>>("pack"),
    method<pack_into<OwnFormat>>("pack_into"),
    method<unpack<OwnFormat>>("unpack"),
    method<unpack_from<OwnFormat>>("unpack_from", "buffer, offset"),
    method<iter_unpack<OwnFormat>>("iter_unpack"),
    property<record_size<OwnFormat>>("size"),
    property<format_text>("format"),
};

Type Struct::klass{{
    .name = "_struct.Struct",
    .layout = layout_of<Struct>(),
    .flags = kSubclassable | kWeakReferable,
    .members = kStructMembers,
    .doc = "A compiled format, which packs values into bytes and unpacks them.",
}};

constexpr Member kIteratorMembers[] = {method<records_left>("__length_hint__")};

Type UnpackIterator::klass{{
    .name = "_struct.unpack_iterator",
    .layout = layout_of<UnpackIterator>(),
    .members = kIteratorMembers,
    .next = next_of<UnpackIterator, next_record>,
}};

constexpr Member kFunctions[] = {
    function<pack<GivenFormat>>("pack"),
    function<pack_into<GivenFormat>>("pack_into"),
    function<unpack<GivenFormat>>("unpack"),
    function<unpack_from<GivenFormat>>("unpack_from", "format, /, buffer, offset"),
    function<iter_unpack<GivenFormat>>("iter_unpack"),
    function<record_size<GivenFormat>>("calcsize"),
    function<clear_cache>("_clearcache"),
};

const NativeModule kModule("_struct", kFunctions, [](Vm& vm, Module& module) {
  module.add(vm, Struct::klass);
  module.add(vm, struct_error);
  module.add(vm, "__doc__", message(vm, "Converts between Python values and C structs in bytes."));
  return Status();
});

}  // namespace
}  // namespace stockade::py
