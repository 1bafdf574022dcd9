// What super() does, for the VM to use without making the object.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// The class whose MRO super(type, self) searches.
Result<Type*> super_start(Vm& vm, Type& type, Value self);
// What the MRO of `start` has after `type`, unbound; empty if nothing.
Value lookup_after(Vm& vm, Type& start, Type& type, Str* name);

}  // namespace stockade::py
