// Entering the bytecode from native code, and turning what C++ threw back into Python's terms.
#include "interp/objects/containers/dict.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/ownership.h"
#include "interp/vm/ops/handlers.h"
#include "interp/vm/tracing.h"
#include "interp/vm/unwinding.h"

namespace stockade::py {
namespace {

Result<Value> enter(Vm& vm, Frame& frame) {
  frame.exit |= Frame::kToNative;
  return run(vm, vm.interrupt.pending() != 0 ? answer_interrupt : frame.pc->handler);
}

}  // namespace

Result<Value> run(Vm& vm, Handler first) {
  bool out_of_memory = false;
  for (bool thrown = false;; thrown = true, first = unwind) {
    try {
      if (thrown) [[unlikely]]
        raise_from_native_throw(vm, out_of_memory);
      return first(vm, *vm.frame, vm.frame->pc, junk());
    } catch (const OutOfMemory&) {
      out_of_memory = true;
    } catch (const Interrupted&) {
      if (vm.is_nested()) {  // Ctrl-C is for the root, and no jail may swallow it
        abandon_frames(vm);
        throw;
      }
      out_of_memory = false;
    } catch (const LimitReached&) {
      abandon_frames(vm);
      throw;
    }
  }
}

HANDLER(answer_interrupt) {
  frame.pc = pc;
  vm.poll();
  if ((vm.interrupt.pending() & Interrupt::kHousekeeping) != 0) run_pending_finalizers(vm);
  if (vm.jail->is_traced) instrument(vm, *frame.executable);
  CONTINUE_IN(pc->handler);
}

Result<Value> call_function(Vm& vm, Function& function, const Args& args) {
  if (function.owner != vm.jail_id) [[unlikely]]
    return call_among_jails(vm, function, args);
  if (vm.native_stack_is_low()) [[unlikely]]
    return raise_recursion_error(vm, "");
  return enter(vm, *TRY(push_frame(vm, function, args)));
}

Result<Value> run_code(Vm& vm, Code& code, Dict& globals, Value locals, Tuple* closure,
                       bool opens_namespaces) {
  if (vm.native_stack_is_low()) return raise_recursion_error(vm, "");
  if (code.image->free_count != (closure != nullptr ? closure->size() : 0)) {
    return raise(vm, exc::TypeError, "code object requires a closure of exactly length {}",
                 code.image->free_count);
  }
  bool has_namespace = (code.image->flags & kCodeOptimized) == 0;
  Function* function = Function::of(vm, code, globals);
  function->closure = closure;
  const Executable* caller = vm.frame != nullptr ? vm.frame->executable : nullptr;
  if (opens_namespaces || (caller != nullptr && caller->globals == &globals &&
                           caller->has_open_globals && caller->code->owner == vm.jail_id)) {
    function->flags = Function::kOpenGlobals;
  }
  function->executable = TRY(link(vm, *function, has_namespace && locals == Value(globals)));
  Frame& frame = *TRY(push_frame(vm, *function, {}));
  if (has_namespace) frame[0] = locals;
  if (opens_namespaces) frame.exit |= Frame::kOpenLocals;
  return enter(vm, frame);
}

}  // namespace stockade::py
