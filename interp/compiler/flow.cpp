// Control-flow clean-up: jump threading, dead code, missing lines, and polls in straight code.
#include "interp/compiler/operands.h"
#include "interp/compiler/passes.h"

namespace stockade::py::compiler {
namespace {

bool is_reversible(Op op) { return op == Op::JumpIfTruth || op == Op::JumpIfCompare; }

// Whether the step is a conditional jump over one plain jump.
bool skips_a_jump(Span<Step> steps, size_t index) {
  const Instruction& test = steps[index].instruction;
  return is_reversible(test.op) && test.x == index + 2 &&
         steps[index + 1].instruction.op == Op::Jump;
}

// Goes backwards, so that a chain of forward jumps is one hop by the time it is followed.
void thread_jumps(Draft& draft, bool keep_skips) {
  constexpr int kMostHops = 4;  // jumps may form a cycle
  Span<Step> steps = draft.steps.span();
  for (size_t index = steps.size(); index-- > 0;) {
    draft.workspace.poll();
    Step& step = steps[index];
    Instruction& jump = step.instruction;
    if (!is_jump(jump.op) || jump.op == Op::ForNext) continue;
    if (keep_skips && skips_a_jump(steps, index)) continue;
    for (int hop = 0; hop < kMostHops && steps[jump.x].instruction.op == Op::Jump; ++hop) {
      // A jump that turns backward can raise, so it needs a line.
      if (step.position.line == 0 && steps[jump.x].instruction.x <= index) {
        step.position = steps[jump.x].position;
      }
      jump.x = steps[jump.x].instruction.x;
    }
  }
}

void reverse_skips(Draft& draft, PassScratch& scratch) {
  Span<uint8_t> is_target = mark_targets(draft, scratch);
  Span<Step> steps = draft.steps.span();
  for (size_t index = 0; index < steps.size(); ++index) {
    draft.workspace.poll();
    if (!skips_a_jump(steps, index) || is_target[index + 1]) continue;
    steps[index].instruction.a ^= 1;
    steps[index].instruction.x = steps[index + 1].instruction.x;
    steps[index + 1] = {.instruction = {.op = Op::Nop}, .handler = kNoHandler};
  }
}

// A step with no line takes that of the step which runs into it.
void inherit_positions(Draft& draft, PassScratch& scratch) {
  Span<uint8_t> is_target = mark_targets(draft, scratch);
  Span<Step> steps = draft.steps.span();
  for (size_t index = 1; index < steps.size(); ++index) {
    draft.workspace.poll();
    if (steps[index].position.line == 0 && !is_target[index]) {
      steps[index].position = steps[index - 1].position;
    }
  }
}

// A jump to a Return becomes one. A conditional jump to a Return that has no line gets a copy of
// its own, so that the frame ends on the line that ran last.
void copy_returns(Draft& draft) {
  for (size_t index = 0, count = draft.steps.size(); index < count; ++index) {
    draft.workspace.poll();
    Step jump = draft.steps[index];
    if (!is_jump(jump.instruction.op) || jump.instruction.op == Op::ForNext) continue;
    Step exit = draft.steps[jump.instruction.x];
    if (exit.instruction.op != Op::Return) continue;
    bool has_line = exit.position.line != 0;
    if (!has_line) exit.position = jump.position;
    if (jump.instruction.op != Op::Jump) {
      if (has_line) continue;
      draft.steps[index].instruction.x = draft.steps.size();
      draft.steps.push(exit);
    } else {
      draft.steps[index] = exit;
    }
  }
}

Span<uint8_t> mark_reachable(const Draft& draft, PassScratch& scratch) {
  Span<uint8_t> reached = zeroed(scratch.marks, draft.steps.size());
  Array<uint32_t>& pending = scratch.indices;
  pending.clear();
  pending.push(0);
  while (!pending.empty()) {
    for (uint32_t index = pending.pop(); !reached[index]; ++index) {
      draft.workspace.poll();
      reached[index] = true;
      const Step& step = draft.steps[index];
      if (step.handler != kNoHandler && !reached[draft.handlers[step.handler].target]) {
        pending.push(draft.handlers[step.handler].target);
      }
      if (is_jump(step.instruction.op)) pending.push(step.instruction.x);
      if (!falls_through(step.instruction.op)) break;
    }
  }
  return reached;
}

// Drops the steps that `keep` does not mark. What led to one leads to the next that is kept.
void compact(Draft& draft, Span<uint8_t> keep, PassScratch& scratch) {
  Span<uint32_t> moved_to = zeroed(scratch.indices, draft.steps.size() + 1);
  uint32_t kept = 0;
  for (size_t index = 0; index < keep.size(); ++index) {
    draft.workspace.poll();
    moved_to[index] = kept;
    if (keep[index]) draft.steps[kept++] = draft.steps[index];
  }
  draft.steps.resize(kept);
  for (Step& step : draft.steps) {
    draft.workspace.poll();
    if (is_jump(step.instruction.op)) step.instruction.x = moved_to[step.instruction.x];
  }
  for (Draft::Handler& handler : draft.handlers) handler.target = moved_to[handler.target];
}

// Drops jumps to the next step, and each Nop whose line is seen to run without it.
void drop_idle_steps(Draft& draft, PassScratch& scratch) {
  Span<Step> steps = draft.steps.span();
  Span<uint8_t> marks = mark_targets(draft, scratch);  // from the end, these become "keep"
  size_t next = steps.size();
  for (size_t index = steps.size(); index-- > 0;) {
    draft.workspace.poll();
    Instruction& instruction = steps[index].instruction;
    if (instruction.op == Op::Jump && instruction.x > index && instruction.x <= next) {
      instruction = {.op = Op::Nop};
    }
    uint32_t line = steps[index].position.line;
    bool idle = instruction.op == Op::Nop &&
                (line == 0 || line == steps[next].position.line ||
                 (index > 0 && !marks[index] && line == steps[index - 1].position.line));
    marks[index] = !idle;
    if (!idle) next = index;
  }
  compact(draft, marks, scratch);
}

void drop_dead_steps(Draft& draft, PassScratch& scratch) {
  compact(draft, mark_reachable(draft, scratch), scratch);
}

// The operations on a program's data. Each can raise, so a poll before one adds no way out.
bool may_take_time(Op op) {
  if (op == Op::Jump || op == Op::ForNext) return false;
  return (op >= Op::GetAttr && op <= Op::CallStar) || op >= Op::ImportName;
}

// An operation too short to poll still takes time, and a program can line up a million of them.
// A jump polls, so each long run of them is broken by a jump to the next step.
void break_long_runs(Draft& draft, PassScratch& scratch) {
  constexpr size_t kLongestRun = 128;
  size_t count = draft.steps.size();
  if (count <= kLongestRun) return;
  Span<uint32_t> moved_to = zeroed(scratch.indices, count);
  uint32_t added = 0;
  for (size_t index = 0, run = 0; index < count; ++index) {
    draft.workspace.poll();
    if (may_take_time(draft.steps[index].instruction.op) && ++run >= kLongestRun &&
        falls_through(draft.steps[index - 1].instruction.op)) {
      ++added;
      run = 0;
    }
    moved_to[index] = index + added;
  }
  draft.steps.resize(count + added);
  for (size_t index = count; index-- > 0;) {
    draft.workspace.poll();
    Step step = draft.steps[index];
    if (is_jump(step.instruction.op)) step.instruction.x = moved_to[step.instruction.x];
    uint32_t place = moved_to[index];
    draft.steps[place] = step;
    if (index == 0 || moved_to[index - 1] == place - 1) continue;
    step.instruction = {.op = Op::Jump, .x = place};
    draft.steps[place - 1] = step;
  }
  for (Draft::Handler& handler : draft.handlers) {
    if (handler.target < count) handler.target = moved_to[handler.target];
  }
}

}  // namespace

void resolve_labels(Draft& draft) {
  for (Step& step : draft.steps) {
    draft.workspace.poll();
    if (is_jump(step.instruction.op)) step.instruction.x = draft.labels[step.instruction.x];
  }
  for (Draft::Handler& handler : draft.handlers) handler.target = draft.labels[handler.target];
}

Span<uint8_t> mark_targets(const Draft& draft, PassScratch& scratch) {
  Span<uint8_t> marks = zeroed(scratch.marks, draft.steps.size());
  for (const Step& step : draft.steps) {
    draft.workspace.poll();
    if (is_jump(step.instruction.op)) marks[step.instruction.x] = true;
    if (step.handler != kNoHandler) marks[draft.handlers[step.handler].target] = true;
  }
  return marks;
}

void simplify_flow(Draft& draft, PassScratch& scratch) {
  drop_dead_steps(draft, scratch);
  drop_idle_steps(draft, scratch);
  thread_jumps(draft, /*keep_skips=*/true);
  reverse_skips(draft, scratch);
  thread_jumps(draft, /*keep_skips=*/false);
  inherit_positions(draft, scratch);
  copy_returns(draft);
  drop_dead_steps(draft, scratch);
  inherit_positions(draft, scratch);
  drop_idle_steps(draft, scratch);
  drop_dead_steps(draft, scratch);  // a handler may have lost all that it guarded
  break_long_runs(draft, scratch);
}

}  // namespace stockade::py::compiler
