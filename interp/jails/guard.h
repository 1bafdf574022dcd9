// Guards and boxes: the two objects through which a value crosses between jails.
//
// The running jail pays for each, whoever owns it, so each keeps its owner's record alive.
#pragma once

#include "interp/jails/nested_jail.h"

namespace stockade::py {

struct Guard : Object {
  enum class Calls : uint8_t { Refused, Inside, Outside };
  static Type klass;

  Value target;
  Jail* home;     // its owner, as whom it works on the target
  Tuple* users;   // of JailObjects; null for any jail
  Tuple* names;   // of interned strs; null for any
  void* ballast;  // as large as a target that was made just for the jail, which so pays for it
  bool reads;
  bool writes;
  Calls calls;
};

// A scalar that jailed code looked up outside. It belongs to the jail of the place where it was.
struct Box : Object {
  static Type klass;

  Value contents;
  Jail* home;
};

// The scalar, if `value` is a box that the running jail may open; otherwise `value`.
Value open_box(Vm& vm, Value value);

// Scalars, and the builtin classes of data and of exceptions. Any other builtin would act with the
// rights of whoever was handed it.
bool is_open_to_all(Value value);
// What the running jail may hand to `receiver`, who serves it: `value` itself, or a checked copy.
Result<Value> admit(Vm& vm, Value value, Jail& receiver);
// Does `operation` as `server`, for the running jail: whatever that jail's objects hand to it
// meanwhile is admitted first.
Result<Value> serve(Vm& vm, Jail& server, Operation operation);
// Whether the running jail may use the guard.
bool may_use(const Vm& vm, const Guard& guard);

}  // namespace stockade::py
