// Telling what a bare cell of the heap is, for the searches that jails make of all cells.
#pragma once

#include "interp/jails/nested_jail.h"

namespace stockade::py {

// The object in a scanned cell. Null for an array or a record, and for an instance that keeps its
// attributes in a shape.
Object* object_in(const Vm& vm, Span<std::byte> cell);

// Whether one of the words after the header of the native part of `object` is `target`.
bool has_field(const Object& object, const Object& target);

}  // namespace stockade::py
