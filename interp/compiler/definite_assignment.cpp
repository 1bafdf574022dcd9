// Definite assignment: the generator checks every read of a local, and this drops the checks that
// cannot fail.
//
// Checks that straight-line code makes needless go first. The variables that still have one are
// then followed along all paths, 64 at a time; past a few hundred, the rest keep their checks.
#include "interp/compiler/operands.h"
#include "interp/compiler/passes.h"

namespace stockade::py::compiler {
namespace {

constexpr uint32_t kGroupSize = 64;
constexpr uint32_t kMostGroups = 8;

// Calls visit(variable) with each variable that is bound once the instruction has run.
template <class Visit>
void for_each_bound(const Draft& draft, const Instruction& instruction, RegisterUse when,
                    Visit&& visit) {
  if (instruction.op == Op::Unbind) return;
  for_each_register(instruction, draft.register_lists.span(), [&](uint32_t reg, RegisterUse use) {
    if (instruction.op == Op::CheckBound) use = RegisterUse::Write;
    if (use == when && reg < draft.variables.size()) visit(reg);
  });
}

void remove_within_runs(Draft& draft, PassScratch& scratch) {
  Span<uint8_t> is_target = mark_targets(draft, scratch);
  Span<uint32_t> bound_in_run = zeroed(scratch.indices, draft.variables.size());
  uint32_t run = 1;
  for (uint32_t i = 0; i < initially_bound_count(draft.header); ++i) bound_in_run[i] = run;
  for (size_t index = 0; index < draft.steps.size(); ++index) {
    draft.workspace.poll();
    Instruction& instruction = draft.steps[index].instruction;
    if (is_target[index]) ++run;
    if (instruction.op == Op::Unbind) bound_in_run[instruction.a] = 0;
    if (instruction.op == Op::CheckBound && bound_in_run[instruction.a] == run) {
      instruction = {.op = Op::Nop};
    }
    for_each_bound(draft, instruction, RegisterUse::Write,
                   [&](uint32_t variable) { bound_in_run[variable] = run; });
  }
}

// Finds, for each step, which variables of one group may be unbound as it starts.
class GroupAnalysis {
 public:
  // `numbers` has 0 for a variable with no check, and counts the others from 1.
  GroupAnalysis(Draft& draft, PassScratch& scratch, Span<const uint32_t> numbers, uint32_t group)
      : draft_(draft),
        numbers_(numbers),
        first_number_(group * kGroupSize + 1),
        unbound_(zeroed(scratch.masks, draft.steps.size())),
        changed_(zeroed(scratch.marks, draft.steps.size())) {}

  void remove_checks() {
    uint64_t at_entry = 0;
    for (uint32_t i = initially_bound_count(draft_.header); i < numbers_.size(); ++i) {
      at_entry |= bit_of(i);
    }
    // Every step is visited once, since an Unbind adds to a mask that was empty.
    for (uint8_t& changed : changed_) changed = true;
    unbound_[0] = at_entry;
    while (cursor_ < changed_.size()) {
      draft_.workspace.poll();
      uint32_t index = cursor_++;
      if (changed_[index]) visit(index);
    }
    for (size_t index = 0; index < unbound_.size(); ++index) {
      draft_.workspace.poll();
      Instruction& check = draft_.steps[index].instruction;
      if (check.op == Op::CheckBound && (bit_of(check.a) & ~unbound_[index]) != 0) {
        check = {.op = Op::Nop};
      }
    }
  }

 private:
  uint64_t bit_of(uint32_t variable) const {
    uint32_t bit = numbers_[variable] - first_number_;
    return bit < kGroupSize ? uint64_t{1} << bit : 0;
  }

  void visit(uint32_t index) {
    changed_[index] = false;
    const Step& step = draft_.steps[index];
    const Instruction& instruction = step.instruction;
    uint64_t mask = unbound_[index];
    auto bind = [&](uint32_t variable) { mask &= ~bit_of(variable); };
    if (step.handler != kNoHandler) flow(draft_.handlers[step.handler].target, mask);
    if (instruction.op == Op::Unbind) mask |= bit_of(instruction.a);
    for_each_bound(draft_, instruction, RegisterUse::Write, bind);
    if (falls_through(instruction.op)) flow(index + 1, mask);
    if (!is_jump(instruction.op)) return;
    for_each_bound(draft_, instruction, RegisterUse::WriteIfTaken, bind);
    flow(instruction.x, mask);
  }

  // Going back at once settles each loop before the code after it is looked at.
  void flow(uint32_t target, uint64_t mask) {
    if ((mask & ~unbound_[target]) == 0) return;
    unbound_[target] |= mask;
    changed_[target] = true;
    if (target < cursor_) cursor_ = target;
  }

  Draft& draft_;
  Span<const uint32_t> numbers_;
  uint32_t first_number_;
  Span<uint64_t> unbound_;
  Span<uint8_t> changed_;
  uint32_t cursor_ = 0;
};

}  // namespace

void remove_needless_checks(Draft& draft, PassScratch& scratch) {
  if ((draft.header.flags & kCodeOptimized) == 0) return;
  remove_within_runs(draft, scratch);
  Span<uint32_t> numbers = zeroed(scratch.indices, draft.variables.size());
  uint32_t count = 0;
  for (const Step& step : draft.steps) {
    draft.workspace.poll();
    if (step.instruction.op == Op::CheckBound && numbers[step.instruction.a] == 0) {
      numbers[step.instruction.a] = ++count;
    }
  }
  for (uint32_t group = 0; group < kMostGroups && group * kGroupSize < count; ++group) {
    GroupAnalysis(draft, scratch, numbers, group).remove_checks();
  }
}

}  // namespace stockade::py::compiler
