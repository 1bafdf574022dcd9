// types.SimpleNamespace.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct Namespace : Object {
  static Type klass;

  Dict* dict;  // never null

  static Namespace* of(Vm& vm, Dict* attributes);
};

}  // namespace stockade::py
