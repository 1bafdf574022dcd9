// Making, suspending and delegating to generators, and the `async` protocols.
#include "interp/objects/hooks.h"
#include "interp/objects/lifetime.h"
#include "interp/vm/generator.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

using State = Generator::State;

// Gives a yielded value to whatever resumed the generator. Those that delegate to it pause in turn.
#define SUSPEND_WITH(value, first_state)                            \
  do {                                                              \
    Frame* paused = &frame;                                         \
    frame.pc = pc;                                                  \
    for (State state = (first_state);; state = State::Delegating) { \
      uint32_t exit = paused->exit;                                 \
      paused = leave_generator(vm, Generator::of(*paused), state);  \
      if ((exit & Frame::kToNative) != 0) return (value);           \
      if ((exit & Frame::kToLoop) != 0) [[likely]]                  \
        break;                                                      \
    }                                                               \
    (*paused)[paused->pc->a] = (value);                             \
    POLL_AND_GO_IN(*paused, paused->pc->target);                    \
  } while (false)

// cr_origin: where the coroutine is being called from, if the program has asked to know.
Tuple* origin_of_coroutine(Vm& vm, const Frame& frame) {
  const auto* hooks = vm.existing_state<SystemHooks>();
  if (hooks == nullptr || hooks->coroutine_origin_depth == 0) [[likely]]
    return nullptr;
  Vector<Value> places;
  for (Frame* at = frame.caller;
       at != nullptr && std::cmp_less(places.size(), hooks->coroutine_origin_depth);
       at = at->caller) {
    vm.poll();
    const Code& code = *at->executable->code;
    if (!is_visible(code)) break;
    places.push(vm, Tuple::of(vm, {code.filename, Value::small(code.line_at(at->index_of(at->pc))),
                                   code.name}));
  }
  return Tuple::of(vm, places.view());
}

Generator* generator_from(Vm& vm, Frame& frame) {
  const CodeImage& image = frame.image();
  auto* generator =
      make<Generator>(vm, frame.executable->frame_bytes - sizeof(Frame), Contents::Frame);
  if ((image.flags & kCodeCoroutine) != 0) generator->shape = &Generator::coroutine_klass.root;
  if ((image.flags & kCodeAsyncGenerator) != 0) generator->shape = &Generator::async_klass.root;
  generator->flags = Generator::kUnfinished;
  generator->name = frame.function->name;
  generator->qualified_name = frame.function->qualified_name;
  generator->frame = {.pc = frame.pc,
                      .executable = frame.executable,
                      .function = frame.function,
                      .exit = Frame::kInGenerator};
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < image.variables.size; ++i) generator->frame[i] = frame[i];
  // With no handlers and nothing that it delegates to, closing it would run no code.
  if (generator->is_coroutine()) generator->origin = origin_of_coroutine(vm, frame);
  if (image.handlers.size != 0 || !generator->is_plain() || frame.pc->variant != 0)
    register_finalizer(vm, *generator);
  return generator;
}

bool pauses_inside_block(const CodeImage& image) {
  if ((image.flags & kCodeGenerator) == 0) return false;
  for (const HandlerImage& handler : image.handlers.view()) {
    for (size_t at = handler.start; at < handler.end; ++at) {
      if (image.instructions[at].op == Op::Yield) return true;
    }
  }
  return false;
}

HANDLER(start_generator) {
  frame.pc = pc;
  frame.scratch() = generator_from(vm, frame);
  CONTINUE_IN(return_scratch);
}

}  // namespace

HANDLER(op_StartGenerator) {
  // It may be dropped inside a `with` or `try`.
  if (pauses_inside_block(frame.image()) && is_programs_own(vm, *frame.executable->code)) {
    frame.pc = pc;
    watch_lifetimes(vm);
  }
  pc->a = static_cast<uint16_t>(frame.image().register_count);  // resuming writes to scratch
  for (const Instruction& instruction : frame.image().instructions.view()) {
    if (instruction.op == Op::YieldFrom) pc->variant = 1;
  }
  BECOME(start_generator);
}

HANDLER(op_Yield) {
  Value value = frame[pc->b];
  SUSPEND_WITH(value, State::Suspended);
}

