// `_thread`, for a jail's one thread: locks work, and no other thread can start.
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr int kOnlyThread = 1;
constexpr double kLongestTimeout = 9223372036.0;

struct Lock : Object {
  static Type klass;
  bool is_held;
};

struct RecursiveLock : Object {
  static Type klass;
  int64_t depth;
};

struct Local : Object {
  static Type klass;
  Dict* dict;
};

Status check_timeout(Vm& vm, Optional<bool> blocks, Optional<double> timeout) {
  if (timeout.value_or(-1) == -1) return {};
  if (!blocks.value_or(true))
    return raise(vm, exc::ValueError, "can't specify a timeout for a non-blocking call");
  if (!(timeout.value >= 0)) return raise(vm, exc::ValueError, "timeout value must be positive");
  if (timeout.value > kLongestTimeout)
    return raise(vm, exc::OverflowError, "timeout value is too large");
  return {};
}

Lock* allocate_lock(Vm& vm) { return make<Lock>(vm); }

Result<bool> lock_acquire(Vm& vm, Lock& self, Optional<bool> blocks, Optional<double> timeout) {
  TRY(check_timeout(vm, blocks, timeout));
  if (!self.is_held) return self.is_held = true;
  if (!blocks.value_or(true)) return false;
  if (timeout.value_or(-1) == -1) {
    return raise(vm, exc::RuntimeError,
                 "deadlock: the lock is held, and threads that could release it are not available "
                 "in the jail");
  }
  TRY(call(vm, TRY(import_from(vm, "time"_s, "sleep"_s)), {make_float(vm, timeout.value)}));
  return false;
}

Status lock_release(Vm& vm, Lock& self) {
  if (!self.is_held) return raise(vm, exc::RuntimeError, "release unlocked lock");
  self.is_held = false;
  return {};
}

Status lock_exit(Vm& vm, Lock& self, Values) { return lock_release(vm, self); }
void lock_reset(Vm&, Lock& self) { self.is_held = false; }

Str* lock_repr(Vm& vm, Lock& self) {
  return message(vm, "<{} _thread.lock object at {}>", self.is_held ? "locked" : "unlocked",
                 Address{self});
}

constexpr Member kLockMembers[] = {
    method<lock_acquire>("acquire", "blocking, timeout"),
    method<lock_acquire>("__enter__", "blocking, timeout"),
    method<lock_release>("release"),
    method<lock_exit>("__exit__"),
    method<binding::read_field<&Lock::is_held>>("locked"),
    method<lock_reset>("_at_fork_reinit"),
    method<lock_repr>("__repr__"),
};

RecursiveLock* recursive_new(Vm& vm, Type& type, Args) { return make<RecursiveLock>(vm, type); }

Result<bool> recursive_acquire(Vm& vm, RecursiveLock& self, Optional<bool> blocks,
                               Optional<double> timeout) {
  TRY(check_timeout(vm, blocks, timeout));
  if (self.depth == INT64_MAX)
    return raise(vm, exc::OverflowError, "Internal lock count overflowed");
  ++self.depth;
  return true;
}

Status recursive_release(Vm& vm, RecursiveLock& self) {
  if (self.depth <= 0) return raise(vm, exc::RuntimeError, "cannot release un-acquired lock");
  --self.depth;
  return {};
}

Status recursive_exit(Vm& vm, RecursiveLock& self, Values) { return recursive_release(vm, self); }
bool recursive_is_owned(Vm&, RecursiveLock& self) { return self.depth > 0; }
void recursive_reset(Vm&, RecursiveLock& self) { self.depth = 0; }

Result<Tuple*> recursive_release_all(Vm& vm, RecursiveLock& self) {
  Tuple* saved = Tuple::of(vm, {make_int(vm, self.depth), Value::small(kOnlyThread)});
  TRY(recursive_release(vm, self));
  self.depth = 0;
  return saved;
}

Status recursive_restore(Vm& vm, RecursiveLock& self, Tuple& saved) {
  if (saved.size() != 2)
    return raise(vm, exc::TypeError, "_acquire_restore() argument must be a pair");
  self.depth = TRY(to_int64_argument(vm, saved.at(0)));
  return {};
}

Str* recursive_repr(Vm& vm, RecursiveLock& self) {
  return message(vm, "<{} {} object owner={} count={} at {}>",
                 self.depth > 0 ? "locked" : "unlocked", self.type(),
                 self.depth > 0 ? kOnlyThread : 0, self.depth, Address{self});
}

constexpr Member kRecursiveMembers[] = {
    constructor<recursive_new>(),
    method<recursive_acquire>("acquire", "blocking, timeout"),
    method<recursive_acquire>("__enter__", "blocking, timeout"),
    method<recursive_release>("release"),
    method<recursive_exit>("__exit__"),
    method<recursive_is_owned>("_is_owned"),
    method<recursive_release_all>("_release_save"),
    method<recursive_restore>("_acquire_restore"),
    method<recursive_reset>("_at_fork_reinit"),
    method<recursive_repr>("__repr__"),
};

Result<Local*> local_new(Vm& vm, Type& type, Args args) {
  if (!args.all().empty() && type.special(Special::Init) == object_type.special(Special::Init))
    return raise(vm, exc::TypeError, "Initialization arguments are not supported");
  return make<Local>(vm, type);
}

constexpr Member kLocalMembers[] = {constructor<local_new>(), kDictMember};

Type Lock::klass{{.name = "_thread.lock",
                  .layout = layout_of<Lock>(),
                  .flags = kWeakReferable,
                  .members = kLockMembers}};
Type RecursiveLock::klass{{
    .name = "_thread.RLock",
    .layout = layout_of<RecursiveLock>(),
    .flags = kSubclassable | kWeakReferable,
    .members = kRecursiveMembers,
}};
Type Local::klass{{
    .name = "_thread._local",
    .layout = layout_of<Local>(),
    .flags = kSubclassable | kWeakReferable,
    .members = kLocalMembers,
}};

Result<Value> start_new_thread(Vm& vm, Args) {
  return raise(vm, exc::RuntimeError,
               "can't start new thread: threads are not available in the jail");
}

int get_ident(Vm&) { return kOnlyThread; }
int count_other_threads(Vm&) { return 0; }
int stack_size(Vm&, Optional<int64_t>) { return 0; }
Result<Value> exit_thread(Vm& vm) { return raise_with(vm, exc::SystemExit, {}); }
Status interrupt_main(Vm& vm, Optional<int> signal) {
  constexpr int kInterrupt = 2;
  Value number = Value::small(signal.value_or(kInterrupt));
  Value handler = TRY(call(vm, TRY(import_from(vm, "_signal"_s, "getsignal"_s)), {number}));
  if (is_callable(handler)) TRY(call(vm, handler, {number, kNone}));
  return {};
}

Status initialize(Vm& vm, Module& module) {
  module.add(vm, "LockType", Lock::klass);
  module.add(vm, RecursiveLock::klass);
  module.add(vm, Local::klass);
  module.add(vm, "error", exc::RuntimeError);
  module.add(vm, "TIMEOUT_MAX", make_float(vm, kLongestTimeout));
  return {};
}

constexpr Member kFunctions[] = {
    function<allocate_lock>("allocate_lock"),
    function<allocate_lock>("_set_sentinel"),
    function<start_new_thread>("start_new_thread"),
    function<get_ident>("get_ident"),
    function<get_ident>("get_native_id"),
    function<count_other_threads>("_count"),
    function<stack_size>("stack_size"),
    function<exit_thread>("exit"),
    function<interrupt_main>("interrupt_main"),
};

const NativeModule kModule{"_thread", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
