// The class `jail`, and the module `stockade`.
#include <algorithm>
#include <cmath>

#include "interp/heap/account.h"
#include "interp/jails/clocks.h"
#include "interp/jails/guard.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/vm/compile.h"
#include "interp/vm/scrubbing.h"

namespace stockade::py {
namespace {

// Longer than any run, and far from overflowing.
constexpr double kLongestSeconds = 1e9;

// Its record, for a caller that may command it.
Result<NestedJail*> commanded(Vm& vm, JailObject& self) {
  if (self.jail == nullptr) return raise(vm, exc::RuntimeError, "the jail was not made");
  if (!is_within(*self.jail->parent, *vm.jail)) return raise_outside(vm);
  return self.jail;
}

Result<double> checked_limit(Vm& vm, Value value) {
  double limit = TRY(to_double(vm, value));
  if (limit >= 0) return limit;
  return raise(vm, exc::ValueError, "a limit must be zero or more, not {}", TRY(repr(vm, value)));
}

Result<Nanoseconds> time_limit(Vm& vm, Value seconds) {
  double limit = TRY(checked_limit(vm, seconds));
  if (limit == 0 || limit > kLongestSeconds) return 0;
  return std::max<Nanoseconds>(std::llround(limit * kSecond), 1);
}

Status set_memory_limit(Vm& vm, JailObject& self, Value bytes) {
  double limit = TRY(checked_limit(vm, bytes));
  TRY(commanded(vm, self))
      ->account->set_limit(limit > 0x1p60           ? 0
                           : limit > 0 && limit < 1 ? 1
                                                    : static_cast<size_t>(limit));
  return {};
}

Result<size_t> get_memory_limit(Vm& vm, JailObject& self) {
  return TRY(commanded(vm, self))->account->limit();
}

Result<size_t> get_memory_usage(Vm& vm, JailObject& self) {
  const NestedJail& jail = *TRY(commanded(vm, self));
  scrub_before_this_step(vm);
  vm.heap.collect();
  return jail.account->usage();
}

template <Meter NestedJail::* kMeter>
Status set_time_limit(Vm& vm, JailObject& self, Value seconds) {
  Nanoseconds limit = TRY(time_limit(vm, seconds));
  (TRY(commanded(vm, self))->*kMeter).limit = limit;
  return {};
}

template <Meter NestedJail::* kMeter>
Result<double> get_time_limit(Vm& vm, JailObject& self) {
  return static_cast<double>((TRY(commanded(vm, self))->*kMeter).limit) / kSecond;
}

template <Meter NestedJail::* kMeter>
Result<double> get_time_usage(Vm& vm, JailObject& self) {
  const NestedJail& jail = *TRY(commanded(vm, self));
  Instant now = read_clocks(vm);
  return static_cast<double>(
             usage(jail, jail.*kMeter, kMeter == &NestedJail::cpu ? now.cpu : now.time)) /
         kSecond;
}

Result<Value> jail_new(Vm& vm, Type& type, Args) {
  auto* object = make<JailObject>(vm, type);
  object->jail = TRY(make_jail(vm, *object));
  vm.scrubs_stack = true;  // its limit may be far below what counts as a large cell
  return object;
}

Status jail_init(Vm& vm, JailObject& self, Optional<Value> memory, Optional<Value> cpu,
                 Optional<Value> time) {
  if (memory.given) TRY(set_memory_limit(vm, self, memory.value));
  if (cpu.given) TRY(set_time_limit<&NestedJail::cpu>(vm, self, cpu.value));
  if (time.given) TRY(set_time_limit<&NestedJail::time>(vm, self, time.value));
  return {};
}

Result<Value> jail_acquire(Vm& vm, JailObject& self, Value value) {
  NestedJail& jail = *TRY(commanded(vm, self));
  if (!value.is_object() || value.as_object()->is_shared()) return value;
  if (owns(vm, *vm.jail, *value.as_object())) {
    TRY(transfer(vm, *value.as_object(), jail));
  } else if (!is_scalar(value)) {
    return raise_outside(vm);
  }
  return value;
}

Result<Value> jail_release(Vm& vm, JailObject& self, Value value) {
  const NestedJail& jail = *TRY(commanded(vm, self));
  if (!value.is_object() || value.as_object()->owner != jail.id) {
    return raise(vm, exc::ValueError, "the jail does not own this object");
  }
  TRY(transfer(vm, *value.as_object(), *vm.jail));
  return value;
}

// A further limit for one call.
class CallLimit {
 public:
  CallLimit(Meter& meter, Nanoseconds used, Nanoseconds more)
      : meter_(meter), outer_(meter.call_limit) {
    if (more != 0 && (outer_ == 0 || used + more < outer_)) meter.call_limit = used + more;
  }
  CallLimit(const CallLimit&) = delete;
  ~CallLimit() { meter_.call_limit = outer_; }

