// Bytes, and the buffer protocol.
#pragma once

#include <string_view>

#include "interp/objects/type.h"

namespace stockade::py {

// `count` bytes follow the header.
struct Bytes : Object {
  static constexpr Kind kKind = Kind::Bytes;
  static Type klass;

  size_t size() const { return count; }
  Span<uint8_t> bytes() { return {reinterpret_cast<uint8_t*>(this + 1), count}; }
  std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), count}; }

  // Zeros, for the caller to fill.
  static Bytes* blank(Vm& vm, size_t size);
  static Bytes* of(Vm& vm, ByteView bytes);
  static Bytes* of(Vm& vm, std::string_view bytes) {
    return of(vm, ByteView(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()));
  }
};

// A field of each object that lends out memory and can also be resized.
struct Exports {
  size_t views;  // memoryviews that are neither released nor known to be garbage

  // Whether a live memoryview shows the memory. It collects garbage before it says so.
  bool in_use(Vm& vm) { return views != 0 && recount(vm) != 0; }
  size_t recount(Vm& vm);
  // Raises BufferError if in_use().
  Status check_resizable(Vm& vm);
};

struct ByteArray : Object {
  static constexpr Kind kKind = Kind::ByteArray;
  static Type klass;

  Vector<uint8_t> bytes;  // change its size only after exports.check_resizable()
  const void* block;      // keeps the bytes alive once `del b[:n]` has misaligned their start
  Exports exports;

  static ByteArray* of(Vm& vm, ByteView bytes);
  // New bytes are zeros.
  Status resize(Vm& vm, size_t size);
};

// The contiguous bytes of an object. It needs no release: if the object is resized meanwhile, the
// collector keeps the old block, so using it stays safe.
struct Buffer {
  Span<uint8_t> bytes;
  bool writable = false;
  const char* format = "B";  // of its items, as `struct` spells it
  uint32_t item_size = 1;
  Exports* exports = nullptr;  // the exporter's, if it can be resized

  size_t size() const { return bytes.size(); }
  std::string_view text() const { return {reinterpret_cast<const char*>(bytes.data()), size()}; }
};

inline bool has_buffer(Value value) { return type_of(value).buffer != nullptr; }
// Else "a bytes-like object is required, not ...".
Result<Buffer> get_buffer(Vm& vm, Value value);
// memoryview(exporter)
Result<Value> make_memory_view(Vm& vm, Value exporter);
// What the value's __bytes__ returns; null if it has none.
Result<Bytes*> call_bytes_method(Vm& vm, Value value);
// bytes(source), for a buffer or an iterable of ints. It does not call __bytes__.
Result<Bytes*> to_bytes(Vm& vm, Value source);

}  // namespace stockade::py
