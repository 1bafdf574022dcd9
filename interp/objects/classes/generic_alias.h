// list[int] and int | str.
#pragma once

#include "interp/objects/containers/tuple.h"

namespace stockade::py {

struct GenericAlias : Object {
  static Type klass;

  Value origin;
  Tuple* arguments;
  Tuple* parameters;  // null until they are needed
  bool starred;
};

struct UnionType : Object {
  static Type klass;

  Tuple* arguments;  // what isinstance() and issubclass() try
  Tuple* parameters;
};

Result<Value> make_generic_alias(Vm& vm, Type& origin, Value arguments);
// left | right, or NotImplemented.
Result<Value> make_union(Vm& vm, Value left, Value right);

}  // namespace stockade::py
