// Calls and returns. A call of a Python function pushes a frame and goes on in it.
//
// A call with a few positional arguments keeps their registers in the step, and specialises on the
// kind of its callee. In a method call, register b + 1 holds self, or is empty.
#include "interp/objects/containers/dict.h"
#include "interp/objects/resolution.h"
#include "interp/objects/shared.h"
#include "interp/vm/generator.h"
#include "interp/vm/ops/builtin_calls.h"
#include "interp/vm/ops/handlers.h"
#include "interp/vm/ops/starred.h"
#include "interp/vm/scrubbing.h"

namespace stockade::py {
namespace {

constexpr size_t kMostInStep = sizeof(Step::arguments) / sizeof(uint16_t);

bool is_listed(const Step* pc) { return pc->variant != 0 || pc->c > kMostInStep; }

// The __init__ of a class that needs nothing else to make an instance; null for any other.
Function* plain_initializer(const Vm& vm, const Type& type) {
  Value initializer = type.special(Special::Init);
  bool is_plain = type.type().special(Special::Call) == shared_runtime.type_call &&
                  type.instance_kind == Kind::Instance &&
                  is_object_default(type.special(Special::New), Special::New) &&
                  !type.has(kAbstract) && !type.special(Special::Del);
  return is_plain && initializer && is_own<Function>(vm, initializer) ? as<Function>(initializer)
                                                                      : nullptr;
}

// Whether a nested jail may pass these as arguments, without asking its policy.
bool is_usable(Value value) {
  return !value.is_object() || is_visible(*value.as_object(), Look::AtType);
}
bool are_usable(Values values) {
  for (Value value : values) {
    if (!is_usable(value)) return false;
  }
  return true;
}

// Pushes the frame of a call that is one Python function; null for any other callee.
// There is room for one more value before args.values.
Result<Frame*> push_call(Vm& vm, Value callee, const Args& args) {
  if (!callee.is_object() || callee.as_object()->owner != vm.jail_id) return nullptr;
  if (vm.is_nested() && !are_usable(args.all())) return nullptr;
  if (auto* function = try_as<Function>(callee)) return push_frame(vm, *function, args);
  auto push_with = [&](Function& function, Value first) {
    auto* values = const_cast<Value*>(args.values) - 1;
    values[0] = first;
    return push_frame(vm, function, Args{values, args.count + 1, args.keywords});
  };
  if (auto* method = try_as<BoundMethod>(callee)) {
    return is_own<Function>(vm, method->function)
               ? push_with(*as<Function>(method->function), method->self)
               : nullptr;
  }
  if (auto* type = try_as<Type>(callee);
      Function* initializer = type != nullptr ? plain_initializer(vm, *type) : nullptr) {
    Instance* instance = make_instance(vm, *type);
    Frame* frame = TRY(push_with(*initializer, instance));
    frame->exit |= Frame::kConstructs;
    frame->instance = instance;
    return frame;
  }
  Value method = type_of(callee).special(Special::Call);
  return method && is_own<Function>(vm, method) ? push_with(*as<Function>(method), callee)
                                                : nullptr;
}

#define CALL_AND_NEXT(callee, args)                                                                \
  do {                                                                                             \
    if (Frame* pushed = ATTEMPT(push_call(vm, callee, args))) POLL_AND_GO_IN(*pushed, pushed->pc); \
    PRODUCE_AND_NEXT(ATTEMPT(call_with(vm, callee, args)));                                        \
  } while (false)

template <bool kMethod>
HANDLER(call_any) {
  SCRUB_IF_DUE();
  frame.pc = pc;
  alignas(Value) std::byte room[(kMostListedArguments + 2) * sizeof(Value)];
  Value* first = reinterpret_cast<Value*>(room) + 2;
  CHECK(pc->c <= kMostListedArguments);
  const uint16_t* list = is_listed(pc) ? pc->list : pc->arguments;
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < pc->c; ++i) first[i] = frame[list[i]];
  Args args{first, pc->c};
  if (pc->variant != 0) {
    args.keywords = as<Tuple>(pc->constant);
    args.count -= args.keywords->size();
  }
  if (kMethod && frame[pc->b + 1]) {
    *--first = frame[pc->b + 1];
    args = {first, args.count + 1, args.keywords};
  }
  Value callee = frame[pc->b];
  CALL_AND_NEXT(callee, args);
}

template <size_t kCount, bool kMethod>
HANDLER(call_unknown);

// In a nested jail, this runs before the specialised handler, which waits in Step::specialised.
template <size_t kCount, bool kMethod>
HANDLER(check_arguments) {
#pragma clang loop unroll(full)
  for (size_t i = 0; i != kCount; ++i) {
    if (!is_usable(frame[pc->arguments[i]])) [[unlikely]]
      CONTINUE_IN(call_any<kMethod>);
  }
  CONTINUE_IN(pc->specialised);
}

#define SPECIALISE(...)                                      \
  do {                                                       \
    if (!vm.is_nested() || kCount == 0) BECOME(__VA_ARGS__); \
    pc->specialised = (__VA_ARGS__);                         \
    BECOME(check_arguments<kCount, kMethod>);                \
  } while (false)

template <size_t kCount>
[[gnu::always_inline]] inline void copy_arguments(Frame& frame, const Step* pc, Value* into) {
#pragma clang loop unroll(full) vectorize(disable)
  for (size_t i = 0; i != kCount; ++i) into[i] = frame[pc->arguments[i]];
}

// The frame for a call of `function` with kCount arguments, after `first` if kHasFirst.
template <size_t kCount, bool kHasFirst>
[[gnu::always_inline]] inline Frame& push_plain(Vm& vm, Frame& frame, Step* pc, Function& function,
                                                Value first, uint32_t exit) {
  Executable& executable = *function.executable;
  Frame& callee = *reinterpret_cast<Frame*>(vm.stack_top);
  frame.pc = pc;
  if (kHasFirst) callee[0] = first;
  copy_arguments<kCount>(frame, pc, callee.registers() + kHasFirst);
  clear_variables(callee, kCount + kHasFirst, executable.variable_count);
  activate(vm, callee, &frame, function, executable, exit);
  return callee;
}

bool takes_exactly(const Vm& vm, const Function& function, size_t count) {
  const Executable* executable = function.executable;
  return executable != nullptr && executable->plain_count == count && has_room_for(vm, *executable);
}

// For a call that leaves some parameters to their defaults.
template <size_t kCount, bool kMethod, bool kHasSelf>
HANDLER(call_with_defaults) {
  auto& function = *static_cast<Function*>(frame[pc->b].as_object());
  const Executable* executable = function.executable;
  constexpr size_t kGiven = kCount + kHasSelf;
  size_t missing = executable != nullptr ? size_t{executable->plain_count} - kGiven : SIZE_MAX;
  if (function.defaults == nullptr || missing > function.defaults->size() || missing > UINT16_MAX ||
      !has_room_for(vm, *executable)) {
    CONTINUE_IN(call_any<kMethod>);
  }
  const Value* defaults = function.defaults->items().end() - missing;
  Frame& callee = push_plain<kCount, kHasSelf>(vm, frame, pc, function,
                                               kHasSelf ? frame[pc->b + 1] : Value(), 0);
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < missing; ++i) callee[kGiven + i] = defaults[i];
  POLL_AND_GO_IN(callee, executable->steps);
}

