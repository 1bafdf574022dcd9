// The `__dict__` attribute, for any type whose instances have one.
#pragma once

#include "interp/objects/attributes.h"
#include "interp/objects/native.h"

namespace stockade::py {

Result<Value> get_dict_attribute(Vm& vm, Value self);
Status set_dict_attribute(Vm& vm, Value self, Optional<Value> value);
inline constexpr Member kDictMember = property<get_dict_attribute, set_dict_attribute>("__dict__");

// Else "attribute name must be string, not ...".
Result<Str*> attribute_name(Vm& vm, Value name);

}  // namespace stockade::py
