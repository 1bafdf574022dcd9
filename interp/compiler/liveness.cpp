// Liveness of the first 32 temporaries, by which the collector ignores what a frame has done with.
//
// No temporary outlives its statement, so the sweeps needed are few: about the depth of the loops.
#include "interp/compiler/operands.h"
#include "interp/compiler/passes.h"

namespace stockade::py::compiler {
namespace {

uint32_t bit_of(const Draft& draft, uint32_t reg) {
  size_t temporary = reg - draft.variables.size();
  return temporary < 32 ? uint32_t{1} << temporary : 0;
}

uint32_t live_before(const Draft& draft, Span<const uint32_t> live, size_t index) {
  const Step& step = draft.steps[index];
  const Instruction& instruction = step.instruction;
  uint32_t read = 0;
  uint32_t written = 0;
  uint32_t written_if_taken = 0;
  for_each_register(instruction, draft.register_lists.span(), [&](uint32_t reg, RegisterUse use) {
    uint32_t& mask = use == RegisterUse::Read    ? read
                     : use == RegisterUse::Write ? written
                                                 : written_if_taken;
    mask |= bit_of(draft, reg);
  });
  uint32_t result = read;
  if (falls_through(instruction.op)) result |= live[index + 1] & ~written;
  if (is_jump(instruction.op)) result |= live[instruction.x] & ~written_if_taken;
  if (step.handler != kNoHandler) {
    const Draft::Handler& handler = draft.handlers[step.handler];
    result |= live[handler.target] & ~bit_of(draft, handler.exception);
  }
  return result;
}

}  // namespace

void find_live_temporaries(Draft& draft) {
  Span<uint32_t> live = zeroed(draft.live_temporaries, draft.steps.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t index = live.size(); index-- > 0;) {
      draft.workspace.poll();
      uint32_t mask = live_before(draft, live, index);
      changed |= mask != live[index];
      live[index] = mask;
    }
  }
}

}  // namespace stockade::py::compiler
