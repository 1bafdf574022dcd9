// Ranges. Their numbers are exact ints of any size.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct Range : Object {
  static constexpr Kind kKind = Kind::Range;
  static Type klass;

  Value start;
  Value stop;
  Value step;
  Value length;
};

// Over a range whose items are all small ints. Other ranges have an iterator of another type.
struct RangeIterator : Object {
  static constexpr Kind kKind = Kind::RangeIterator;
  static Type klass;

  int64_t next;
  int64_t step;
  uint64_t remaining;
};

Value range_iterator(Vm& vm, Range& range);

}  // namespace stockade::py
