// What a program is told when an import fails.
#pragma once

#include "interp/objects/errors.h"

namespace stockade::py {

Raised raise_import_error(Vm& vm, Type& type, Str* text, Value name, Value path = {});
// "No module named 'x'", and why, if it is known to need native code.
Result<Str*> describe_missing_module(Vm& vm, Str& name);
// For a compiled extension that was found on sys.path.
Raised raise_native_extension(Vm& vm, Value name, Value path);

}  // namespace stockade::py
