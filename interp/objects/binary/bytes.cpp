#include "interp/objects/binary/bytes.h"

#include "interp/objects/binary/methods.h"

namespace stockade::py {

template <>
Type text_methods::Iterator<Bytes>::klass{iterator_spec<Iterator<Bytes>>("bytes_iterator")};

namespace {

using namespace text_methods;

constinit Bytes empty_bytes{{.shape = &Bytes::klass.root, .kind = Kind::Bytes}};

// What the heap is asked for: too much, if the header cannot count it.
constexpr size_t room_for(size_t size) { return size <= UINT32_MAX ? size : SIZE_MAX; }

Bytes* blank_instance(Vm& vm, Type& subclass, size_t size) {
  auto* bytes = make<Bytes>(vm, subclass, room_for(size));
  bytes->count = static_cast<uint32_t>(size);
  return bytes;
}

Result<Bytes*> bytes_new(Vm& vm, Type& cls, Optional<Value> source, Optional<Str*> encoding,
                         Optional<Str*> errors) {
  Bytes* given = nullptr;
  if (source.given && !encoding.given && !errors.given && !source.value.is_small())
    given = TRY(call_bytes_method(vm, source.value));
  if (given != nullptr && &cls == &Bytes::klass) return given;
  InitialBytes initial =
      given != nullptr
          ? InitialBytes{given->bytes()}
          : TRY(initial_bytes(vm, Bytes::klass, source.value, encoding.value, errors.value));
  size_t size = initial.bytes.size() + initial.zeros;
  if (size > INT64_MAX - sizeof(Bytes))
    return raise(vm, exc::OverflowError, "byte string is too large");
  Bytes* bytes = &cls == &Bytes::klass ? Bytes::blank(vm, size) : blank_instance(vm, cls, size);
  copy_bytes(vm, bytes->bytes().data(), initial.bytes.data(), initial.bytes.size());
  return bytes;
}

int64_t bytes_hash(Vm& vm, Bytes& self) { return hash_bytes(vm, self.text()); }

Tuple* bytes_new_arguments(Vm& vm, Bytes& self) { return Tuple::of(vm, {unchanged(vm, self)}); }

size_t bytes_size(Vm&, Bytes& self) { return sizeof(Bytes) + self.size(); }

constexpr Member kMembers[] = {
    constructor<bytes_new>("source, encoding, errors"),
    method<unchanged<Bytes>>("__bytes__"),
    method<bytes_hash>("__hash__"),
    method<bytes_new_arguments>("__getnewargs__"),
    method<bytes_size>("__sizeof__"),
};

}  // namespace

Type Bytes::klass{{
    .name = "bytes",
    .layout = layout_of<Bytes>(),
    .flags = kSubclassable | kVariableSize | kMatchesSelf,
    .members = kMembers,
    .more_members = kBinaryShared<Bytes>.members,
    .buffer = buffer_of<Bytes>,
    .doc = "bytes(iterable_of_ints) -> bytes\n"
           "bytes(string, encoding[, errors]) -> bytes\n\n"
           "An immutable sequence of bytes. An int gives that many zeros, and a buffer a copy.",
}};

Bytes* Bytes::blank(Vm& vm, size_t size) {
  if (size == 0) return &empty_bytes;
  auto* bytes = make<Bytes>(vm, room_for(size), Contents::Data);
  bytes->count = static_cast<uint32_t>(size);
  return bytes;
}

Bytes* Bytes::of(Vm& vm, ByteView bytes) {
  Bytes* copy = blank(vm, bytes.size());
  copy_bytes(vm, copy->bytes().data(), bytes.data(), bytes.size());
  return copy;
}

Result<Buffer> get_buffer(Vm& vm, Value value) {
  if (BufferFunction buffer = type_of(value).buffer) return buffer(vm, *value.as_object());
  return raise(vm, exc::TypeError, "a bytes-like object is required, not '{}'", type_of(value));
}

Result<Bytes*> call_bytes_method(Vm& vm, Value value) {
  Value result = TRY(call_special(vm, "__bytes__"_s, {value}));
  if (!result) return nullptr;
  if (auto* bytes = try_as<Bytes>(result)) return bytes;
  return raise(vm, exc::TypeError, "__bytes__ returned non-bytes (type {})", type_of(result));
}

Result<Bytes*> to_bytes(Vm& vm, Value source) {
  if (auto* bytes = try_exact<Bytes>(source)) return bytes;
  return Bytes::of(vm, TRY(bytes_from(vm, Bytes::klass, source)));
}

}  // namespace stockade::py
