// Collecting early, so that a small program sees its objects die about when CPython would end them.
//
// It is done only once the program has shown that it cares, only where it could notice (`del`,
// print and calling a weak reference), and only until a fixed amount of marking has been spent.
#include "interp/objects/lifetime.h"
#include "interp/vm/scrubbing.h"

namespace stockade::py {
namespace {

constexpr size_t kBudget = size_t{64} << 20;  // bytes marked
constexpr size_t kLeastCost = size_t{128} << 10;

struct PromptCollection {
  size_t spent;
  bool is_running;
};

}  // namespace

bool is_programs_own(Vm& vm, const Code& code) { return !vm.heap.cell_of(code.image).empty(); }

void watch_lifetimes(Vm& vm) {
  vm.watches_lifetimes = vm.root_state<PromptCollection>().spent < kBudget;
  vm.scrubs_stack = true;
}

void collect_promptly(Vm& vm) {
  auto& state = vm.root_state<PromptCollection>();
  if (state.is_running || !vm.heap.is_automatic()) return;
  size_t cost = vm.heap.bytes_live_at_last_collection() + kLeastCost;
  state.spent += cost;
  vm.watches_lifetimes = state.spent < kBudget;
  if (cost > kBudget / 8) return;
  struct Running {
    bool& flag;
    ~Running() { flag = false; }
  } running{state.is_running = true};
  scrub_before_this_step(vm);
  vm.heap.collect();
  run_pending_finalizers(vm);
}

HANDLER(collect_after_delete) {
  frame.pc = pc;
  clear_stack_below();
  collect_promptly(vm);
  CONTINUE_IN(pc->handler);
}

}  // namespace stockade::py
