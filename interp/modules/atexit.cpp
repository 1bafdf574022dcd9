// `atexit`: functions to call as the program ends.
#include "interp/modules/sys/startup.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

struct Callback {
  Value function;  // empty once it is unregistered
  Tuple* positional;
  Dict* keywords;
};

struct Callbacks {
  Vector<Callback> all;
};

Result<Value> atexit_register(Vm& vm, Args args) {
  if (args.count == 0)
    return raise(vm, exc::TypeError, "register() takes at least 1 argument (0 given)");
  if (!is_callable(args[0]))
    return raise(vm, exc::TypeError, "the first argument must be callable");
  vm.state<Callbacks>().all.push(
      vm, {args[0], Tuple::of(vm, args.positional().from(1)), args.keyword_dict(vm)});
  return args[0];
}

Status atexit_unregister(Vm& vm, Value function) {
  for (Callback& callback : vm.state<Callbacks>().all.view()) {
    vm.poll();
    if (callback.function && TRY(equal(vm, callback.function, function))) callback = {};
  }
  return {};
}

void atexit_clear(Vm& vm) { vm.state<Callbacks>().all.reset(); }
size_t atexit_count(Vm& vm) { return vm.state<Callbacks>().all.size(); }

constexpr Member kFunctions[] = {
    function<atexit_register>("register"),          function<atexit_unregister>("unregister"),
    function<run_exit_callbacks>("_run_exitfuncs"), function<atexit_clear>("_clear"),
    function<atexit_count>("_ncallbacks"),
};

const NativeModule kModule{"atexit", kFunctions};

}  // namespace

void run_exit_callbacks(Vm& vm) {
  auto* callbacks = vm.existing_state<Callbacks>();
  if (callbacks == nullptr) return;
  // Those that a callback registers do not run.
  for (size_t left = callbacks->all.size(); left-- > 0;) {
    vm.poll();
    if (left >= callbacks->all.size()) continue;
    Callback callback = callbacks->all[left];
    callbacks->all[left] = {};
    if (callback.function &&
        call_with_dict(vm, callback.function, callback.positional->items(), callback.keywords)
            .failed())
      report_unraisable_as(vm, "Exception ignored in atexit callback"_s, callback.function);
  }
  atexit_clear(vm);
}

}  // namespace stockade::py
