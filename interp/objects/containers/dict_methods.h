// The methods of dict that its native subclasses build on.
#pragma once

#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/support.h"

namespace stockade::py {

Status dict_init(Vm& vm, Dict& self, Args args);
Result<Str*> dict_repr(Vm& vm, Dict& self);
Result<bool> dicts_equal(Vm& vm, Dict& left, Dict& right);
Result<Value> dict_set_default(Vm& vm, Dict& self, Value key, Optional<Value> fallback);
Result<Value> dict_pop(Vm& vm, Dict& self, Value key, Optional<Value> fallback);
Result<Tuple*> dict_pop_item(Vm& vm, Dict& self);
Result<Value> dict_from_keys(Vm& vm, Type& cls, Value keys, Optional<Value> value);

}  // namespace stockade::py
