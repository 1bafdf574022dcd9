// Set: the layout of set and frozenset. Its size is `count`. It iterates in CPython's order.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct SetEntry {
  Value key;     // empty if the entry is unused or removed
  int64_t hash;  // then 0 or -1
};

struct Set : Object {
  static constexpr Kind kKind = Kind::Set;
  static Type klass;
  static Type frozen_klass;

  SetEntry* table;  // null until the first key is added
  size_t mask;
  size_t filled;        // entries, removed ones included
  int64_t cached_hash;  // of a frozenset; 0 until it is known
  size_t finger;        // where pop() looks first

  size_t size() const { return count; }
  // For `for (size_t at = 0; Value key = set.next(at);)`. Safe if the set changes.
  Value next(size_t& position) const;
  Result<bool> contains(Vm& vm, Value key);
  Status add(Vm& vm, Value key);
  Result<bool> discard(Vm& vm, Value key);
  Status update(Vm& vm, Value iterable);

  // The same, for callers that know the hash. next_entry() gives an empty key at the end.
  SetEntry next_entry(size_t& position) const {
    for (size_t at = position; count != 0 && at <= mask; ++at) {
      if (!table[at].key) continue;
      position = at + 1;
      return table[at];
    }
    return {};
  }
  Result<bool> contains(Vm& vm, SetEntry wanted);
  Status add(Vm& vm, SetEntry entry);
  Result<bool> discard(Vm& vm, SetEntry wanted);

  Value pop();  // empty if there is nothing
  void clear();
  // Rebuilds the table if much of it is removed entries.
  void tidy(Vm& vm);
};

}  // namespace stockade::py
