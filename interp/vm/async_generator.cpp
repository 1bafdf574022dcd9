// The awaitables that drive an async generator: what asend(), athrow() and aclose() return.
//
// The generator's state tells its two sorts of pause apart: Suspended is its own `yield`, which
// ends the awaitable, and Delegating is an `await`, whose value passes through to the event loop.
#include "interp/objects/hooks.h"
#include "interp/vm/generator.h"

namespace stockade::py {
namespace {

using State = Generator::State;

struct AsyncStep : Object {
  enum class Progress : uint8_t { Fresh, Started, Spent };
  static Type klass, throw_klass;

  Generator* generator;
  Value sent;     // asend()'s
  Tuple* thrown;  // athrow()'s
  Progress progress;

  bool is_close() const { return shape == &throw_klass.root && thrown == nullptr; }
};
using Progress = AsyncStep::Progress;

Result<AsyncStep*> make_step(Vm& vm, Generator& generator, Type& type) {
  if (!generator.is_async()) {
    return raise(vm, exc::TypeError, "expected an async_generator, not '{}'", generator.type());
  }
  if (!std::exchange(generator.has_seen_hooks, true)) {
    const SystemHooks& hooks = vm.state<SystemHooks>();
    generator.finalizer = hooks.async_finalizer;
    if (hooks.async_first_iteration) TRY(call(vm, hooks.async_first_iteration, {generator}));
  }
  auto* step = make<AsyncStep>(vm, type);
  step->generator = &generator;
  return step;
}

// What the generator did, as the awaitable's own outcome.
Result<Outcome> conclude(Vm& vm, AsyncStep& step, Result<Outcome> result) {
  Generator& generator = *step.generator;
  if (!result.failed() && generator.state == State::Delegating) return result;
  generator.is_awaited = false;
  step.progress = Progress::Spent;
  if (!result.failed() && !result.take().returned) {
    if (step.is_close())
      return raise(vm, exc::RuntimeError, "async generator ignored GeneratorExit");
    return Outcome{result.take().value, true};
  }
  if (result.failed() && !raised_is(vm, exc::StopAsyncIteration) &&
      !raised_is(vm, exc::GeneratorExit))
    return Raised{};
  generator.is_closed = true;
  if (step.is_close()) {
    vm.raised = nullptr;
    return Outcome{kNone, true};
  }
  return result.failed() ? Raised{} : raise_with(vm, exc::StopAsyncIteration, {});
}

Raised raise_spent(Vm& vm, const AsyncStep& step) {
  return raise(vm, exc::RuntimeError, "cannot reuse already awaited {}",
               is_exact<AsyncStep>(step) ? "__anext__()/asend()" : "aclose()/athrow()");
}

Result<Outcome> start_throwing(Vm& vm, AsyncStep& step, Value sent) {
  Generator& generator = *step.generator;
  if (generator.is_closed) {
    step.progress = Progress::Spent;
    return raise_with(vm, exc::StopAsyncIteration, {});
  }
  if (!sent.is_none())
    return raise(vm, exc::RuntimeError, "can't send non-None value to a just-started coroutine");
  step.progress = Progress::Started;
  generator.is_awaited = true;
  if (step.is_close()) {
    generator.is_closed = true;
    return conclude(vm, step, throw_into_generator(vm, generator, {exc::GeneratorExit}, false));
  }
  return conclude(vm, step, throw_into_generator(vm, generator, step.thrown->items(), false));
}

Result<Outcome> advance(Vm& vm, AsyncStep& step, Value sent) {
  Generator& generator = *step.generator;
  bool throws = !is_exact<AsyncStep>(step);
  if (step.progress == Progress::Spent) return raise_spent(vm, step);
  if (throws && generator.state == State::Done) {
    step.progress = Progress::Spent;
    return Outcome{kNone, true};
  }
  if (step.progress == Progress::Fresh) {
    if (generator.is_awaited) {
      step.progress = Progress::Spent;
      return raise(vm, exc::RuntimeError, "{}asynchronous generator is already running",
                   !throws           ? ""
                   : step.is_close() ? "aclose(): "
                                     : "athrow(): ");
    }
    if (throws) return start_throwing(vm, step, sent);
    if (sent.is_none()) sent = step.sent;
    step.progress = Progress::Started;
  }
  generator.is_awaited = true;
  return conclude(vm, step, send_into_generator(vm, generator, sent));
}

Result<Value> step_send(Vm& vm, AsyncStep& self, Value sent) {
  return yielded_or_stop(vm, advance(vm, self, sent));
}
Result<Value> step_next(Vm& vm, AsyncStep& self) { return step_send(vm, self, kNone); }
AsyncStep* step_itself(Vm&, AsyncStep& self) { return &self; }
void step_close(Vm&, AsyncStep& self) { self.progress = Progress::Spent; }

Status check_throw_arguments(Vm& vm, const char* name, Values arguments) {
  if (!arguments.empty() && arguments.size() <= 3) return {};
  return raise(vm, exc::TypeError, "{} expected {}, got {}", name,
               arguments.empty() ? "at least 1 argument" : "at most 3 arguments", arguments.size());
}

Result<Value> step_throw(Vm& vm, AsyncStep& self, Values arguments) {
  TRY(check_throw_arguments(vm, "throw", arguments));
  if (self.progress == Progress::Spent) return raise_spent(vm, self);
  return yielded_or_stop(vm,
                         conclude(vm, self, throw_into_generator(vm, *self.generator, arguments)));
}

constexpr Member kStepMembers[] = {
    method<step_send>("send"),       method<step_throw>("throw"),
    method<step_close>("close"),     method<step_next>("__next__"),
    method<step_itself>("__iter__"), method<step_itself>("__await__"),
};

Type AsyncStep::klass{
    {.name = "async_generator_asend", .layout = layout_of<AsyncStep>(), .members = kStepMembers}};
Type AsyncStep::throw_klass{{.name = "async_generator_athrow", .base = &AsyncStep::klass}};

}  // namespace

Generator* async_generator_iter(Vm&, Generator& self) { return &self; }

Result<Value> async_generator_send(Vm& vm, Generator& self, Value sent) {
  AsyncStep* step = TRY(make_step(vm, self, AsyncStep::klass));
  step->sent = sent;
  return step;
}

Result<Value> async_generator_next(Vm& vm, Generator& self) {
  return async_generator_send(vm, self, kNone);
}

Result<Value> async_generator_throw(Vm& vm, Generator& self, Values arguments) {
  TRY(check_throw_arguments(vm, "athrow", arguments));
  AsyncStep* step = TRY(make_step(vm, self, AsyncStep::throw_klass));
  step->thrown = Tuple::of(vm, arguments);
  return step;
}

Result<Value> async_generator_close(Vm& vm, Generator& self) {
  return make_step(vm, self, AsyncStep::throw_klass);
}

Result<Outcome> send_into_async_step(Vm& vm, Value iterator, Value sent) {
  auto* step = try_exact<AsyncStep>(iterator);
  return step != nullptr ? advance(vm, *step, sent) : Outcome{};
}

}  // namespace stockade::py
