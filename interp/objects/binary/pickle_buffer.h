// PickleBuffer: marks a buffer as one that may be pickled out of band. A memoryview of it is a view
// of what it wraps.
#pragma once

#include "interp/objects/binary/memory_view.h"

namespace stockade::py {

struct PickleBuffer : Object {
  static Type klass;

  MemoryView* wrapped;  // null once it is released

  // Raises ValueError once it is released.
  Result<MemoryView*> view(Vm& vm) const;
};

}  // namespace stockade::py
