// The descriptor of a namedtuple's field.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct TupleGetter : Object {
  static Type klass;

  int64_t index;  // may be outside the tuple
  Value doc;
};

}  // namespace stockade::py
