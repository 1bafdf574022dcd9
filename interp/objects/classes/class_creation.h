// Making a class: type.__new__ and the class statement.
#pragma once

#include "interp/objects/call.h"

namespace stockade::py {

// type.__new__(metatype, name, bases, namespace, **keywords)
Result<Value> type_new(Vm& vm, Type& metatype, Args args);
// __build_class__(function, name, *bases, **keywords)
Result<Value> build_class(Vm& vm, Args args);
// Whether `name` may be a class's __name__.
Status check_class_name(Vm& vm, Str& name);

}  // namespace stockade::py
