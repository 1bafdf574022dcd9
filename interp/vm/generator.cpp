// Driving generators from native code: send, throw and close.
#include "interp/vm/generator.h"

#include "interp/objects/attributes.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/module.h"
#include "interp/objects/ownership.h"
#include "interp/vm/frame_object.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

using State = Generator::State;

Status check_resumable(Vm& vm, Generator& generator) {
  if (generator.state == State::Running) {
    return raise(vm, exc::ValueError, "{} already executing",
                 generator.is_async() ? "asynchronous generator" : generator.noun());
  }
  if (vm.depth_left <= 0 || vm.native_stack_is_low()) return raise_recursion_error(vm, "");
  return {};
}

Raised raise_reused(Vm& vm) {
  return raise(vm, exc::RuntimeError, "cannot reuse already awaited coroutine");
}

Result<Outcome> run_generator(Vm& vm, Generator& generator, Handler first) {
  Value value = TRY(run(vm, first));
  return Outcome{value, generator.state == State::Done};
}

// Raises the pending exception at the point where the generator waits.
Result<Outcome> raise_inside(Vm& vm, Generator& generator, bool is_closing) {
  if (generator.state == State::Done) {
    if (!generator.is_coroutine() || is_closing) return Raised{};
    vm.raised = nullptr;
    return raise_reused(vm);
  }
  enter_generator(vm, generator, vm.frame, Frame::kToNative);
  if (generator.handled.exception != nullptr) static_cast<void>(raise(vm, take_raised(vm)));
  return run_generator(vm, generator, unwind);
}

Result<Outcome> outcome_of(Vm& vm, Result<Value> result) {
  if (!result.failed()) return Outcome{result.take(), false};
  Exception* stop = catch_raised(vm, exc::StopIteration);
  if (stop == nullptr) return Raised{};
  return Outcome{stop_iteration_value(stop), true};
}

// The generator counts as running while what it delegates to is thrown into or closed.
class Lent {
 public:
  explicit Lent(Generator& generator) : generator_(generator) { generator.state = State::Running; }
  Lent(const Lent&) = delete;
  ~Lent() { generator_.state = State::Delegating; }

 private:
  Generator& generator_;
};

// Does `drive` as the generator's own jail.
template <class Drive>
Result<Outcome> drive_foreign(Vm& vm, Generator& generator, Values operands, Drive drive) {
  bool returned = false;
  Value value = TRY(on_foreign(
      vm, generator,
      [&]() -> Result<Value> {
        Outcome outcome = TRY(drive());
        returned = outcome.returned;
        return outcome.value;
      },
      operands));
  return Outcome{value, returned};
}

Generator* as_delegate_generator(Value value) {
  auto* generator = try_as<Generator>(value);
  return generator != nullptr && !generator->is_async() ? generator : nullptr;
}

Status close_delegate(Vm& vm, Generator& generator) {
  Value delegate = generator.delegate();
  Lent lent(generator);
  if (Generator* inner = as_delegate_generator(delegate)) return close_generator(vm, *inner);
  Result<Value> close = find_attribute(vm, delegate, "close"_s);
  if (close.failed()) {
    report_unraisable(vm, delegate);
  } else if (close.take()) {
    TRY(call(vm, close.take()));
  }
  return {};
}

// The exception that throw(type, value, traceback) means.
Result<Exception*> exception_to_throw(Vm& vm, Values arguments) {
  Value thrown = arguments[0];
  Value value = arguments.size() > 1 ? arguments[1] : kNone;
  Value traceback = arguments.size() > 2 ? arguments[2] : kNone;
  if (!traceback.is_none() && !is<Traceback>(traceback)) {
    return raise(vm, exc::TypeError, "throw() third argument must be a traceback object");
  }
  Exception* exception = try_as<Exception>(thrown);
  if (auto* type = try_as<Type>(thrown);
      type != nullptr && type->is_subtype_of(exc::BaseException)) {
    if (is<Exception>(value) && type_of(value).is_subtype_of(*type)) {
      exception = as<Exception>(value);
    } else {
      Values given =
          is<Tuple>(value) ? as<Tuple>(value)->items() : Values(&value, value.is_none() ? 0 : 1);
      Result<Exception*> made = make_exception(vm, *type, given);
      exception = made.failed() ? take_raised(vm) : made.take();
    }
  } else if (exception == nullptr) {
    return raise(vm, exc::TypeError,
                 "exceptions must be classes or instances deriving from BaseException, not {}",
                 type_of(thrown));
  } else if (!value.is_none()) {
    return raise(vm, exc::TypeError, "instance exception may not have a separate value");
  }
  if (!traceback.is_none()) exception->traceback = as<Traceback>(traceback);
  return exception;
}