HANDLER(op_YieldFrom) {
  frame.scratch() = kNone;
  CONTINUE_IN(resume_delegation);
}

HANDLER(resume_delegation) {
  frame.pc = pc;
  Value sent = std::exchange(frame.scratch(), Value());
  auto* generator = try_as<Generator>(frame[pc->b]);
  State state = generator != nullptr ? generator->state : State::Done;
  if (state <= State::Delegating && (state != State::Created || sent.is_none()) &&
      !generator->is_async() && generator->owner == vm.jail_id && vm.depth_left > 0) {
    enter_generator(vm, *generator, &frame, Frame::kToDelegator);
    Frame& inner = generator->frame;
    if (state == State::Delegating) {
      inner.scratch() = sent;
      CONTINUE_AT(resume_delegation, inner, inner.pc);
    }
    inner[inner.pc->a] = sent;
    POLL_AND_GO_IN(inner, inner.pc + 1);
  }
  Outcome outcome = ATTEMPT(send_into(vm, frame[pc->b], sent));
  if (outcome.returned) PRODUCE_AND_NEXT(outcome.value);
  SUSPEND_WITH(outcome.value, State::Delegating);
}

PRODUCER(op_GetYieldFromIter) {
  auto* generator = try_as<Generator>(frame[pc->b]);
  if (generator == nullptr || !generator->is_coroutine()) return get_iterator(vm, frame[pc->b]);
  if ((frame.executable->code->code_flags & (kCodeCoroutine | kCodeIterableCoroutine)) != 0)
    return generator;
  return raise(vm, exc::TypeError,
               "cannot 'yield from' a coroutine object in a non-coroutine generator");
}

PRODUCER(op_GetAwaitable) {
  Value value = frame[pc->b];
  auto awaited = static_cast<Awaited>(pc->variant);
  if (awaited != Awaited::Expression && !is_awaitable_generator(value) &&
      !type_of(value).special(Special::Await)) {
    return raise(vm, exc::TypeError,
                 "'async with' received an object from {} that does not implement __await__: {}",
                 awaited == Awaited::Enter ? "__aenter__" : "__aexit__", type_of(value));
  }
  auto* generator = try_as<Generator>(value);
  if (generator != nullptr && generator->is_coroutine() && generator->state == State::Delegating) {
    return raise(vm, exc::RuntimeError, "coroutine is being awaited already");
  }
  return awaitable_iterator(vm, value);
}

PRODUCER(op_GetAsyncIter) {
  Value iterable = frame[pc->b];
  Value method = type_of(iterable).special(Special::AIter);
  if (!method) {
    return raise(vm, exc::TypeError, "'async for' requires an object with __aiter__ method, got {}",
                 type_of(iterable));
  }
  Value iterator = TRY(call_unbound(vm, method, {iterable}));
  if (type_of(iterator).special(Special::ANext)) return iterator;
  return raise(
      vm, exc::TypeError,
      "'async for' received an object from __aiter__ that does not implement __anext__: {}",
      type_of(iterator));
}

PRODUCER(op_GetAsyncNext) {
  Value iterator = frame[pc->b];
  if (auto* generator = try_as<Generator>(iterator)) return async_generator_next(vm, *generator);
  Value method = type_of(iterator).special(Special::ANext);
  if (!method) {
    return raise(vm, exc::TypeError,
                 "'async for' requires an iterator with __anext__ method, got {}",
                 type_of(iterator));
  }
  Value awaited = TRY(call_unbound(vm, method, {iterator}));
  Result<Value> driven = awaitable_iterator(vm, awaited);
  if (!driven.failed()) return driven;
  Exception* cause = take_raised(vm);
  return caused_by(
      vm,
      raise(vm, exc::TypeError, "'async for' received an invalid object from __anext__: {}",
            type_of(awaited)),
      cause);
}

HANDLER(op_EndAsyncFor) {
  if (type_of(frame[pc->a]).is_subtype_of(exc::StopAsyncIteration)) NEXT();
  CONTINUE_IN(op_Reraise);
}

}  // namespace stockade::py
