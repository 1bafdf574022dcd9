// Raising exceptions from native code.
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

// Takes `exception` out of the chain of contexts that starts at `from`, so that adding it at the
// front makes no cycle. A program may have made one already, which the slow pointer detects.
void unlink_context(Vm& vm, Exception* from, const Exception* exception) {
  Exception* slow = from;
  for (size_t step = 0; from->context != nullptr; ++step) {
    vm.poll_at(step);
    if (from->owner != vm.jail_id) return;
    if (from->context == exception) {
      from->context = nullptr;
      return;
    }
    from = from->context;
    if (from == slow) return;
    if (step % 2 == 1) slow = slow->context;
  }
}

Raised raise_new(Vm& vm, Exception* exception) {
  exception->context = vm.handled_exception();
  vm.raised = exception;
  return {};
}

template <class T>
T* make_with_args(Vm& vm, Values args) {
  Tuple* tuple = Tuple::of(vm, args);
  auto* exception = make<T>(vm);
  exception->args = tuple;
  return exception;
}

bool needs_only_args(const Type& type) {
  return type.is_shared() && type.layout == &exc::BaseException &&
         type.special(Special::Init) == exc::BaseException.special(Special::Init);
}

}  // namespace

Result<Exception*> make_exception(Vm& vm, Type& type, Values args) {
  if (needs_only_args(type)) return exception_new(vm, type, {args.data(), args.size()});
  Value made = TRY(call(vm, type, args));
  if (is<Exception>(made)) return as<Exception>(made);
  return raise(vm, exc::TypeError,
               "calling {} should have returned an instance of BaseException, not {}",
               TRY(repr(vm, type)), type_of(made));
}

Raised raise(Vm& vm, Exception* exception) {
  Exception* handled = vm.handled_exception();
  if (handled != nullptr && handled != exception) {
    unlink_context(vm, handled, exception);
    exception->context = handled;
  }
  vm.raised = exception;
  return {};
}

Raised raise_with(Vm& vm, Type& type, Values args) {
  vm.raised = nullptr;
  Exception* exception = TRY(make_exception(vm, type, args));
  return type.is_shared() ? raise_new(vm, exception) : raise(vm, exception);
}

Raised raise_formatted(Vm& vm, Type& type, const char* pattern, Span<const MessagePart> parts) {
  for (const MessagePart& part : parts) {
    // A complaint about the type of an object that is hidden.
    if (part.form == MessagePart::Form::Type && part.type == &outside_type)
      return raise_outside(vm);
  }
  return raise_with(vm, type, {format_message(vm, pattern, parts)});
}

Raised raise_attribute_error(Vm& vm, Value object, Str* name, Str* message) {
  auto* error = make_with_args<AttributeErrorObject>(vm, {message});
  error->name = name;
  error->object = object;
  return raise_new(vm, error);
}

Raised raise_name_error(Vm& vm, Str* name, Str* message) {
  auto* error = make_with_args<NameErrorObject>(vm, {message});
  error->name = name;
  return raise_new(vm, error);
}

Raised raise_stop_iteration(Vm& vm, Value value) {
  bool has_value = value && !value.is_none();
  auto* stop = make_with_args<StopIterationObject>(vm, Values(&value, has_value ? 1 : 0));
  stop->value = value;
  return raise_new(vm, stop);
}

Value stop_iteration_value(Exception* stop) {
  auto* typed = try_as<StopIterationObject>(stop);
  return typed != nullptr ? typed->value.value_or(kNone) : kNone;
}

Raised caused_by(Vm& vm, Raised, Exception* cause) {
  vm.raised->cause = cause;
  vm.raised->context = cause;
  vm.raised->flags |= Exception::kSuppressContext;
  return {};
}

}  // namespace stockade::py
