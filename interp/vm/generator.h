// Generators, coroutines and async generators: a frame that lives in an object between its runs.
#pragma once

#include "interp/objects/native.h"
#include "interp/vm/frame.h"

namespace stockade::py {

struct Generator : Object {
  static constexpr Kind kKind = Kind::Generator;
  enum Flags : uint8_t { kUnfinished = 1 };
  // Its frame's pc is at StartGenerator, at a Yield, or at a YieldFrom, in that order.
  enum class State : uint8_t { Created, Suspended, Delegating, Running, Done };
  static Type klass, coroutine_klass, async_klass;

  State state;
  bool is_awaited;      // an async generator's: an asend() or athrow() is under way
  bool is_closed;       // likewise
  bool has_seen_hooks;  // likewise
  HandledException handled;
  Value name;  // these two are empty while they are the code's
  Value qualified_name;
  Value finalizer;  // an async generator's, from sys.set_asyncgen_hooks
  Tuple* origin;    // a coroutine's cr_origin
  Frame frame;      // its registers follow

  static Generator& of(Frame& frame) { return *(reinterpret_cast<Generator*>(&frame + 1) - 1); }
  bool is_plain() const { return shape == &klass.root; }
  bool is_coroutine() const { return shape == &coroutine_klass.root; }
  bool is_async() const { return shape == &async_klass.root; }
  const char* noun() const {
    return is_plain() ? "generator" : is_async() ? "async generator" : "coroutine";
  }
  Code& code() const { return *frame.executable->code; }
  // What it is delegating to, or None.
  Value delegate() { return state == State::Delegating ? frame[frame.pc->b] : kNone; }
};

inline constexpr uint32_t kResumedBy = Frame::kToNative | Frame::kToLoop | Frame::kToDelegator;

// Makes its frame the running one. `exit` is one of kResumedBy.
[[gnu::always_inline]] inline void enter_generator(Vm& vm, Generator& generator, Frame* caller,
                                                   uint32_t exit) {
  generator.frame.caller = caller;
  generator.frame.exit = (generator.frame.exit & ~kResumedBy) | exit;
  generator.handled.outer = vm.handled;
  generator.state = Generator::State::Running;
  vm.handled = &generator.handled;
  vm.frame = &generator.frame;
  --vm.depth_left;
}

[[gnu::always_inline]] inline Frame* leave_generator(Vm& vm, Generator& generator,
                                                     Generator::State state) {
  Frame* caller = generator.frame.caller;
  vm.handled = generator.handled.outer;
  vm.frame = caller;
  ++vm.depth_left;
  generator.state = state;
  generator.frame.caller = nullptr;  // or it would keep its last caller alive
  generator.handled.outer = nullptr;
  return caller;
}

// Leaves a running generator for good.
void finish_generator(Vm& vm, Generator& generator);
// Turns a StopIteration that is about to leave the generator into a RuntimeError.
void replace_stop_iteration(Vm& vm, Generator& generator);

// What an iterator yielded, or else returned.
struct Outcome {
  Value value;
  bool returned;
};
// For any iterator, as `yield from` drives it.
Result<Outcome> send_into(Vm& vm, Value iterator, Value sent);
Result<Outcome> send_into_generator(Vm& vm, Generator& generator, Value sent);
// `arguments` are those of throw(). A GeneratorExit closes what it delegates to, if `closes`.
Result<Outcome> throw_into_generator(Vm& vm, Generator& generator, Values arguments,
                                     bool closes = true);
Status close_generator(Vm& vm, Generator& generator);
Status finalize_generator(Vm& vm, Generator& generator);
// The value, or StopIteration.
Result<Value> yielded_or_stop(Vm& vm, Result<Outcome> outcome);

// The iterator that `await value` drives.
Result<Value> awaitable_iterator(Vm& vm, Value value);
bool is_awaitable_generator(Value value);

// The methods of async generators.
Generator* async_generator_iter(Vm& vm, Generator& self);
Result<Value> async_generator_next(Vm& vm, Generator& self);
Result<Value> async_generator_send(Vm& vm, Generator& self, Value sent);
Result<Value> async_generator_throw(Vm& vm, Generator& self, Values arguments);
Result<Value> async_generator_close(Vm& vm, Generator& self);
// send_into() for the objects of asend(); the empty Value for any other iterator.
Result<Outcome> send_into_async_step(Vm& vm, Value iterator, Value sent);

}  // namespace stockade::py
