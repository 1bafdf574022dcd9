// BaseException, and the subclasses that add nothing to it.
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/function.h"

namespace stockade::py {
namespace {

bool holds_exactly(Tuple& tuple, Values items) {
  if (tuple.size() != items.size()) return false;
  for (size_t i = 0; i < items.size(); ++i) {
    if (tuple.at(i) != items[i]) return false;
  }
  return true;
}

Result<Str*> exception_repr(Vm& vm, Exception& self) {
  Str* name = self.type().name;
  if (self.args->size() == 1) return message(vm, "{}({})", name, TRY(repr(vm, self.args->at(0))));
  return message(vm, "{}{}", name, TRY(repr(vm, self.args)));
}

Tuple* exception_reduce(Vm& vm, Exception& self) {
  if (self.dict == nullptr) return Tuple::of(vm, {self.type(), self.args});
  return Tuple::of(vm, {self.type(), self.args, self.dict});
}

Status exception_set_state(Vm& vm, Exception& self, Value state) {
  if (state.is_none()) return {};
  auto* items = try_as<Dict>(state);
  if (items == nullptr) return raise(vm, exc::TypeError, "state is not a dictionary");
  for (size_t at = 0; const DictEntry* entry = items->next(at);) {
    vm.poll();
    TRY(set_attribute(vm, self, TRY(attribute_name(vm, entry->key)), entry->value));
  }
  return {};
}

Status set_args(Vm& vm, Exception& self, Optional<Value> value) {
  if (!value.given) return raise(vm, exc::TypeError, "args may not be deleted");
  self.args = TRY(to_tuple(vm, value.value));
  return {};
}

Status set_traceback(Vm& vm, Exception& self, Optional<Value> value) {
  if (!value.given) return raise(vm, exc::TypeError, "__traceback__ may not be deleted");
  if (!value.value.is_none() && !is<Traceback>(value.value))
    return raise(vm, exc::TypeError, "__traceback__ must be a traceback or None");
  self.traceback = try_as<Traceback>(value.value);
  return {};
}

Result<Value> with_traceback(Vm& vm, Exception& self, Value traceback) {
  TRY(set_traceback(vm, self, {traceback, true}));
  return self;
}

Result<Exception*> chained(Vm& vm, Optional<Value> value, const char* link) {
  if (!value.given) return raise(vm, exc::TypeError, "__{}__ may not be deleted", link);
  if (value.value.is_none() || is<Exception>(value.value)) return try_as<Exception>(value.value);
  return raise(vm, exc::TypeError, "exception {} must be None or derive from BaseException", link);
}

Status set_context(Vm& vm, Exception& self, Optional<Value> value) {
  self.context = TRY(chained(vm, value, "context"));
  return {};
}

Status set_cause(Vm& vm, Exception& self, Optional<Value> value) {
  self.cause = TRY(chained(vm, value, "cause"));
  self.flags |= Exception::kSuppressContext;
  return {};
}

bool suppresses_context(Vm&, Exception& self) {
  return (self.flags & Exception::kSuppressContext) != 0;
}

Status set_suppresses_context(Vm& vm, Exception& self, Optional<Value> value) {
  if (!value.given) return raise(vm, exc::TypeError, "can't delete numeric/char attribute");
  if (!value.value.is_bool()) return raise(vm, exc::TypeError, "attribute value type must be bool");
  self.flags &= ~Exception::kSuppressContext;
  if (value.value == kTrue) self.flags |= Exception::kSuppressContext;
  return {};
}

Status add_note(Vm& vm, Exception& self, Value note) {
  if (!is<Str>(note))
    return raise(vm, exc::TypeError, "note must be a str, not '{}'", type_of(note));
  Value notes = TRY(find_attribute(vm, self, "__notes__"_s));
  if (!notes) return set_attribute(vm, self, "__notes__"_s, List::of(vm, {note}));
  if (!is<List>(notes))
    return raise(vm, exc::TypeError, "Cannot add note: __notes__ is not a list");
  as<List>(notes)->append(vm, note);
  return {};
}

constexpr Member kMembers[] = {
    constructor<exception_new>(),
    method<exception_init>("__init__"),
    method<exception_str>("__str__"),
    method<exception_repr>("__repr__"),
    method<exception_reduce>("__reduce__"),
    method<exception_set_state>("__setstate__"),
    method<with_traceback>("with_traceback"),
    method<add_note>("add_note"),
    property<binding::read_field<&Exception::args>, set_args>("args"),
    property<binding::read_field<&Exception::traceback>, set_traceback>("__traceback__"),
    property<binding::read_field<&Exception::context>, set_context>("__context__"),
    property<binding::read_field<&Exception::cause>, set_cause>("__cause__"),
    property<suppresses_context, set_suppresses_context>("__suppress_context__"),
    kDictMember,
};

}  // namespace

Exception* exception_new(Vm& vm, Type& type, Args args) {
  Tuple* tuple = Tuple::of(vm, args.positional());
  auto* self = make<Exception>(vm, type);
  self->args = tuple;
  return self;
}

Status exception_init(Vm& vm, Exception& self, Args args) {
  if (args.keyword_count() != 0)
    return raise(vm, exc::TypeError, "{}() takes no keyword arguments", self.type());
  if (!holds_exactly(*self.args, args.positional())) self.args = Tuple::of(vm, args.positional());
  return {};
}

Result<Str*> exception_str(Vm& vm, Exception& self) {
  if (self.args->size() == 0) return &empty_str;
  return str(vm, self.args->size() == 1 ? self.args->at(0) : Value(self.args));
}

Type exc::BaseException{{
    .name = "BaseException",
    .layout = layout_of<py::Exception>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "The class that every exception derives from.",
}};

#define PLAIN(child, parent, text)                                                \
  Type exc::child {                                                               \
    {                                                                             \
      .name = #child, .base = &exc::parent, .flags = kSubclassable, .doc = (text) \
    }                                                                             \
  }
PLAIN(GeneratorExit, BaseException, "Asks a generator to finish.");
PLAIN(KeyboardInterrupt, BaseException, "The user interrupted the program.");
PLAIN(Exception, BaseException, "The base of the exceptions that are not requests to exit.");
PLAIN(ArithmeticError, Exception, "The base of errors in arithmetic.");
PLAIN(FloatingPointError, ArithmeticError, "A floating-point operation failed.");
PLAIN(OverflowError, ArithmeticError, "A result is too large to represent.");
PLAIN(ZeroDivisionError, ArithmeticError, "A divisor was zero.");
PLAIN(AssertionError, Exception, "An assert statement failed.");
PLAIN(BufferError, Exception, "An operation on a buffer failed.");
PLAIN(EOFError, Exception, "The input ended too soon.");
PLAIN(ModuleNotFoundError, ImportError, "No module has that name.");
PLAIN(LookupError, Exception, "The base of errors for a bad key or index.");
PLAIN(IndexError, LookupError, "An index is out of range.");
PLAIN(MemoryError, Exception, "The memory limit refused an allocation.");
PLAIN(UnboundLocalError, NameError, "A local variable has no value.");
PLAIN(BlockingIOError, OSError, "The operation would have to wait.");
PLAIN(ChildProcessError, OSError, "An operation on a child process failed.");
PLAIN(ConnectionError, OSError, "The base of errors about connections.");
PLAIN(BrokenPipeError, ConnectionError, "The reader has gone.");
PLAIN(ConnectionAbortedError, ConnectionError, "The peer aborted the connection.");
PLAIN(ConnectionRefusedError, ConnectionError, "The peer refused the connection.");
PLAIN(ConnectionResetError, ConnectionError, "The peer reset the connection.");
PLAIN(FileExistsError, OSError, "The file is already there.");
PLAIN(FileNotFoundError, OSError, "There is no such file.");
PLAIN(InterruptedError, OSError, "A signal interrupted the operation.");
PLAIN(IsADirectoryError, OSError, "The operation cannot take a directory.");
PLAIN(NotADirectoryError, OSError, "The operation needs a directory.");
PLAIN(PermissionError, OSError, "The operation is not permitted.");
PLAIN(ProcessLookupError, OSError, "There is no such process.");
PLAIN(TimeoutError, OSError, "The operation took too long.");
PLAIN(ReferenceError, Exception, "The target of a weak proxy has gone.");
PLAIN(RuntimeError, Exception, "An error that fits no other class.");
PLAIN(NotImplementedError, RuntimeError, "The operation has no implementation.");
PLAIN(RecursionError, RuntimeError, "Calls are nested too deeply.");
PLAIN(StopAsyncIteration, Exception, "An asynchronous iterator has no more items.");
PLAIN(IndentationError, SyntaxError, "The indentation is wrong.");
PLAIN(TabError, IndentationError, "Tabs and spaces are mixed ambiguously.");
PLAIN(SystemError, Exception, "The interpreter found a fault of its own.");
PLAIN(TypeError, Exception, "A value has the wrong type.");
PLAIN(ValueError, Exception, "A value has the right type but is unsuitable.");
PLAIN(UnicodeError, ValueError, "The base of errors in encoding and decoding text.");
PLAIN(Warning, Exception, "The base of warning categories.");
PLAIN(BytesWarning, Warning, "Bytes are used as if they were text.");
PLAIN(DeprecationWarning, Warning, "A feature is deprecated.");
PLAIN(EncodingWarning, Warning, "An encoding was left to the default.");
PLAIN(FutureWarning, Warning, "A construct will change its meaning.");
PLAIN(ImportWarning, Warning, "An import is probably mistaken.");
PLAIN(PendingDeprecationWarning, Warning, "A feature will be deprecated.");
PLAIN(ResourceWarning, Warning, "A resource was not released.");
PLAIN(RuntimeWarning, Warning, "Something doubtful happened at run time.");
PLAIN(SyntaxWarning, Warning, "The syntax is doubtful.");
PLAIN(UnicodeWarning, Warning, "A conversion of text is doubtful.");
PLAIN(UserWarning, Warning, "The default category of warnings.warn().");
PLAIN(JailError, Exception, "An operation would have crossed a jail's wall.");
PLAIN(LimitError, Exception, "The base of the errors for a spent limit.");
PLAIN(CPULimitError, LimitError, "The CPU time limit is spent.");
PLAIN(TimeLimitError, LimitError, "The real time limit is spent.");
PLAIN(OutputLimitError, LimitError, "The output limit is spent.");
#undef PLAIN

}  // namespace stockade::py
