// collections.deque
#pragma once

#include "interp/modules/collections/ring.h"
#include "interp/objects/type.h"

namespace stockade::py {

struct Deque : Object {
  static Type klass;

  Ring items;
  bool is_bounded;
  size_t bound;  // maxlen

  size_t size() const { return items.size(); }
};

Value deque_iterator(Vm& vm, Deque& deque);
Value deque_reverse_iterator(Vm& vm, Deque& deque);
[[gnu::cold]] Raised raise_deque_mutated(Vm& vm, Type& error);

}  // namespace stockade::py
