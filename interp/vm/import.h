// The import statement. Native code imports through import_module(), in objects/module.h.
#pragma once

#include "interp/objects/module.h"

namespace stockade::py {

// What the builtin __import__ does. `globals` may be null.
Result<Value> import_name(Vm& vm, Str* name, Dict* globals, Value from_list, int64_t level);
// The statement: calls __import__ from `builtins`, or import_name() if that is still the original.
Result<Value> import_statement(Vm& vm, Dict& builtins, Str* name, Dict& globals, Value locals,
                               Value from_list, int64_t level);
// `from module import name`, with the fallback to sys.modules and CPython's ImportError.
Result<Value> import_attribute(Vm& vm, Value module, Str* name);
// `from module import *`, into any mapping.
Status import_star(Vm& vm, Value module, Value locals);

}  // namespace stockade::py
