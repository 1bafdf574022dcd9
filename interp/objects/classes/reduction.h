// How pickle and copy take apart an object that says nothing of its own.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

Result<Value> object_getstate(Vm& vm, Value self);
Result<Value> object_reduce(Vm& vm, Value self);
Result<Value> object_reduce_ex(Vm& vm, Value self, int protocol);

}  // namespace stockade::py
