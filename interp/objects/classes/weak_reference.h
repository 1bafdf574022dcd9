// Weak references.
//
// Objects have no room for them: a per-jail table leads from each target to a chain of its
// references. The collector sees neither the table nor the chains, and prunes both after marking.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// A pointer that keeps nothing alive, as it is stored odd. All zeros is null.
template <class T>
class Hidden {
 public:
  T* get() const { return reinterpret_cast<T*>(bits_ & ~uintptr_t{1}); }
  void set(T* pointer) { bits_ = reinterpret_cast<uintptr_t>(pointer) | 1; }

 private:
  uintptr_t bits_ = 0;
};

// What references and proxies share.
struct WeakLink : Object {
  Hidden<Object> target;  // null once it has died
  Hidden<WeakLink> next;  // to the same target
  Value callback;         // empty if there is none, or once it has been called
  WeakLink* next_due;     // whose callback waits
};

struct WeakReference : WeakLink {
  static Type klass;

  int64_t cached_hash;  // known once `flags` is not 0
};

// An instance of `type`, whose layout extends WeakLink. A native type with no callback gives the
// same one each time. `callback` may be empty.
Result<WeakLink*> make_weak_link(Vm& vm, Type& type, Value target, Value callback);
// The head of the target's chain, or null. Any allocation may shorten the chain.
WeakLink* first_weak_reference(Vm& vm, Value target);

}  // namespace stockade::py
