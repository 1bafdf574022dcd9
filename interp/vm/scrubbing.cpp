#include "interp/vm/scrubbing.h"

#include <cstring>

namespace stockade::py {
[[gnu::noinline, clang::no_sanitize("address")]] void clear_stack_below() {
#ifdef STOCKADE_SANITIZE
  std::byte below[32 << 10];
#else
  std::byte below[4 << 10];
#endif
  explicit_bzero(below, sizeof below);
}

HANDLER(scrub_and_restart) {
  clear_stack_below();
#if defined(__x86_64__) && !defined(STOCKADE_SANITIZE)
  // Native functions save these, whatever they hold. The others that they save are our arguments.
  asm volatile("xor %%ebx, %%ebx; xor %%ebp, %%ebp; xor %%r15d, %%r15d" ::: "rbx", "rbp", "r15");
#endif
  CONTINUE_IN(pc->handler);
}

void scrub_before_this_step(Vm& vm) {
  vm.scrubs_stack = true;
  if (vm.frame == nullptr) return;
  Op op = vm.frame->instruction(vm.frame->pc).op;
  if (op == Op::Call || op == Op::CallMethod || op == Op::CallStar || op == Op::Binary ||
      op == Op::InPlace || op == Op::GetSlice) {
    vm.frame->pc->scrub_runs = 0;
  }
}

}  // namespace stockade::py
