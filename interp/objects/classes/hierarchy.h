// Bases, metaclasses and method resolution orders.
//
// Invariant: every class in a type's MRO has a layout that the type's own begins with. Slot
// descriptors rely on it, so each way to change an MRO or an object's class goes through here.
#pragma once

#include "interp/objects/containers/list.h"
#include "interp/objects/containers/tuple.h"

namespace stockade::py {

// The most derived of `declared` and the types of `bases`.
Result<Type*> choose_metaclass(Vm& vm, Type& declared, Tuple& bases);
// The base whose layout includes those of all the others. `bases` is not empty.
Result<Type*> choose_layout_base(Vm& vm, Tuple& bases);
// type.mro(): the C3 order.
Result<List*> linearize(Vm& vm, Type& type);
// Sets type.mro from its metaclass's mro().
Status update_mro(Vm& vm, Type& type);
// `type.__bases__ = bases`
Status assign_bases(Vm& vm, Type& type, Tuple& bases);
// Whether an instance of `from` may become one of `to`. `attribute` is the one being assigned.
Status check_same_layout(Vm& vm, Type& from, Type& to, const char* attribute);

}  // namespace stockade::py