 private:
  Meter& meter_;
  Nanoseconds outer_;
};

Dict* own_namespace(Vm& vm, NestedJail& jail) {
  if (jail.names == nullptr) {
    auto* names = make<Dict>(vm);
    names->set_name(vm, "__name__"_s, "__main__"_s);
    jail.names = names;
  }
  return jail.names;
}

// Only what the caller owns is the caller's to open.
Status check_namespace(Vm& vm, Dict* names) {
  if (names == nullptr || (owns(vm, *vm.jail, *names) && is_exact<Dict>(names))) return {};
  if (!owns(vm, *vm.jail, *names)) return raise_outside(vm);
  return raise(vm, exc::TypeError, "a namespace must be a plain dict, not '{}'", names->type());
}

Result<Value> jail_execute(Vm& vm, JailObject& self, Value source, OrNone<Dict*> globals,
                           OrNone<Dict*> locals, OrNone<Dict*> inputs, Optional<Value> cpu,
                           Optional<Value> time) {
  Nanoseconds cpu_allowed = cpu.given ? TRY(time_limit(vm, cpu.value)) : 0;
  Nanoseconds time_allowed = time.given ? TRY(time_limit(vm, time.value)) : 0;
  NestedJail& jail = *TRY(commanded(vm, self));
  TRY(check_namespace(vm, globals.value));
  TRY(check_namespace(vm, locals.value));
  auto* compiled = try_as<Code>(source);
  if (compiled == nullptr && !is<Str>(source) && !is_exact<Bytes>(source)) {
    return raise(vm, exc::TypeError,
                 "execute() arg 1 must be a string, bytes or code object, not '{}'",
                 type_of(source));
  }
  if (is<Str>(source)) source = as<Str>(source)->exact(vm);
  Args given = TRY(flatten_arguments(vm, {}, inputs.value));

  Instant now = cpu_allowed != 0 || time_allowed != 0 ? read_clocks(vm) : Instant{};
  CallLimit cpu_limit(jail.cpu, usage(jail, jail.cpu, now.cpu), cpu_allowed);
  CallLimit real_limit(jail.time, usage(jail, jail.time, now.time), time_allowed);
  return run_as(vm, jail, [&]() -> Result<Value> {
    Dict* names = globals.given ? globals.value : own_namespace(vm, jail);
    for (size_t i = 0; i < given.keyword_count(); ++i) {
      vm.poll();
      names->set_name(vm, intern(vm, as<Str>(given.keywords->at(i))), given.keyword_values()[i]);
    }
    Code* code = compiled != nullptr
                     ? compiled->copy(vm)
                     : TRY(compile_source(vm, source, "<string>"_s, SourceMode::ExecWithValue));
    return run_code(vm, *code, *names, locals.value_or(names), nullptr,
                    globals.given || locals.given);
  });
}

Value jail_access(Vm&, JailObject&, Value) { return kNotImplemented; }

constexpr Member kMembers[] = {
    constructor<jail_new>(),
    method<jail_init>("__init__", "memory, cpu, time"),
    method<jail_access>("__access__"),
    method<jail_acquire>("acquire"),
    method<jail_release>("release"),
    method<jail_execute>("execute", "code, globals, locals, *, inputs, cpu, time"),
    method<set_memory_limit>("setmemorylimit"),
    method<get_memory_limit>("getmemorylimit"),
    method<get_memory_usage>("getmemoryusage"),
    method<set_time_limit<&NestedJail::cpu>>("setcpulimit"),
    method<get_time_limit<&NestedJail::cpu>>("getcpulimit"),
    method<get_time_usage<&NestedJail::cpu>>("getcpuusage"),
    method<set_time_limit<&NestedJail::time>>("settimelimit"),
    method<get_time_limit<&NestedJail::time>>("gettimelimit"),
    method<get_time_usage<&NestedJail::time>>("gettimeusage"),
};

Status add_classes(Vm& vm, Module& module) {
  for (Type* type : {&JailObject::klass, &Guard::klass, &exc::JailError, &exc::LimitError,
                     &exc::CPULimitError, &exc::TimeLimitError}) {
    module.add(vm, *type);
  }
  return {};
}

const NativeModule kBuiltins{"builtins", {}, add_classes};
const NativeModule kModule{"stockade", {}, add_classes};

}  // namespace

Type JailObject::klass{{
    .name = "jail",
    .layout = layout_of<JailObject>(),
    .flags = kSubclassable | kWeakReferable,
    .members = kMembers,
    .doc = "A child of the running jail, with its own objects, rights and limits.",
}};

}  // namespace stockade::py