template <size_t kCount, bool kMethod, bool kHasSelf>
HANDLER(call_python) {
  Value target = frame[pc->b];
  auto* function = is_own<Function>(vm, target) ? as<Function>(target) : nullptr;
  Value self = kMethod ? frame[pc->b + 1] : Value();
  if (function == nullptr || static_cast<bool>(self) != kHasSelf) [[unlikely]]
    CONTINUE_IN(call_unknown<kCount, kMethod>);
  if (!takes_exactly(vm, *function, kCount + kHasSelf)) [[unlikely]]
    CONTINUE_IN(call_with_defaults<kCount, kMethod, kHasSelf>);
  Step* start = function->executable->steps;
  Frame& callee = push_plain<kCount, kHasSelf>(vm, frame, pc, *function, self, 0);
  POLL_AND_GO_IN(callee, start);
}

template <size_t kCount, bool kMethod>
HANDLER(call_class) {
  if (!is_own<Type>(vm, frame[pc->b])) [[unlikely]]
    CONTINUE_IN(call_unknown<kCount, kMethod>);
  auto* type = as<Type>(frame[pc->b]);
  Function* initializer = plain_initializer(vm, *type);
  if (initializer == nullptr || !takes_exactly(vm, *initializer, kCount + 1))
    CONTINUE_IN(call_any<kMethod>);
  frame.pc = pc;
  Instance* instance = make_instance(vm, *type);
  Frame& callee =
      push_plain<kCount, true>(vm, frame, pc, *initializer, instance, Frame::kConstructs);
  callee.instance = instance;
  POLL_AND_GO_IN(callee, callee.executable->steps);
}

