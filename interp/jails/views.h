// Iterators, dict views and memory views reach into their container with no check. These functions
// keep one from outlasting its jail's right to the container.
#pragma once

#include "interp/jails/nested_jail.h"

namespace stockade::py {

// For the result of an operation on `source`, which policy has let the running jail touch. A view
// of it becomes a stand-in that asks policy again at each use.
Value lease_if_view(Vm& vm, Value result, Object& source);
// The same for any iterator that `source` has given.
Value lease_iterator(Vm& vm, Value iterator, Object& source);

// Whether a jail that could not touch `container` as `to`'s has it built into an object, as an
// instance has its __dict__. Garbage counts, and `moving` does not.
bool is_built_in(Vm& vm, const Object& container, const Jail& to, const Object& moving);
// Disables the views of `container` whose owners may not touch it.
void revoke_views(Vm& vm, Object& container);

}  // namespace stockade::py
