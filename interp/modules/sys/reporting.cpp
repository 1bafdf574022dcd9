// How values, uncaught exceptions and exits are shown: the hooks of `sys`, and their callers.
#include "interp/modules/io/standard_streams.h"
#include "interp/modules/io/text_file.h"
#include "interp/modules/sys/startup.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/struct_sequence.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/module.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

constexpr const char* kUnraisableFields[] = {"exc_type", "exc_value", "exc_traceback", "err_msg",
                                             "object"};
StructSequenceType unraisable_arguments{
    {.name = "UnraisableHookArgs", .fields = kUnraisableFields}};

// There is nobody left to tell of a failure.
template <class T>
void ignore_failure(Vm& vm, Result<T> result) {
  if (result.failed()) take_raised(vm);
}

Value traceback_of(const Exception& exception) {
  return Value(exception.traceback).value_or(kNone);
}

// Empty if the program has removed it.
Value error_stream(Vm& vm) {
  Result<Value> stream = sys_attribute(vm, "stderr"_s);
  ignore_failure(vm, stream);
  return stream.failed() || stream.take().is_none() ? Value() : stream.take();
}

void write_error(Vm& vm, Str* text) {
  if (Value stream = error_stream(vm)) ignore_failure(vm, write_text(vm, stream, text));
}

void show_exception(Vm& vm, Exception& exception) {
  if (Value stream = error_stream(vm)) print_exception(vm, exception, stream);
}

Status sys_displayhook(Vm& vm, Value value) {
  if (value.is_none()) return {};
  vm.jail->builtins->set_name(vm, "_"_s, kNone);
  Value out = TRY(sys_attribute(vm, "stdout"_s));
  if (!out || out.is_none()) return raise(vm, exc::RuntimeError, "lost sys.stdout");
  TRY(write_text(vm, out, TRY(repr(vm, value))));
  TRY(write_text(vm, out, "\n"_s));
  vm.jail->builtins->set_name(vm, "_"_s, value);
  return {};
}

void sys_excepthook(Vm& vm, Value, Value value, Value traceback) {
  auto* exception = try_as<Exception>(value);
  if (exception == nullptr) {
    return write_error(
        vm, message(vm, "TypeError: print_exception(): Exception expected for value, {} found\n",
                    type_of(value)));
  }
  if (exception->traceback == nullptr) exception->traceback = try_as<Traceback>(traceback);
  show_exception(vm, *exception);
}

Result<Value> sys_breakpointhook(Vm& vm, Args args) {
  Dict* environment = vm.state<SystemSettings>().environment;
  Value setting = environment != nullptr
                      ? TRY(environment->get(vm, Bytes::of(vm, "PYTHONBREAKPOINT")))
                      : Value();
  std::string_view path = setting && is<Bytes>(setting) ? as<Bytes>(setting)->text() : "";
  if (path == "0") return kNone;
  if (path.empty()) path = "pdb.set_trace";
  size_t dot = path.rfind('.');
  Str* module_name =
      dot == std::string_view::npos ? "builtins"_s : Str::from(vm, path.substr(0, dot));
  Result<Value> module = module_name->length() != 0 ? import_module(vm, module_name) : kNone;
  if (module.failed() && catch_raised(vm, exc::ImportError) == nullptr) return Raised{};
  Value hook = module.failed()
                   ? Value()
                   : TRY(find_attribute(vm, module.take(), Str::from(vm, path.substr(dot + 1))));
  ENTER_RECURSION(vm, " while calling a Python object");
  if (hook) return call_with(vm, hook, args);
  return to_result(vm, warn(vm, exc::RuntimeWarning,
                            message(vm, "Ignoring unimportable $PYTHONBREAKPOINT: \"{}\"", path)));
}

void show_unraisable(Vm& vm, Value exception, Value heading, Value culprit) {
  Str* text = is<Str>(heading) ? as<Str>(heading) : "Exception ignored in"_s;
  if (!culprit.is_none()) {
    Result<Str*> described = repr(vm, culprit);
    ignore_failure(vm, described);
    write_error(vm, message(vm, "{}: {}\n", text,
                            described.failed() ? "<object repr() failed>"_s : described.take()));
  } else if (!heading.is_none()) {
    write_error(vm, message(vm, "{}:\n", text));
  }
  if (is<Exception>(exception)) show_exception(vm, *as<Exception>(exception));
}