// The callee, if it is a Native that can be called.
Native* callable_native(Value callee) {
  auto* native = has_layout<Native>(callee) ? as<Native>(callee) : nullptr;
  return native != nullptr && native->shape != &Native::property_klass.root ? native : nullptr;
}

// Whether the native function, or the object that it is a method of, acts as another jail.
bool crosses_jails(const Vm& vm, const Native& native, Value first, Value second) {
  if (is_foreign(vm, native)) return true;
  if (!first && (native.flags & Native::kBinds) == 0) return false;
  Value self = first.value_or(second);
  return is_foreign(vm, self) && !is_exact<Str>(self);
}

// What to call for a native class that does all its work in __new__.
Native* native_constructor(Value callee) {
  auto* type = has_layout<Type>(callee) ? as<Type>(callee) : nullptr;
  if (type == nullptr || !type->is_shared() ||
      !is_object_default(type->special(Special::Init), Special::Init))
    return nullptr;
  return try_as<Native>(type->special(Special::New));
}

template <size_t kCount, bool kMethod, bool kConstructs>
HANDLER(call_native) {
  SCRUB_IF_DUE();
  Value callee = frame[pc->b];
  Native* native = kConstructs ? native_constructor(callee) : callable_native(callee);
  if (native == nullptr) [[unlikely]]
    CONTINUE_IN(call_unknown<kCount, kMethod>);
  frame.pc = pc;
  // A method that GetMethod left unbound has no self of its own.
  Value first = kConstructs ? callee
                : kMethod   ? frame[pc->b + 1].value_or(native->self)
                            : native->self;
  if (!vm.jails.empty() &&
      crosses_jails(vm, *native, first, kCount != 0 ? frame[pc->arguments[0]] : kNone))
      [[unlikely]] {
    CONTINUE_IN(call_any<kMethod>);
  }
  Value values[kCount + 1] = {first};
  copy_arguments<kCount>(frame, pc, values + 1);
  size_t skipped = first ? 0 : 1;
  Args args{values + skipped, kCount + 1 - skipped, nullptr, native};
  PRODUCE_AND_NEXT(ATTEMPT(native->function(vm, args)));
}

template <size_t kCount, bool kMethod, Common kBuiltin>
HANDLER(call_common) {
  if (frame[pc->b] != shared_runtime.common[static_cast<size_t>(kBuiltin)] ||
      (kMethod && !frame[pc->b + 1])) [[unlikely]] {
    CONTINUE_IN(call_unknown<kCount, kMethod>);
  }
  frame.pc = pc;
  Value args[kCount + 1];
  copy_arguments<kCount>(frame, pc, args);
  if (Value result = ATTEMPT(
          short_cut<kBuiltin, kCount>(vm, kMethod ? frame[pc->b + 1] : Value(), args))) [[likely]] {
    PRODUCE_AND_NEXT(result);
  }
  CONTINUE_IN(call_native<kCount, kMethod, false>);
}

// Null unless the callee has a short cut for such a call.
template <size_t kCount, bool kMethod>
Handler common_handler(Value callee) {
  size_t index = 0;
  while (index < kCommonCount && shared_runtime.common[index] != callee) ++index;
  if (index == kCommonCount) return nullptr;
  return pick<kCommonCount>(index, []<size_t kIndex> -> Handler {
    constexpr auto kBuiltin = static_cast<Common>(kIndex);
    if constexpr (has_short_cut<kBuiltin>(kCount, kMethod))
      return call_common<kCount, kMethod, kBuiltin>;
    return nullptr;
  });
}

