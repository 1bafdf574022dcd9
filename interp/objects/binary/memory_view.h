// MemoryView: a window on the memory of another object.
//
// Invariant: until it is released, every index within the dimensions addresses an item inside
// `block`, which the view keeps alive whatever the exporter does. Any Python code can release a
// view, so check() it again after running some.
#pragma once

#include "interp/objects/binary/bytes.h"

namespace stockade::py {

struct Dimension {
  size_t length;
  int64_t stride;  // in bytes
};

// `count` Dimensions follow.
struct MemoryView : Object {
  static constexpr size_t kMostDimensions = 64;
  static Type klass;

  Value exporter;    // empty once released
  Exports* exports;  // that count this view, or null
  const void* block;
  uint8_t* first;  // the item whose indices are all 0
  Str* format;
  size_t item_size;
  int64_t cached_hash;
  bool writable;

  Span<Dimension> dimensions() { return {reinterpret_cast<Dimension*>(this + 1), count}; }
  size_t item_count();
  size_t byte_count() { return item_count() * item_size; }
  // `order` is 'C', 'F' or 'A' for either.
  bool is_contiguous(char order = 'C');
  // The address of the nth item in C's or Fortran's order.
  uint8_t* item_at(size_t n, char order = 'C');
  // The items, borrowed if they are contiguous in that order, and else copied.
  ByteView flattened(Vm& vm, char order = 'C');

  // Raises ValueError once it is released.
  Status check(Vm& vm) const;
  void release();
  // Another view of the same items. This one is not released.
  MemoryView* copy(Vm& vm);
  // The same with room for other dimensions, which the caller sets.
  MemoryView* reshaped(Vm& vm, size_t dimension_count);

  static Result<MemoryView*> of(Vm& vm, Value exporter);
};

// The bytes of any object that has a buffer, contiguous or not.
Result<ByteView> flattened_bytes(Vm& vm, Value exporter);

}  // namespace stockade::py
