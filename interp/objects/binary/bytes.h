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

struct ByteArray : Object {
  static constexpr Kind kKind = Kind::ByteArray;
  static Type klass;

  Vector<uint8_t> bytes;
};

// The contiguous bytes of an object. It needs no release: if the object is resized meanwhile, the
// collector keeps the old block, so using it stays safe.
struct Buffer {
  Span<uint8_t> bytes;
  bool writable = false;
  const char* format = "B";  // of its items, as `struct` spells it
  uint32_t item_size = 1;

  size_t size() const { return bytes.size(); }
  std::string_view text() const { return {reinterpret_cast<const char*>(bytes.data()), size()}; }
};

inline bool has_buffer(Value value) { return type_of(value).buffer != nullptr; }
// Else "a bytes-like object is required, not ...".
Result<Buffer> get_buffer(Vm& vm, Value value);

}  // namespace stockade::py
