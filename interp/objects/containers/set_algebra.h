// Operations between a set and any iterable. Each visits and adds keys in CPython's order.
#pragma once

#include "interp/objects/containers/set.h"

namespace stockade::py {

// These change `set`.
using SetUpdate = Status (*)(Vm&, Set& set, Value other);
Status add_all(Vm& vm, Set& set, Value other);
Status keep_common(Vm& vm, Set& set, Value other);
Status discard_all(Vm& vm, Set& set, Value other);
Status toggle_all(Vm& vm, Set& set, Value other);

// These make a new set, or a new frozenset if `set` is one.
using SetOperation = Result<Set*> (*)(Vm&, Set& set, Value other);
Result<Set*> copy_of(Vm& vm, Set& set);
Result<Set*> union_of(Vm& vm, Set& set, Value other);
Result<Set*> intersection(Vm& vm, Set& set, Value other);
Result<Set*> difference(Vm& vm, Set& set, Value other);
Result<Set*> symmetric_difference(Vm& vm, Set& set, Value other);

Result<bool> is_subset(Vm& vm, Set& set, Value other);
Result<bool> is_superset(Vm& vm, Set& set, Value other);
Result<bool> is_disjoint(Vm& vm, Set& set, Value other);

}  // namespace stockade::py
