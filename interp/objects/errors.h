// Python exceptions: the builtin classes, and raising and catching them from native code.
#pragma once

#include "interp/objects/text/message.h"

namespace stockade::py {

struct Traceback;

struct Exception : Object {
  static constexpr Kind kKind = Kind::Exception;
  enum Flags : uint8_t { kSuppressContext = 1 };

  Tuple* args;  // never null
  Traceback* traceback;
  Exception* context;
  Exception* cause;
  Dict* dict;
};

// clang-format off
#define STOCKADE_EXCEPTIONS(X)                                                                     \
  X(BaseException) X(BaseExceptionGroup) X(GeneratorExit) X(KeyboardInterrupt) X(SystemExit)       \
  X(Exception) X(ArithmeticError) X(FloatingPointError) X(OverflowError) X(ZeroDivisionError)      \
  X(AssertionError) X(AttributeError) X(BufferError) X(EOFError) X(ImportError)                    \
  X(ModuleNotFoundError) X(LookupError) X(IndexError) X(KeyError) X(MemoryError) X(NameError)      \
  X(UnboundLocalError) X(OSError) X(BlockingIOError) X(ChildProcessError) X(ConnectionError)       \
  X(BrokenPipeError) X(ConnectionAbortedError) X(ConnectionRefusedError) X(ConnectionResetError)   \
  X(FileExistsError) X(FileNotFoundError) X(InterruptedError) X(IsADirectoryError)                 \
  X(NotADirectoryError) X(PermissionError) X(ProcessLookupError) X(TimeoutError)                   \
  X(ReferenceError) X(RuntimeError) X(NotImplementedError) X(RecursionError)                       \
  X(StopAsyncIteration) X(StopIteration) X(SyntaxError) X(IndentationError) X(TabError)            \
  X(SystemError) X(TypeError) X(ValueError) X(UnicodeError) X(UnicodeDecodeError)                  \
  X(UnicodeEncodeError) X(UnicodeTranslateError) X(Warning) X(BytesWarning) X(DeprecationWarning)  \
  X(EncodingWarning) X(FutureWarning) X(ImportWarning) X(PendingDeprecationWarning)                \
  X(ResourceWarning) X(RuntimeWarning) X(SyntaxWarning) X(UnicodeWarning) X(UserWarning)           \
  X(ExceptionGroup) X(JailError) X(LimitError) X(CPULimitError) X(TimeLimitError)                  \
  X(OutputLimitError)
// clang-format on

namespace exc {
#define STOCKADE_DECLARE(name) extern Type name;
STOCKADE_EXCEPTIONS(STOCKADE_DECLARE)
#undef STOCKADE_DECLARE
}  // namespace exc

// Each makes an exception pending, with the one being handled as its context.
Raised raise(Vm& vm, Exception* exception);
[[gnu::cold]] Raised raise_with(Vm& vm, Type& type, Values args);  // calls type(*args)
[[gnu::cold]] Raised raise_formatted(Vm& vm, Type& type, const char* pattern,
                                     Span<const MessagePart> parts);
// raise(vm, exc::TypeError, "'{}' object is not callable", type_of(value)); see message.h.
template <class... Parts>
Raised raise(Vm& vm, Type& type, const char* pattern, const Parts&... parts) {
  return raise_formatted(vm, type, pattern, {MessagePart(parts)...});
}
// The subclass of OSError that `error` (an errno) calls for.
[[gnu::cold]] Raised raise_os_error(Vm& vm, int error, Value filename = {}, Value filename2 = {});
[[gnu::cold]] Raised raise_attribute_error(Vm& vm, Value object, Str* name, Str* message);
[[gnu::cold]] Raised raise_name_error(Vm& vm, Str* name, Str* message);
Raised raise_stop_iteration(Vm& vm, Value value);
Value stop_iteration_value(Exception* stop);

// These are for after a Result has failed.
inline Exception* take_raised(Vm& vm) {
  Exception* exception = vm.raised;
  CHECK(exception != nullptr);
  vm.raised = nullptr;
  return exception;
}
inline bool raised_is(Vm& vm, const Type& type) { return vm.raised->type().is_subtype_of(type); }
// Takes the pending exception if it is a `type`; otherwise null, and it stays pending.
inline Exception* catch_raised(Vm& vm, const Type& type) {
  return raised_is(vm, type) ? take_raised(vm) : nullptr;
}
// `raise <the pending exception> from cause`
Raised caused_by(Vm& vm, Raised, Exception* cause);
// Takes the pending exception and hands it to sys.unraisablehook.
void report_unraisable(Vm& vm, Value culprit);

// warnings.warn(message, category), from the running Python frame.
Status warn(Vm& vm, Type& category, Str* message, int stack_level = 1);

}  // namespace stockade::py
