// The items of builtin containers, taken without an iterator.
#pragma once

#include "interp/objects/containers/list.h"

namespace stockade::py {

// list.extend(iterable), if that is a dict or a view of one, a set, a range, a str or bytes, and of
// no subclass. Otherwise false. Runs no Python code.
bool append_plain_items(Vm& vm, List& list, Value iterable);

}  // namespace stockade::py
