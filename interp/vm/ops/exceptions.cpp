// `raise`, `except`, `except*` and `with`.
#include "interp/objects/attributes.h"
#include "interp/objects/exceptions/groups.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/vm/ops/handlers.h"

namespace stockade::py {
namespace {

bool is_exception_class(Value value) {
  return is<Type>(value) && as<Type>(value)->is_subtype_of(exc::BaseException);
}

Result<Exception*> instantiate(Vm& vm, Value value, const char* complaint) {
  if (is<Exception>(value)) return as<Exception>(value);
  if (is_exception_class(value)) return make_exception(vm, *as<Type>(value), {});
  return &type_of(value) == &outside_type ? raise_outside(vm)
                                          : raise(vm, exc::TypeError, complaint);
}

Raised raise_from(Vm& vm, Value raised, Value cause) {
  Exception* exception = TRY(instantiate(vm, raised, "exceptions must derive from BaseException"));
  if (cause) {
    exception->cause =
        cause.is_none()
            ? nullptr
            : TRY(instantiate(vm, cause, "exception causes must derive from BaseException"));
    exception->flags |= Exception::kSuppressContext;
  }
  return raise(vm, exception);
}

Result<bool> matches(Vm& vm, const Type& raised, Value classes) {
  bool found = false;
  for (Value type : is<Tuple>(classes) ? as<Tuple>(classes)->items() : Span(&classes, 1)) {
    if (!is_exception_class(type)) {
      if (&type_of(type) == &outside_type) return raise_outside(vm);
      return raise(vm, exc::TypeError,
                   "catching classes that do not inherit from BaseException is not allowed");
    }
    vm.poll();
    found = found || raised.is_subtype_of(*as<Type>(type));
  }
  return found;
}

Exception* exception_or_null(Value value) {
  return value.is_none() ? nullptr : as<Exception>(value);
}

}  // namespace

HANDLER(op_Raise) {
  if (pc->a != kNoRegister) THROW(raise_from(vm, frame[pc->a], operand_or(frame, pc->b, Value())));
  vm.raised = vm.handled_exception();
  if (vm.raised == nullptr) THROW(raise(vm, exc::RuntimeError, "No active exception to reraise"));
  CONTINUE_IN(unwind_again);
}

HANDLER(op_Reraise) {
  vm.raised = as<Exception>(frame[pc->a]);
  CONTINUE_IN(unwind_again);
}

HANDLER(op_PushHandled) {
  Exception* previous = std::exchange(vm.handled->exception, as<Exception>(frame[pc->b]));
  PRODUCE_AND_NEXT(Value(previous).value_or(kNone));
}

HANDLER(op_PopHandled) {
  vm.handled->exception = exception_or_null(frame[pc->a]);
  NEXT();
}

HANDLER(op_JumpIfNoMatch) {
  frame.pc = pc;
  if (ATTEMPT(matches(vm, type_of(frame[pc->a]), frame[pc->b]))) NEXT();
  JUMP();
}

PRODUCER(op_SplitGroup) {
  GroupParts parts = TRY(split_for_except_star(vm, frame[pc->b], frame[pc->c]));
  if (!parts.match.is_none()) {
    vm.handled->exception = as<Exception>(parts.match);
    frame[pc->b] = parts.rest;
  }
  return parts.match;
}

PRODUCER(op_MergeGroups) {
  return merge_after_except_star(vm, frame[pc->b], *as<List>(frame[pc->c]));
}

PRODUCER(op_GetContext) {
  Value manager = frame[pc->b];
  bool is_async = pc->variant != 0;
  Str* exit_name = is_async ? "__aexit__"_s : "__exit__"_s;
  Value enter = TRY(find_special(vm, manager, is_async ? "__aenter__"_s : "__enter__"_s));
  Value exit = enter ? TRY(find_special(vm, manager, exit_name)) : Value();
  if (!exit) {
    return raise(vm, exc::TypeError,
                 "'{}' object does not support the {}context manager protocol{}", type_of(manager),
                 is_async ? "asynchronous " : "",
                 enter ? message(vm, " (missed {} method)", exit_name) : ""_s);
  }
  frame[pc->a + 1] = enter;
  return exit;
}

HANDLER(op_CallExit) {
  frame.pc = pc;
  Value exit = frame[pc->b];
  Value args[] = {Value(), kNone, kNone, kNone};
  if (pc->c != kNoRegister) {
    auto* exception = as<Exception>(frame[pc->c]);
    args[1] = exception->type();
    args[2] = exception;
    args[3] = Value(exception->traceback).value_or(kNone);
  } else if (is_own<BoundMethod>(vm, exit) &&
             is_own<Function>(vm, as<BoundMethod>(exit)->function)) {
    args[0] = as<BoundMethod>(exit)->self;
    Frame& callee =
        *ATTEMPT(push_frame(vm, *as<Function>(as<BoundMethod>(exit)->function), Args{args, 4}));
    POLL_AND_GO_IN(callee, callee.pc);
  }
  PRODUCE_AND_NEXT(ATTEMPT(call(vm, exit, Values(args).from(1))));
}

}  // namespace stockade::py