Status sys_unraisablehook(Vm& vm, Value arguments) {
  if (&type_of(arguments) != &unraisable_arguments)
    return raise(vm, exc::TypeError, "sys.unraisablehook argument type must be UnraisableHookArgs");
  Values fields = as<Tuple>(arguments)->items();
  show_unraisable(vm, fields[1], fields[3], fields[4]);
  return {};
}

Status call_unraisable_hook(Vm& vm, Exception& exception, Value heading, Value culprit,
                            Value& hook) {
  hook = TRY(sys_attribute(vm, "unraisablehook"_s)).value_or(kNone);
  Value arguments = unraisable_arguments.make(
      vm, {exception.type(), exception, traceback_of(exception), heading, culprit});
  if (hook.is_none()) return sys_unraisablehook(vm, arguments);
  TRY(call(vm, hook, {arguments}));
  return {};
}

Status call_except_hook(Vm& vm, Exception& exception) {
  Module& sys = *TRY(sys_module(vm));
  sys.add(vm, "last_type", exception.type());
  sys.add(vm, "last_value", exception);
  sys.add(vm, "last_traceback", traceback_of(exception));
  if (Value hook = sys.dict->get_name(vm, "excepthook"_s)) {
    TRY(call(vm, hook, {exception.type(), exception, traceback_of(exception)}));
  } else {
    write_error(vm, "sys.excepthook is missing\n"_s);
    show_exception(vm, exception);
  }
  return {};
}

constexpr Member kHooks[] = {
    function<sys_displayhook>("displayhook"),
    function<sys_excepthook>("excepthook"),
    function<sys_breakpointhook>("breakpointhook"),
    function<sys_unraisablehook>("unraisablehook"),
};

Status initialize(Vm& vm, Module& module) {
  for (const Member& member : kHooks) {
    Native* hook = Native::of(vm, member);
    hook->module = "sys"_s;
    module.add(vm, member.name, hook);
    module.add(vm, message(vm, "__{}__", member.name)->raw(), hook);
  }
  return {};
}

const NativeModule kPart{"sys", {}, initialize};

}  // namespace

void report_unraisable_as(Vm& vm, Value heading, Value culprit) {
  Value hook = kNone;
  if (call_unraisable_hook(vm, *take_raised(vm), heading, culprit, hook).failed())
    show_unraisable(vm, take_raised(vm), "Exception ignored in sys.unraisablehook"_s, hook);
}

void report_unraisable(Vm& vm, Value culprit) {
  report_unraisable_as(vm, kNone, culprit.value_or(kNone));
}

void report_uncaught(Vm& vm, Exception& exception) {
  flush_replaced_streams(vm);
  flush_standard_streams(vm);
  if (!call_except_hook(vm, exception).failed()) return;
  Exception* failure = take_raised(vm);
  write_error(vm, "Error in sys.excepthook:\n"_s);
  show_exception(vm, *failure);
  write_error(vm, "\nOriginal exception was:\n"_s);
  show_exception(vm, exception);
}

int exit_status_of(Vm& vm, Exception& system_exit) {
  auto* request = try_as<SystemExitObject>(system_exit);
  Value code = request != nullptr ? request->code.value_or(kNone) : Value(system_exit);
  if (code.is_none()) return 0;
  if (int64_t status = 0; is_int(code))
    return int_to_int64(code, status) ? static_cast<int>(status) : -1;
  flush_standard_streams(vm);
  Result<Str*> text = str(vm, code);
  ignore_failure(vm, text);
  write_error(vm, message(vm, "{}\n", text.failed() ? &empty_str : text.take()));
  return 1;
}

Status display_value(Vm& vm, Value value) {
  Value hook = TRY(sys_attribute(vm, "displayhook"_s));
  if (!hook) return raise(vm, exc::RuntimeError, "lost sys.displayhook");
  TRY(call(vm, hook, {value}));
  return {};
}

void flush_replaced_streams(Vm& vm) {
  if (!has_sys_module(vm)) return;
  for (int fd : {1, 2}) {
    Value stream = sys_attribute(vm, fd == 1 ? "stdout"_s : "stderr"_s).take();
    if (stream && !is_standard_stream(vm, stream, fd))
      ignore_failure(vm, call_method(vm, stream, "flush"_s));
  }
}

void flush_open_files(Vm& vm) {
  flush_written_files(vm);
  flush_standard_streams(vm);
}

}  // namespace stockade::py
