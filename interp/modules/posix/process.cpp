// What `posix` says about the process and the machine, and the operations that a jail refuses.
#include "interp/modules/io/stream.h"
#include "interp/modules/posix/arguments.h"
#include "interp/modules/sys/startup.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/struct_sequence.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/module.h"
#include "interp/objects/text/codecs/codecs.h"

namespace stockade::py {
namespace {

constexpr const char* kUnameFields[] = {"sysname", "nodename", "release", "version", "machine"};
constexpr const char* kTerminalFields[] = {"columns", "lines"};
constexpr const char* kTimesFields[] = {"user", "system", "children_user", "children_system",
                                        "elapsed"};
StructSequenceType uname_result{{.name = "posix.uname_result", .fields = kUnameFields}};
StructSequenceType terminal_size{{.name = "os.terminal_size", .fields = kTerminalFields}};
StructSequenceType times_result{{.name = "posix.times_result", .fields = kTimesFields}};

template <int kNumber>
int constant(Vm&) {
  return kNumber;
}

// None of these tells anything about the host.
Tuple* posix_uname(Vm& vm) {
  return uname_result.make(vm, {"Linux"_s, "jail"_s, "0"_s, "Stockade"_s, "x86_64"_s});
}

Result<Tuple*> posix_times(Vm& vm) {
  Value time = TRY(import_module(vm, "time"_s));
  Value none = make_float(vm, 0);
  return times_result.make(vm, {TRY(call_method(vm, time, "process_time"_s)), none, none, none,
                                TRY(call_method(vm, time, "monotonic"_s))});
}

Result<Value> posix_get_terminal_size(Vm& vm, Optional<int>) { return raise_os_error(vm, ENOTTY); }

Result<Bytes*> posix_urandom(Vm& vm, int64_t count) {
  if (count < 0) return raise(vm, exc::ValueError, "negative argument not allowed");
  Bytes* bytes = Bytes::blank(vm, static_cast<size_t>(count));
  for (Span<uint8_t> rest = bytes->bytes(); !rest.empty();) {
    Span<uint8_t> part = rest.first(smaller(rest.size(), Host::kPreferredTransfer));
    TRY(checked(vm, until_done(vm, [&] { return vm.host->random(part); })));
    rest = rest.from(part.size());
  }
  return bytes;
}

Dict* environment(Vm& vm) {
  Dict*& variables = vm.state<SystemSettings>().environment;
  if (variables == nullptr) variables = make<Dict>(vm);
  return variables;
}

Result<Bytes*> environment_text(Vm& vm, Value given) {
  Value text = TRY(file_system_path(vm, given));
  Bytes* bytes = is<Bytes>(text) ? as<Bytes>(text)
                                 : TRY(encode(vm, *as<Str>(text), nullptr, "surrogateescape"_s));
  if (find_byte(vm, bytes->bytes(), 0) < bytes->size())
    return raise(vm, exc::ValueError, "embedded null byte");
  return bytes;
}

Status posix_putenv(Vm& vm, Value given_name, Value value) {
  Bytes* name = TRY(environment_text(vm, given_name));
  if (find_byte(vm, name->bytes(), '=') < name->size())
    return raise(vm, exc::ValueError, "illegal environment variable name");
  return environment(vm)->set(vm, name, TRY(environment_text(vm, value)));
}

Result<Value> posix_unsetenv(Vm& vm, Value name) {
  TRY(environment(vm)->remove(vm, TRY(environment_text(vm, name))));
  return kNone;
}

// The jail's process is not the program's to end.
Result<Value> posix_exit(Vm& vm, int status) {
  return raise_with(vm, exc::SystemExit, {Value::small(status)});
}

// A jail never forks, so there is nothing to remember.
void posix_register_at_fork(Vm&, Args) {}

Result<Value> refuse(Vm& vm, Args args) {
  return raise_with(vm, exc::OSError,
                    {Value::small(-Host::kRefused),
                     message(vm, "os.{}() is not available in the jail", args.callee->name)});
}

Status initialize(Vm& vm, Module& module) {
  module.add(vm, uname_result);
  module.add(vm, terminal_size);
  module.add(vm, times_result);
  module.add(vm, "error", exc::OSError);
  module.add(vm, "environ", environment(vm)->copy(vm));
  module.add(vm, "_have_functions", make<List>(vm));
  module.add(vm, "WNOHANG", Value::small(1));
  module.add(vm, "EX_OK", Value::small(0));
  module.add(vm, "EX_USAGE", Value::small(64));
  module.add(vm, "EX_SOFTWARE", Value::small(70));
  return {};
}

constexpr Member kFunctions[] = {
    function<constant<2>>("getpid"),
    function<constant<1>>("getppid"),
    function<constant<1>>("cpu_count"),
    function<posix_uname>("uname"),
    function<posix_times>("times"),
    function<posix_get_terminal_size>("get_terminal_size"),
    function<posix_urandom>("urandom"),
    function<describe_errno>("strerror"),
    function<posix_putenv>("putenv"),
    function<posix_unsetenv>("unsetenv"),
    function<posix_exit>("_exit", "status"),
    function<posix_register_at_fork>("register_at_fork"),
    function<refuse>("abort"),
    function<refuse>("chown"),
    function<refuse>("chroot"),
    function<refuse>("execv"),
    function<refuse>("execve"),
    function<refuse>("fork"),
    function<refuse>("kill"),
    function<refuse>("link"),
    function<refuse>("mkfifo"),
    function<refuse>("pipe"),
    function<refuse>("setuid"),
    function<refuse>("system"),
    function<refuse>("wait"),
    function<refuse>("waitpid"),
    function<refuse>("waitstatus_to_exitcode"),
    function<refuse>("WIFSTOPPED"),
    function<refuse>("WSTOPSIG"),
};

const NativeModule kPart{"posix", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
