// The arguments after * and **, and the errors that name the callee.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// Adds callee(**mapping)'s keywords to those that it already has.
Status merge_keywords(Vm& vm, Dict& keywords, Value mapping, Value callee);
Result<Tuple*> starred_arguments(Vm& vm, Value iterable, Value callee);

}  // namespace stockade::py
