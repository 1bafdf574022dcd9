// The objects that stay where they are: the jail's, which the host holds by id, and the host's,
// for which the jail holds a HostObject.
#pragma once

#include "interp/embed/port.h"
#include "interp/objects/native.h"
#include "wire/format.h"

namespace stockade::py {

struct HostObject : Object {
  static Type klass, function_klass;

  uint64_t id;
  uint32_t traits;
  Str* name;

  // Once it is garbage, release_dead_host_objects() tells the host.
  static HostObject* of(Vm& vm, const wire::Reference& reference);
};

// The root jail's one.
struct Crossing {
  struct Held {
    const HostObject* object;  // null once it is dead
    uint64_t id;
  };

  Port* port;    // null between calls
  char* window;  // kLargestPart bytes outside the heap, for whichever value is being encoded
  bool is_encoding;
  bool has_dead;
  WeakVector<Held> host_objects;
  Vector<Value> lent;  // by id - 1; a free slot holds the next free id as an integer
  uint64_t first_free;

  static Crossing& of(Vm& vm) { return vm.root_state<Crossing>(); }

  uint64_t lend(Vm& vm, Value object);
  Result<Value> find_lent(Vm& vm, uint64_t id);
  void take_back(uint64_t id);
  void take_back_all(std::string_view ids);
  void release_dead_host_objects();
};

}  // namespace stockade::py
