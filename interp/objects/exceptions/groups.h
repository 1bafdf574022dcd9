// What `except*` does with exception groups.
#pragma once

#include "interp/objects/containers/list.h"
#include "interp/objects/errors.h"

namespace stockade::py {

// Each is an exception or None.
struct GroupParts {
  Value match;
  Value rest;
};

// SplitGroup. `caught` is an exception or None; a naked one that matches is wrapped in a group.
// It checks that `classes` is something that `except*` may name.
Result<GroupParts> split_for_except_star(Vm& vm, Value caught, Value classes);
// MergeGroups: the exception that leaves the statement, or None. `raised` holds exceptions and
// Nones.
Result<Value> merge_after_except_star(Vm& vm, Value caught, List& raised);

}  // namespace stockade::py
