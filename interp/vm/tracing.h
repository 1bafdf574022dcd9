// sys.settrace and sys.setprofile.
//
// While a jail has either, Interrupt::kTracing stays raised, so every call and jump comes to
// answer_interrupt. That puts one tracing handler in all the steps of the running code, and keeps
// their own handlers beside them. Code that is not traced pays nothing.
#pragma once

#include "interp/vm/frame.h"

namespace stockade::py {

// Call after changing SystemHooks::trace or profile.
void tracing_changed(Vm& vm);
// Call after a change of jail.
inline void resume_tracing(Vm& vm) {
  if (vm.jail->is_traced == ((vm.interrupt.pending() & Interrupt::kTracing) != 0)) [[likely]]
    return;
  vm.jail->is_traced ? vm.interrupt.raise(Interrupt::kTracing)
                     : vm.interrupt.clear(Interrupt::kTracing);
}
void instrument(Vm& vm, Executable& executable);

// For the pending exception. What a hook raises takes its place.
void trace_exception(Vm& vm, Frame& frame);
void trace_unwound_frame(Vm& vm, Frame& frame);

}  // namespace stockade::py
