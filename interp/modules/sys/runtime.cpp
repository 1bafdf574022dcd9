// The functions of `sys` that look at or tune the running interpreter.
#include "interp/objects/containers/struct_sequence.h"
#include "interp/objects/hooks.h"
#include "interp/objects/module.h"
#include "interp/vm/introspection.h"
#include "interp/vm/tracing.h"

namespace stockade::py {
namespace {

struct Tuning {
  double switch_interval;  // 0 until it is set; there are no threads to switch between
  List* audit_hooks;
};

constexpr const char* kAsyncHookFields[] = {"firstiter", "finalizer"};
StructSequenceType async_hooks{{.name = "asyncgen_hooks", .fields = kAsyncHookFields}};

Result<Value> sys_exit(Vm& vm, OrNone<Value> status) {
  if (status.given && is<Tuple>(status.value))
    return raise_with(vm, exc::SystemExit, as<Tuple>(status.value)->items());
  return raise_with(vm, exc::SystemExit, Values(&status.value, status.given ? 1 : 0));
}

Exception* sys_exception(Vm& vm) { return vm.handled_exception(); }

Tuple* sys_exc_info(Vm& vm) {
  Exception* handled = vm.handled_exception();
  if (handled == nullptr) return Tuple::of(vm, {kNone, kNone, kNone});
  return Tuple::of(vm, {handled->type(), handled, Value(handled->traceback).value_or(kNone)});
}

Result<Value> sys_getframe(Vm& vm, Optional<int> depth) {
  if (Value frame = frame_at_depth(vm, depth.value < 0 ? 0 : static_cast<size_t>(depth.value)))
    return frame;
  return raise(vm, exc::ValueError, "call stack is not deep enough");
}

int64_t sys_getrecursionlimit(Vm& vm) { return vm.jail->recursion_limit; }

Status sys_setrecursionlimit(Vm& vm, int limit) {
  if (limit < 1)
    return raise(vm, exc::ValueError, "recursion limit must be greater or equal than 1");
  return set_recursion_limit(vm, limit);
}

Result<Str*> sys_intern(Vm& vm, Str& text) {
  if (is_exact<Str>(text)) return intern(vm, &text);
  return raise(vm, exc::TypeError, "can't intern subclass of string");
}

Result<Value> size_of(Vm& vm, Value object) {
  Value size = TRY(call_special(vm, "__sizeof__"_s, {object}));
  if (!size) return raise(vm, exc::TypeError, "Type {} doesn't define __sizeof__", type_of(object));
  if (!is_int(size)) return raise(vm, exc::TypeError, "an integer is required");
  if (int_sign(size) < 0) return raise(vm, exc::ValueError, "__sizeof__() should return >= 0");
  return exact_int(vm, size);
}

Result<Value> sys_getsizeof(Vm& vm, Value object, Optional<Value> fallback) {
  Result<Value> size = size_of(vm, object);
  if (size.failed() && fallback.given && catch_raised(vm, exc::TypeError) != nullptr)
    return fallback.value;
  return size;
}

template <Value SystemHooks::* kHook>
Value get_hook(Vm& vm) {
  return (vm.state<SystemHooks>().*kHook).value_or(kNone);
}

template <Value SystemHooks::* kHook>
void set_hook(Vm& vm, Value function) {
  vm.state<SystemHooks>().*kHook = function.is_none() ? Value() : function;
  if (kHook == &SystemHooks::trace || kHook == &SystemHooks::profile) tracing_changed(vm);
}

Result<Value> sys_call_tracing(Vm& vm, Value function, Tuple& args) {
  return call(vm, function, args.items());
}

Tuple* sys_get_asyncgen_hooks(Vm& vm) {
  return async_hooks.make(vm, {get_hook<&SystemHooks::async_first_iteration>(vm),
                               get_hook<&SystemHooks::async_finalizer>(vm)});
}

template <Value SystemHooks::* kHook>
Status set_async_hook(Vm& vm, Value function, const char* name) {
  if (!function) return {};
  if (!function.is_none() && !is_callable(function))
    return raise(vm, exc::TypeError, "callable {} expected, got {}", name, type_of(function));
  set_hook<kHook>(vm, function);
  return {};
}

Status sys_set_asyncgen_hooks(Vm& vm, Optional<Value> first_iteration, Optional<Value> finalizer) {
  TRY(set_async_hook<&SystemHooks::async_finalizer>(vm, finalizer.value, "finalizer"));
  return set_async_hook<&SystemHooks::async_first_iteration>(vm, first_iteration.value,
                                                             "firstiter");
}

int sys_get_origin_depth(Vm& vm) { return vm.state<SystemHooks>().coroutine_origin_depth; }

Status sys_set_origin_depth(Vm& vm, int depth) {
  if (depth < 0) return raise(vm, exc::ValueError, "depth must be >= 0");
  vm.state<SystemHooks>().coroutine_origin_depth = depth;
  return {};
}

double sys_getswitchinterval(Vm& vm) {
  double interval = vm.state<Tuning>().switch_interval;
  return interval > 0 ? interval : 0.005;
}

Status sys_setswitchinterval(Vm& vm, double interval) {
  if (interval <= 0) return raise(vm, exc::ValueError, "switch interval must be strictly positive");
  vm.state<Tuning>().switch_interval = interval;
  return {};
}

// Only the events that Python code announces reach the hooks.
Status sys_audit(Vm& vm, Str& event, Values args) {
  List* hooks = vm.state<Tuning>().audit_hooks;
  ENTER_RECURSION(vm, " in an audit hook");
  for (size_t i = 0; hooks != nullptr && i < hooks->size(); ++i) {
    vm.poll();
    TRY(call(vm, hooks->items[i], {event, Tuple::of(vm, args)}));
  }
  return {};
}

void sys_addaudithook(Vm& vm, Value hook) {
  List*& hooks = vm.state<Tuning>().audit_hooks;
  if (hooks == nullptr) hooks = make<List>(vm);
  hooks->append(vm, hook);
}

// Modules are never torn down: a jail's memory goes all at once.
bool sys_is_finalizing(Vm&) { return false; }

constexpr Member kFunctions[] = {
    function<sys_exit>("exit"),
    function<sys_exception>("exception"),
    function<sys_exc_info>("exc_info"),
    function<sys_getframe>("_getframe"),
    function<sys_getrecursionlimit>("getrecursionlimit"),
    function<sys_setrecursionlimit>("setrecursionlimit"),
    function<sys_intern>("intern"),
    function<sys_getsizeof>("getsizeof", "object, default"),
    function<get_hook<&SystemHooks::trace>>("gettrace"),
    function<set_hook<&SystemHooks::trace>>("settrace"),
    function<get_hook<&SystemHooks::profile>>("getprofile"),
    function<set_hook<&SystemHooks::profile>>("setprofile"),
    function<sys_call_tracing>("call_tracing"),
    function<sys_get_asyncgen_hooks>("get_asyncgen_hooks"),
    function<sys_set_asyncgen_hooks>("set_asyncgen_hooks", "firstiter, finalizer"),
    function<sys_get_origin_depth>("get_coroutine_origin_tracking_depth"),
    function<sys_set_origin_depth>("set_coroutine_origin_tracking_depth", "depth"),
    function<sys_getswitchinterval>("getswitchinterval"),
    function<sys_setswitchinterval>("setswitchinterval"),
    function<sys_audit>("audit"),
    function<sys_addaudithook>("addaudithook", "hook"),
    function<sys_is_finalizing>("is_finalizing"),
};

const NativeModule kPart{"sys", kFunctions};

}  // namespace
}  // namespace stockade::py
