// NestedJail: a jail that a program has made, and the table of them all.
//
// The record and its id last for as long as its `jail` object or any object that it owns.
#pragma once

#include "interp/heap/account.h"
#include "interp/objects/ownership.h"
#include "limits/clock.h"

namespace stockade::py {

// One of a jail's two clocks. It runs while the jail, or one inside it, is on the stack.
struct Meter {
  Nanoseconds used;     // before the present stay
  Nanoseconds started;  // of the present stay
  Nanoseconds limit;    // 0 for none, here and below
  Nanoseconds call_limit;
};

struct NestedJail : Jail {
  static constexpr uint16_t kDeepest = 64;

  Meter cpu;
  Meter time;
  uint32_t stays;  // entries into it, or into jails inside it, that have not ended
  Dict* names;     // what execute() uses when it is given no namespace

  // Null for the root.
  static NestedJail* of(Jail& jail) {
    return jail.parent != nullptr ? static_cast<NestedJail*>(&jail) : nullptr;
  }
  NestedJail* nested_parent() const { return of(*parent); }
};

struct JailObject : Object {
  static Type klass;

  NestedJail* jail;
};

// A child of the running jail, which pays for the record.
Result<NestedJail*> make_jail(Vm& vm, JailObject& object);

// Rules 1 and 2 of ownership: no policy is asked.
inline bool owns(const Vm& vm, const Jail& jail, const Object& object) {
  return object.owner == jail.id ||
         (!object.is_shared() && !vm.jails.empty() && is_within(vm.owner_of(object), jail));
}
bool is_scalar(Value value);

// Rule 3 as well.
Status require_access(Vm& vm, Object& object);

// Gives `object` and its charge to `to`. Fails, with nothing moved, if it cannot go or does not
// fit.
Status transfer(Vm& vm, Object& object, Jail& to);
// During a collection: the reached cells that have been given to a jail, with that jail.
void for_each_received_cell(Vm& vm, Marker& marker, CellVisitor visit);
void forget_dead_transfers(Vm& vm, Marker& marker);
void reuse_jail_ids(Vm& vm);

}  // namespace stockade::py
