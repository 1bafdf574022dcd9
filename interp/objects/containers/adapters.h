// The layouts of enumerate and zip, which `for` loops step through without making their tuples.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct Enumerate : Object {
  static Type klass;

  Value iterator;
  Value number;  // an exact int
};

struct Zip : Object {
  static Type klass;

  Tuple* iterators;
  bool strict;
};

}  // namespace stockade::py
