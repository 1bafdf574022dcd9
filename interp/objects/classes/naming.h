// How classes are named in reprs, and what dir() finds in them.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// type.__module__; the empty Value if it has none.
Value module_of(Vm& vm, Type& type);
// "module.Outer.Inner", or the bare name for a builtin.
Str* full_name_of(Vm& vm, Type& type);
// Adds the keys of the __dict__ of `type` and of all its __bases__ to `names`.
Status collect_class_names(Vm& vm, Dict& names, Value type);

}  // namespace stockade::py
