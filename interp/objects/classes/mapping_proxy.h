// mappingproxy: a read-only view of a mapping. Programs cannot get a plain dict back out of one.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct MappingProxy : Object {
  static Type klass;

  Value mapping;

  static MappingProxy* of(Vm& vm, Value mapping);
};

}  // namespace stockade::py
