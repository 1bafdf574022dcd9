// The iterators that walk a sequence by index, and the one that calls a function.
#pragma once

#include "interp/objects/containers/list.h"

namespace stockade::py {

extern Type reversed_type;

Value reversed_list_iterator(Vm& vm, List& list);
// iter(callable, sentinel)
Value make_callable_iterator(Vm& vm, Value callable, Value sentinel);

}  // namespace stockade::py
