// The means of writing handlers. Each opcode has one, op_<name>, in this folder.
#pragma once

#include <utility>

#include "interp/objects/errors.h"
#include "interp/objects/ownership.h"
#include "interp/objects/protocols.h"
#include "interp/vm/frame.h"

#define HANDLER(name)                                                                       \
  [[gnu::noinline]] __attribute__((preserve_none)) Result<Value> name(Vm& vm, Frame& frame, \
                                                                      Step* pc, double last)

#define CONTINUE_AT(handler, next_frame, step) \
  [[clang::musttail]] return (handler)(vm, (next_frame), (step), junk())
// Goes on with the same step in another handler.
#define CONTINUE_IN(...) CONTINUE_AT((__VA_ARGS__), frame, pc)
// The same, and for all later runs of this step.
#define BECOME(...)              \
  do {                           \
    pc->handler = (__VA_ARGS__); \
    CONTINUE_IN(pc->handler);    \
  } while (false)

#define GO_IN(next_frame, step)                     \
  do {                                              \
    Step* step_ = (step);                           \
    CONTINUE_AT(step_->handler, next_frame, step_); \
  } while (false)
#define NEXT() GO_IN(frame, pc + 1)
#define PRODUCE_AND_NEXT(...)        \
  do {                               \
    Value produced_ = (__VA_ARGS__); \
    frame[pc->a] = produced_;        \
    NEXT();                          \
  } while (false)

// Every jump that is taken and every call polls, so no loop or recursion can avoid it.
#define POLL_AND_GO_IN(next_frame, step)                  \
  do {                                                    \
    Step* polled_ = (step);                               \
    if (vm.interrupt.pending() != 0) [[unlikely]] {       \
      CONTINUE_AT(answer_interrupt, next_frame, polled_); \
    }                                                     \
    GO_IN(next_frame, polled_);                           \
  } while (false)
#define JUMP() POLL_AND_GO_IN(frame, pc->target)

// TRY, for a handler that has saved its pc.
#define ATTEMPT(...)                      \
  ({                                      \
    auto attempted_ = (__VA_ARGS__);      \
    if (attempted_.failed()) [[unlikely]] \
      CONTINUE_IN(unwind);                \
    attempted_.take();                    \
  })
#define THROW(...)                  \
  do {                              \
    frame.pc = pc;                  \
    static_cast<void>(__VA_ARGS__); \
    CONTINUE_IN(unwind);            \
  } while (false)

// A handler from the body of an ordinary function, which returns the value of register a.
#define PRODUCER(name)                                                                            \
  [[gnu::always_inline]] static inline Result<Value> name##_body(Vm& vm, Frame& frame, Step* pc); \
  HANDLER(name) {                                                                                 \
    frame.pc = pc;                                                                                \
    PRODUCE_AND_NEXT(ATTEMPT(name##_body(vm, frame, pc)));                                        \
  }                                                                                               \
  static inline Result<Value> name##_body(Vm& vm, Frame& frame, Step* pc)
// The same, for a body that returns a Status.
#define ACTION(name)                                                                       \
  [[gnu::always_inline]] static inline Status name##_body(Vm& vm, Frame& frame, Step* pc); \
  HANDLER(name) {                                                                          \
    frame.pc = pc;                                                                         \
    ATTEMPT(name##_body(vm, frame, pc));                                                   \
    NEXT();                                                                                \
  }                                                                                        \
  static inline Status name##_body(Vm& vm, Frame& frame, Step* pc)

namespace stockade::py {

#define STOCKADE_DECLARE_HANDLER(name, ...) HANDLER(op_##name);
STOCKADE_OPCODES(STOCKADE_DECLARE_HANDLER)
#undef STOCKADE_DECLARE_HANDLER

// Takes the pending exception to its handler. The second adds no traceback entry for this frame.
HANDLER(unwind);
HANDLER(unwind_again);
// Attends to the interrupt, then goes on at pc.
HANDLER(answer_interrupt);
// Ends the frame with the value in its scratch register.
HANDLER(return_scratch);
// Goes on with a YieldFrom, sending the value in the scratch register.
HANDLER(resume_delegation);

// Only a jail's own functions and classes run without a change of jail.
template <class T>
bool is_own(const Vm& vm, Value value) {
  return has_layout<T>(value) && value.as_object()->owner == vm.jail_id;
}

template <class T>
bool is_own(const Vm& vm, Value value, const Type& exact_type) {
  return value.is_object() && value.as_object()->shape == &exact_type.root &&
         value.as_object()->owner == vm.jail_id;
}
// try_exact(), with no call for the rare object of another jail.
template <class T>
T* own_exact(const Vm& vm, Value value) {
  bool fits = ScalarLayout<T> ? is_exact<T>(value) : is_own<T>(vm, value, T::klass);
  return fits ? static_cast<T*>(value.as_object()) : nullptr;
}

// Whatever is in the register: passing it costs nothing.
[[gnu::always_inline]] inline double junk() { return __builtin_nondeterministic_value(0.0); }

inline bool is_constant(uint16_t field) { return field >= kConstantBit; }
inline Value operand(Frame& frame, const Step* pc, uint16_t field) {
  return is_constant(field) ? pc->constant : frame[field];
}
inline Value operand_or(Frame& frame, uint16_t field, Value fallback) {
  return field == kNoRegister ? fallback : frame[field];
}
// The step's name, wherever its cache has since overwritten it.
inline Str* name_of(Frame& frame, const Step* pc) {
  return as<Str>(frame.executable->code->constants[frame.instruction(pc).x]);
}

// Where a specialised handler finds its two operands, b and c.
enum class Sources : uint8_t { Registers, ConstantLeft, ConstantRight };
inline Sources sources_of(const Step* pc) {
  if (is_constant(pc->b)) return Sources::ConstantLeft;
  return is_constant(pc->c) ? Sources::ConstantRight : Sources::Registers;
}
template <Sources kSources>
Value left_of(Frame& frame, const Step* pc) {
  return kSources == Sources::ConstantLeft ? pc->constant : frame[pc->b];
}
template <Sources kSources>
Value right_of(Frame& frame, const Step* pc) {
  return kSources == Sources::ConstantRight ? pc->constant : frame[pc->c];
}
inline bool both_small(Value left, Value right) { return (left.bits() & right.bits() & 1) != 0; }

// make.template operator()<n>() for the n that equals `index`: picks among a template's instances.
template <size_t kCount, class Make>
Handler pick(size_t index, Make make) {
  return [&]<size_t... kIndices>(std::index_sequence<kIndices...>) {
    const Handler handlers[] = { make.template operator()<kIndices>()... };
    return Span(handlers)[index];
  }(std::make_index_sequence<kCount>());
}

}  // namespace stockade::py