bool means_exit(Value thrown) {
  return (is<Type>(thrown) ? *as<Type>(thrown) : type_of(thrown)).is_subtype_of(exc::GeneratorExit);
}

}  // namespace

void finish_generator(Vm& vm, Generator& generator) {
  Frame& frame = generator.frame;
  if ((frame.exit & Frame::kHasObject) != 0) detach_frame_object(vm, frame);
  leave_generator(vm, generator, State::Done);
  generator.flags = 0;
  generator.handled.exception = nullptr;
  frame.object = nullptr;
  clear_variables(frame, 0, frame.image().register_count + 1);
}

void replace_stop_iteration(Vm& vm, Generator& generator) {
  bool is_async_stop = generator.is_async() && raised_is(vm, exc::StopAsyncIteration);
  if (!is_async_stop && !raised_is(vm, exc::StopIteration)) return;
  Exception* stop = take_raised(vm);
  static_cast<void>(caused_by(vm,
                              raise(vm, exc::RuntimeError, "{} raised {}", generator.noun(),
                                    is_async_stop ? "StopAsyncIteration" : "StopIteration"),
                              stop));
  vm.raised->context = stop;
}

Result<Outcome> send_into_generator(Vm& vm, Generator& generator, Value sent) {
  if (generator.owner != vm.jail_id) [[unlikely]] {
    return drive_foreign(vm, generator, {sent},
                         [&] { return send_into_generator(vm, generator, sent); });
  }
  TRY(check_resumable(vm, generator));
  if (generator.state == State::Done) {
    if (generator.is_coroutine()) return raise_reused(vm);
    return Outcome{kNone, true};
  }
  if (generator.state == State::Created && !sent.is_none()) {
    return raise(vm, exc::TypeError, "can't send non-None value to a just-started {}",
                 generator.noun());
  }
  Frame& frame = generator.frame;
  bool is_delegating = generator.state == State::Delegating;
  if (is_delegating) {
    frame.scratch() = sent;
  } else {
    frame[frame.pc->a] = sent;
    ++frame.pc;
  }
  enter_generator(vm, generator, vm.frame, Frame::kToNative);
  return run_generator(vm, generator, is_delegating ? resume_delegation : frame.pc->handler);
}

Result<Outcome> send_into(Vm& vm, Value iterator, Value sent) {
  if (Generator* generator = as_delegate_generator(iterator))
    return send_into_generator(vm, *generator, sent);
  if (Outcome outcome = TRY(send_into_async_step(vm, iterator, sent)); outcome.value)
    return outcome;
  if (!sent.is_none() || !is_iterator(iterator))
    return outcome_of(vm, call_method(vm, iterator, "send"_s, {sent}));
  const Type& type = type_of(iterator);
  if (type.next == nullptr || type.has(kHeapType) || is_foreign(vm, iterator))
    return outcome_of(vm, next_or_raise(vm, iterator));
  if (vm.native_stack_is_low()) return raise_recursion_error(vm, "");
  Result<Value> item = type.next(vm, *iterator.as_object());
  if (!item.failed() && !item.take()) return Outcome{kNone, true};
  return outcome_of(vm, item);
}

