// Slice objects, and the arithmetic that every sequence does with them.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// The `count` indices start, start + step, ..., all inside the sequence.
struct SliceRange {
  int64_t start;
  int64_t stop;
  int64_t step;
  size_t count;
};

// A slice's numbers, clamped to 64 bits. Read the sequence's length only after getting these.
struct SliceBounds {
  int64_t start;
  int64_t stop;
  int64_t step;

  SliceRange over(size_t length) const;
};

// Each may be None. Calls __index__.
Result<SliceBounds> slice_bounds(Vm& vm, Value start, Value stop, Value step);

struct Slice : Object {
  static constexpr Kind kKind = Kind::Slice;
  static Type klass;

  Value start;
  Value stop;
  Value step;

  Result<SliceBounds> bounds(Vm& vm) const { return slice_bounds(vm, start, stop, step); }
  static Slice* of(Vm& vm, Value start, Value stop, Value step);
};

// sequence[slice], which the VM calls without making a Slice.
Value list_slice(Vm& vm, List& list, SliceBounds bounds);
Value tuple_slice(Vm& vm, Tuple& tuple, SliceBounds bounds);
Value str_slice(Vm& vm, Str& text, SliceBounds bounds);

}  // namespace stockade::py
