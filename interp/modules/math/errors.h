// What math and cmath share: their two errors, and the test for closeness.
#pragma once

#include "interp/objects/module.h"

namespace stockade::py {

inline Raised raise_domain_error(Vm& vm) { return raise(vm, exc::ValueError, "math domain error"); }
inline Raised raise_range_error(Vm& vm) {
  return raise(vm, exc::OverflowError, "math range error");
}

// isclose() for two numbers of these sizes that lie `distance` apart.
inline Result<bool> within_tolerance(Vm& vm, bool same, double distance, double larger_size,
                                     Optional<double> relative, Optional<double> absolute) {
  if (relative.value < 0 || absolute.value < 0)
    return raise(vm, exc::ValueError, "tolerances must be non-negative");
  if (same || __builtin_isinf(larger_size)) return same;
  return distance <= relative.value_or(1e-9) * larger_size || distance <= absolute.value;
}

}  // namespace stockade::py