template <size_t kCount, bool kMethod>
HANDLER(call_unknown) {
  Value callee = frame[pc->b];
  if (is_foreign(vm, callee) || is<BoundMethod>(callee)) CONTINUE_IN(call_any<kMethod>);
  if (is<Function>(callee)) {
    if (kMethod && frame[pc->b + 1]) SPECIALISE(call_python<kCount, kMethod, kMethod>);
    SPECIALISE(call_python<kCount, kMethod, false>);
  }
  if (!kMethod || frame[pc->b + 1]) {
    if (Handler common = common_handler<kCount, kMethod>(callee)) SPECIALISE(common);
  }
  if (callable_native(callee) != nullptr) SPECIALISE(call_native<kCount, kMethod, false>);
  if (native_constructor(callee) != nullptr) SPECIALISE(call_native<kCount, kMethod, true>);
  if (is_own<Type>(vm, callee)) SPECIALISE(call_class<kCount, kMethod>);
  CONTINUE_IN(call_any<kMethod>);
}

template <bool kMethod>
HANDLER(first_call) {
  if (is_listed(pc)) BECOME(call_any<kMethod>);
  for (size_t i = 0; i < pc->c; ++i) pc->arguments[i] = pc->list[i];
  BECOME(pick<kMostInStep + 1>(
      pc->c, []<size_t kCount> -> Handler { return call_unknown<kCount, kMethod>; }));
}

// callee(*positional, **keywords), with room for one more value before the rest.
Result<Args> spread(Vm& vm, Frame& frame, const Step* pc, Span<Value> few) {
  Value callee = frame[pc->b];
  Tuple* positional =
      TRY(starred_arguments(vm, operand_or(frame, pc->list[0], empty_tuple), callee));
  Dict* keywords = nullptr;
  if (Value mapping = operand_or(frame, pc->list[1], Value())) {
    keywords = try_exact<Dict>(mapping);
    if (keywords == nullptr) TRY(merge_keywords(vm, *(keywords = make<Dict>(vm)), mapping, callee));
  }
  Args args = TRY(flatten_arguments(vm, positional->items(), keywords));
  Values all = args.all();
  Span<Value> values = all.size() < few.size() ? few : allocate_array<Value>(vm, all.size() + 1);
  copy_bytes(vm, values.data() + 1, all.data(), all.size() * sizeof(Value));
  args.values = values.data() + 1;
  return args;
}

template <bool kConstant>
HANDLER(return_value) {
  Value value = kConstant ? pc->constant : frame[pc->a];
  if (frame.exit != 0) {
    if (frame.exit == Frame::kConstructs && value.is_none()) {
      value = frame.instance;
    } else if (frame.exit != Frame::kToNative) [[unlikely]] {
      frame.scratch() = value;
      CONTINUE_IN(return_scratch);
    }
  }
  Frame* caller = frame.caller;
  vm.stack_top = reinterpret_cast<std::byte*>(&frame);
  vm.frame = caller;
  ++vm.depth_left;
  if (frame.exit == Frame::kToNative) return value;
  Step* call = caller->pc;
  (*caller)[call->a] = value;
  GO_IN(*caller, call + 1);
}

}  // namespace

HANDLER(op_Call) { CONTINUE_IN(first_call<false>); }
HANDLER(op_CallMethod) { CONTINUE_IN(first_call<true>); }

HANDLER(op_CallStar) {
  SCRUB_IF_DUE();
  frame.pc = pc;
  Value few[8];
  Args args = ATTEMPT(spread(vm, frame, pc, few));
  Value callee = frame[pc->b];
  CALL_AND_NEXT(callee, args);
}

HANDLER(op_Return) { BECOME(is_constant(pc->a) ? return_value<true> : return_value<false>); }

HANDLER(return_scratch) {
  frame.pc = pc;
  Value value = frame.scratch();
  uint32_t exit = frame.exit;
  Object* instance = frame.instance;
  if ((exit & Frame::kInGenerator) != 0) {
    finish_generator(vm, Generator::of(frame));
  } else {
    pop_frame(vm, frame);
  }
  if ((exit & Frame::kToNative) != 0) return value;
  Frame& caller = *vm.frame;
  if ((exit & Frame::kConstructs) != 0) {
    if (!value.is_none()) {
      static_cast<void>(raise_init_result(vm, value));
      CONTINUE_AT(unwind, caller, caller.pc);
    }
    value = instance;
  }
  if ((exit & Frame::kToLoop) == 0) caller[caller.pc->a] = value;
  GO_IN(caller, caller.pc + 1);
}

}  // namespace stockade::py
