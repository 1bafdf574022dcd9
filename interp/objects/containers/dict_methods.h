// The methods of dict that its native subclasses build on.
#pragma once

#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/support.h"

namespace stockade::py {

Status dict_init(Vm& vm, Dict& self, Args args);
Result<Str*> dict_repr(Vm& vm, Dict& self);
Result<bool> dicts_equal(Vm& vm, Dict& left, Dict& right);
Result<Value> dict_from_keys(Vm& vm, Type& cls, Value keys, Optional<Value> value);

}  // namespace stockade::py
