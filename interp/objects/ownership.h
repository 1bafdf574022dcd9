// The checks that generic operations make once jails nest. interp/jails/ implements them.
//
// Casts and type_of() hide an object that the running jail may not touch (see type.h), so native
// code cannot read one by accident: it falls back on a generic operation, which ends up here.
#pragma once

#include "interp/objects/call.h"

namespace stockade::py {

// An object of some other jail than the one that is running.
inline bool is_foreign(const Vm& vm, Value value) {
  return value.is_object() && value.as_object()->owner != vm.jail_id &&
         !value.as_object()->is_shared();
}

// A borrowed callable.
class Operation {
 public:
  template <class Work>
  Operation(const Work& work)
      : work_(&work), run_([](const void* work) -> Result<Value> {
          return (*static_cast<const Work*>(work))();
        }) {}
  Result<Value> operator()() const { return run_(work_); }

 private:
  const void* work_;
  Result<Value> (*run_)(const void*);
};

// Checks that the running jail may touch a foreign object, then does `operation` as whichever jail
// the object acts as. `operands` are what it hands to the object, and `is_native` says that it only
// calls a native method.
Result<Value> on_foreign(Vm& vm, Value object, Operation operation, Values operands = {},
                         bool is_native = false);
// call_with() once there are nested jails.
Result<Value> call_among_jails(Vm& vm, Value callee, const Args& args);
// The same call with no checks.
Result<Value> call_here(Vm& vm, Value callee, const Args& args);
// Does `operation` with the rights and on the budget of `jail`.
Result<Value> run_as(Vm& vm, Jail& jail, Operation operation);

[[gnu::cold]] Raised raise_outside(Vm& vm);
// A new object that nobody may touch.
Value make_outside_object(Vm& vm);
bool is_guard(Value value);
// Whether native code may set attributes of `object` directly. Policy alone is not enough for one
// that acts as its owner, whom the jail could then have call anything.
bool may_alter(const Vm& vm, Value object);
// bind() for `found`, the attribute `name` of some class in the MRO of `type`.
Result<Value> bind_inherited(Vm& vm, Value found, Str* name, Value instance, Type& type);
// What the running jail gets for `found`, the attribute `name` of a class in the MRO of `type`.
Result<Value> seal_inherited(Vm& vm, Value found, Type& type, Str* name);
// What jailed code gets for a value that it looks up in an outside namespace or cell.
Value seal(Vm& vm, Value value, const Object& found_in);

// Whether `jail` is `ancestor` or lies inside it.
bool is_within(const Jail& jail, const Jail& ancestor);
// The answer to Interrupt::kAlarm: throws LimitReached if the running jail's time is spent.
void check_jail_clocks(Vm& vm);
// Keeps alive every jail whose code could still run. The second then ends the rest.
void mark_jails(Vm& vm, Marker& marker);
void forget_dead_jails(Vm& vm, Marker& marker);
void restore_moved_charges(Vm& vm);

// Lets native code in the running frame see one outside object.
class Grant {
 public:
  Grant(Vm& vm, Value object)
      : vm_(vm), object_(object), frame_(vm.frame), jail_(vm.jail), outer_(vm.grants) {
    vm.grants = this;
  }
  Grant(const Grant&) = delete;
  ~Grant() { vm_.grants = outer_; }

  static bool covers(const Vm& vm, Value object) {
    for (const Grant* grant = vm.grants; grant != nullptr && grant->frame_ == vm.frame;
         grant = grant->outer_) {
      if (grant->object_ == object && grant->jail_ == vm.jail) return true;
    }
    return false;
  }

 private:
  Vm& vm_;
  Value object_;
  const Frame* frame_;
  const Jail* jail_;
  Grant* outer_;
};

// While one exists, new objects belong to another jail, which pays for them. It is for the parts of
// an object that are made at first use. No Python code may run meanwhile.
class OnBehalfOf {
 public:
  OnBehalfOf(Vm& vm, uint16_t owner) : vm_(vm) {
    if (owner != vm.jail_id) [[unlikely]]
      begin(owner);
  }
  OnBehalfOf(const OnBehalfOf&) = delete;
  ~OnBehalfOf() {
    if (running_ != nullptr) [[unlikely]]
      end();
  }

 private:
  void begin(uint16_t owner);
  void end();

  Vm& vm_;
  Jail* running_ = nullptr;
};

}  // namespace stockade::py