Result<Outcome> throw_into_generator(Vm& vm, Generator& generator, Values arguments, bool closes) {
  if (generator.owner != vm.jail_id) [[unlikely]] {
    return drive_foreign(vm, generator, arguments,
                         [&] { return throw_into_generator(vm, generator, arguments, closes); });
  }
  TRY(check_resumable(vm, generator));
  if (generator.state == State::Delegating && closes && means_exit(arguments[0])) {
    if (close_delegate(vm, generator).failed()) return raise_inside(vm, generator, false);
  } else if (generator.state == State::Delegating) {
    Result<Outcome> inner = Outcome{};
    {
      Value delegate = generator.delegate();
      Lent lent(generator);
      if (Generator* target = as_delegate_generator(delegate)) {
        inner = throw_into_generator(vm, *target, arguments, closes);
      } else if (Value method = TRY(find_attribute(vm, delegate, "throw"_s))) {
        inner = outcome_of(vm, call(vm, method, arguments));
      }
    }
    if (inner.failed()) return raise_inside(vm, generator, false);
    if (inner.take().returned) {
      generator.state = State::Suspended;  // the YieldFrom is over, and gives what is sent
      return send_into_generator(vm, generator, inner.take().value);
    }
    if (inner.take().value) return inner;
  }
  Exception* exception = TRY(exception_to_throw(vm, arguments));
  TRY(check_resumable(vm, generator));  // making the exception may have run any code
  vm.raised = exception;
  return raise_inside(vm, generator, false);
}

Status close_generator(Vm& vm, Generator& generator) {
  if (generator.owner != vm.jail_id) [[unlikely]] {
    TRY(on_foreign(vm, generator, [&] { return to_result(vm, close_generator(vm, generator)); }));
    return {};
  }
  TRY(check_resumable(vm, generator));
  if (generator.state == State::Done) return {};
  if (generator.state != State::Delegating || !close_delegate(vm, generator).failed()) {
    static_cast<void>(raise_with(vm, exc::GeneratorExit, {}));
  }
  Result<Outcome> outcome = raise_inside(vm, generator, true);
  if (outcome.failed())
    return catch_raised(vm, exc::GeneratorExit) != nullptr ? Status() : Raised{};
  if (outcome.take().returned) return {};
  return raise(vm, exc::RuntimeError, "{} ignored GeneratorExit", generator.noun());
}

Status finalize_generator(Vm& vm, Generator& generator) {
  if (generator.owner != vm.jail_id) [[unlikely]] {
    TRY(on_foreign(vm, generator,
                   [&] { return to_result(vm, finalize_generator(vm, generator)); }));
    return {};
  }
  if (generator.state == State::Done || generator.state == State::Running) return {};
  if (generator.finalizer && !generator.is_closed) {
    TRY(call(vm, generator.finalizer, {generator}));
    return {};
  }
  if (generator.is_coroutine() && generator.state == State::Created) {
    if (generator.origin != nullptr) {
      TRY(call(vm, TRY(import_from(vm, "warnings"_s, "_warn_unawaited_coroutine"_s)), {generator}));
      return close_generator(vm, generator);
    }
    Str* name = as<Str>(generator.qualified_name.value_or(generator.code().qualified_name));
    TRY(warn(vm, exc::RuntimeWarning, message(vm, "coroutine '{}' was never awaited", name)));
  }
  return close_generator(vm, generator);
}

Result<Value> yielded_or_stop(Vm& vm, Result<Outcome> result) {
  Outcome outcome = TRY(result);
  if (outcome.returned) return raise_stop_iteration(vm, outcome.value);
  return outcome.value;
}

bool is_awaitable_generator(Value value) {
  auto* generator = try_as<Generator>(value);
  return generator != nullptr &&
         (generator->is_coroutine() ||
          (generator->is_plain() && (generator->code().code_flags & kCodeIterableCoroutine) != 0));
}

Result<Value> awaitable_iterator(Vm& vm, Value value) {
  if (is_awaitable_generator(value)) return value;
  Value method = type_of(value).special(Special::Await);
  if (!method)
    return raise(vm, exc::TypeError, "object {} can't be used in 'await' expression",
                 type_of(value));
  Value iterator = TRY(call_unbound(vm, method, {value}));
  if (is_awaitable_generator(iterator))
    return raise(vm, exc::TypeError, "__await__() returned a coroutine");
  if (is_iterator(iterator)) return iterator;
  return raise(vm, exc::TypeError, "__await__() returned non-iterator of type '{}'",
               type_of(iterator));
}

}  // namespace stockade::py
