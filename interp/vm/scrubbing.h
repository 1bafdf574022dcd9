// Scrubbing the native stack.
//
// The collector takes any word on that stack for a pointer, and native frames have unwritten slots
// that still hold what earlier steps left there. So `del big; big = ...` could fail for lack of
// memory, and gc.collect() could miss a dead object. Once a jail has made a large cell or imported
// `gc`, a step that calls native code first clears the stack below it. It does so only for its
// first few runs, counted afresh whenever it makes a large cell itself, so hot steps pay nothing.
#pragma once

#include "interp/vm/ops/handlers.h"

namespace stockade::py {

inline constexpr unsigned kMostScrubRuns = 15;  // twice the scrubs, as each one restarts the step

void clear_stack_below();
HANDLER(scrub_and_restart);
// Collects promptly, then goes on at pc.
HANDLER(collect_after_delete);
// The running step has made a large cell, or asked for a collection.
void scrub_before_this_step(Vm& vm);

#define SCRUB_IF_DUE()                                                    \
  if (vm.scrubs_stack && pc->scrub_runs != kMostScrubRuns) [[unlikely]] { \
    if (pc->scrub_runs++ % 2 == 0 && pc->scrub_runs != kMostScrubRuns)    \
      CONTINUE_IN(scrub_and_restart);                                     \
  }

}  // namespace stockade::py
