#include "interp/vm/tracing.h"

#include "interp/compiler/operands.h"
#include "interp/objects/hooks.h"
#include "interp/vm/frame_object.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

struct Tracing {
  // The step that ran last, whose handler may have replaced the tracing one with another of its
  // own.
  Executable* last_code;
  Step* last_step;
  bool is_in_hook;
};

HANDLER(traced_step);

void rehook(Executable& executable, Step& step) {
  if (executable.untraced == nullptr || step.handler == traced_step) return;
  executable.untraced[&step - executable.steps] = std::exchange(step.handler, traced_step);
}

void unhook(Executable& executable) {
  for (size_t index = 0; index < executable.image->instructions.size; ++index) {
    Step& step = executable.steps[index];
    if (step.handler == traced_step) step.handler = executable.untraced[index];
  }
  executable.untraced = nullptr;
}

// A hook that raises is removed.
Result<Value> call_hook(Vm& vm, Value hook, Value& installed, FrameObject& object, Str* event,
                        Value argument) {
  struct InHook {
    bool& flag;
    ~InHook() { flag = false; }
  } scope{vm.state<Tracing>().is_in_hook = true};
  Result<Value> result = call(vm, hook, {object, event, argument});
  if (result.failed()) {
    installed = object.trace = Value();
    tracing_changed(vm);
  }
  return result;
}

Status report(Vm& vm, Frame& frame, Str* event, Value argument = kNone) {
  SystemHooks& hooks = vm.state<SystemHooks>();
  FrameObject& object = *object_of(vm, frame);
  Value tracer = event == "call"_s ? hooks.trace : object.trace;
  if (hooks.trace && tracer && !tracer.is_none()) {
    Value next = TRY(call_hook(vm, tracer, hooks.trace, object, event, argument));
    if (!next.is_none()) object.trace = next;
  }
  if (hooks.profile && (event == "call"_s || event == "return"_s)) {
    TRY(call_hook(vm, hooks.profile, hooks.profile, object, event, argument));
  }
  return {};
}

// The steps before a function's first line, and all of those that make a generator.
bool is_prologue(const Frame& frame, Op op) {
  bool makes_generator =
      (frame.image().flags & (kCodeGenerator | kCodeCoroutine | kCodeAsyncGenerator)) != 0;
  return op == Op::MakeCell || op == Op::CopyFree ||
         (makes_generator && (frame.exit & Frame::kInGenerator) == 0);
}

Status report_step(Vm& vm, Frame& frame, Step* pc) {
  const Instruction& instruction = frame.instruction(pc);
  if (is_prologue(frame, instruction.op)) return {};
  FrameObject& object = *object_of(vm, frame);
  size_t index = frame.index_of(pc);
  const Code& code = *frame.executable->code;
  if (!std::exchange(object.was_announced, true)) {
    // A generator that resumes is still on the line where it paused.
    bool resumes = index != 0 && frame.instruction(pc - 1).op == Op::Yield;
    object.traced_line = resumes ? code.line_at(index - 1) : 0;
    object.traced_index = 0;
    object.line_override = resumes ? object.traced_line : code.first_line;
    Status called = report(vm, frame, "call"_s);
    object.line_override = 0;
    TRY(called);
  }
  uint32_t line = code.line_at(index);
  // A loop's test is at its end, so going back to its body is no new visit unless that is all of
  // it.
  bool is_new = line != object.traced_line ||
                (index < object.traced_index && code.line_at(object.traced_index) == line);
  object.traced_index = static_cast<uint32_t>(index);
  if (line != 0 && is_new) {
    object.traced_line = line;
    if (!object.skips_lines) TRY(report(vm, frame, "line"_s));
  }
  if (object.traces_opcodes) TRY(report(vm, frame, "opcode"_s));
  if (instruction.op != Op::Return && instruction.op != Op::Yield) return {};
  object.was_announced = false;
  return report(vm, frame, "return"_s,
                operand(frame, pc, instruction.op == Op::Return ? pc->a : pc->b));
}

// The step's own handler.
Result<Handler> before_step(Vm& vm, Frame& frame, Step* pc) {
  Executable& executable = *frame.executable;
  Handler own = executable.untraced[frame.index_of(pc)];
  if (!vm.jail->is_traced) {
    unhook(executable);
    return own;
  }
  Tracing& tracing = vm.state<Tracing>();
  if (tracing.last_step != nullptr) rehook(*tracing.last_code, *tracing.last_step);
  if (!tracing.is_in_hook) TRY(report_step(vm, frame, pc));
  tracing.last_code = &executable;
  tracing.last_step = pc;
  // A hook may have run this same step, which may have changed its handler and its cache.
  return pc->handler != traced_step ? pc->handler : executable.untraced[frame.index_of(pc)];
}

HANDLER(traced_step) {
  frame.pc = pc;
  Handler own = ATTEMPT(before_step(vm, frame, pc));
  // The hooks have spoilt `last`.
  Value fresh = frame.index_of(pc) != 0 && is_arithmetic(frame.instruction(pc - 1).op)
                    ? frame[pc[-1].a]
                    : Value();
  [[clang::musttail]] return own(vm, frame, pc, fresh.as_tagged_float());
}

// Reports an event while an exception is pending.
void report_while_raising(Vm& vm, Frame& frame, Str* event, Value argument) {
  if (vm.state<Tracing>().is_in_hook) return;
  Exception* exception = take_raised(vm);
  if (!report(vm, frame, event, argument).failed()) vm.raised = exception;
}

}  // namespace

void instrument(Vm& vm, Executable& executable) {
  if (executable.untraced != nullptr) return;
  size_t count = executable.image->instructions.size;
  executable.untraced = allocate_array<Handler>(vm, count, Contents::Data).data();
  for (size_t index = 0; index < count; ++index) {
    Step& step = executable.steps[index];
    const Instruction& instruction = executable.image->instructions[index];
    // The linker has made jumps skip a Nop. A loop may since have taken over the Unpack after it.
    if (is_jump(instruction.op) &&
        executable.image->instructions[step.target - executable.steps].op != Op::Unpack) {
      step.target = &executable.steps[instruction.x];
    }
    rehook(executable, step);
  }
}

void tracing_changed(Vm& vm) {
  const SystemHooks& hooks = vm.state<SystemHooks>();
  bool was_traced = std::exchange(vm.jail->is_traced, hooks.trace || hooks.profile);
  resume_tracing(vm);
  if (was_traced || !vm.jail->is_traced) return;
  for (Frame* frame = vm.frame; frame != nullptr; frame = frame->caller) {
    vm.poll();
    if (frame->executable->code->owner != vm.jail_id) continue;
    FrameObject& object = *object_of(vm, *frame);
    object.was_announced = true;
    object.traced_index = static_cast<uint32_t>(frame->index_of(frame->pc));
    object.traced_line = frame->executable->code->line_at(object.traced_index);
    instrument(vm, *frame->executable);
  }
}

void trace_exception(Vm& vm, Frame& frame) {
  Exception& exception = *vm.raised;
  report_while_raising(
      vm, frame, "exception"_s,
      Tuple::of(vm, {exception.type(), exception, Value(exception.traceback).value_or(kNone)}));
}

void trace_unwound_frame(Vm& vm, Frame& frame) {
  if ((frame.exit & Frame::kHasObject) != 0 && std::exchange(frame.object->was_announced, false)) {
    report_while_raising(vm, frame, "return"_s, kNone);
  }
}

}  // namespace stockade::py
