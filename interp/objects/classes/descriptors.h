// property, classmethod and staticmethod, whose layouts are in attributes.h.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// Whether `function`, which may be empty, has a true __isabstractmethod__.
Result<bool> is_abstract(Vm& vm, Value function);

}  // namespace stockade::py
