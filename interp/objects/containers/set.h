// Set: the layout of set and frozenset. Its size is `count`. It iterates in CPython's order.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct SetEntry {
  Value key;
  int64_t hash;
};

struct Set : Object {
  static constexpr Kind kKind = Kind::Set;
  static Type klass;
  static Type frozen_klass;

  SetEntry* table;
  size_t mask;
  size_t filled;
  int64_t cached_hash;
  size_t finger;

  size_t size() const { return count; }
  // For `for (size_t at = 0; Value key = set.next(at);)`. Safe if the set changes.
  Value next(size_t& position) const;
  Result<bool> contains(Vm& vm, Value key);
  Status add(Vm& vm, Value key);
  Result<bool> discard(Vm& vm, Value key);
  Status update(Vm& vm, Value iterable);
};

}  // namespace stockade::py
