// Native functions as Python objects.
#pragma once

#include "interp/objects/native.h"

namespace stockade::py {

// native.__get__(instance, owner); `instance` is empty for access through the class.
Result<Value> bind_native(Vm& vm, Native& native, Value instance, Type& owner);
// "len", "list.append", as error messages name it.
Str* qualified_name_of(Vm& vm, const Native& native);

}  // namespace stockade::py
