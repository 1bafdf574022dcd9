// TimeDelta: datetime.timedelta.
#pragma once

#include "interp/modules/time/calendar.h"
#include "interp/objects/native.h"

namespace stockade::py {

inline constexpr int64_t kMicrosPerSecond = 1000000;
inline constexpr int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;

struct TimeDelta : Object {
  static Type klass;

  int64_t days;
  int64_t micros;  // from 0 to just under a day

  __int128 total() const { return __int128{days} * kMicrosPerDay + micros; }

  // Every span between two dates fits 64 bits, and so cannot fail.
  static TimeDelta* of(Vm& vm, int64_t total_micros);
};

// Correctly rounded.
Result<double> micros_to_seconds(Vm& vm, __int128 micros);

// Adds a constant to a native type as it is completed.
void add_constant(Vm& vm, Type& type, Str* name, Value value);

}  // namespace stockade::py
