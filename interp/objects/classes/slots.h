// What the instances of a new class store beyond its base's layout.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// Reads __slots__ from type.attributes, and adds the storage and descriptors for the slots, for
// __dict__ and for __weakref__. `type` has its name, base and bases, and no instances.
Status lay_out_instances(Vm& vm, Type& type);

// In a SlotDescriptor's flags.
inline constexpr uint8_t kReadOnlySlot = 1;
// Shows a native type's pointer to an object, which is never null, as a member_descriptor.
void add_read_only_slot(Vm& vm, Type& type, Str* name, size_t offset);

}  // namespace stockade::py
