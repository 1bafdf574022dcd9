// What the instances of a new class store beyond its base's layout.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// Reads __slots__ from type.attributes, and adds the storage and descriptors for the slots, for
// __dict__ and for __weakref__. `type` has its name, base and bases, and no instances.
Status lay_out_instances(Vm& vm, Type& type);

}  // namespace stockade::py
