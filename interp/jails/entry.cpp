// Changing jail: what is swapped on the way in, and what errors become on the way out.
#include <cstdio>

#include "interp/heap/account.h"
#include "interp/host/host.h"
#include "interp/jails/clocks.h"
#include "interp/jails/guard.h"
#include "interp/library/library.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/native.h"
#include "interp/objects/shared.h"
#include "interp/vm/tracing.h"
#include "interp/vm/unwinding.h"

namespace stockade::py {
namespace {

// What a nested jail has of the world: sleep and random bytes.
class ClosedHost final : public Host {
 public:
  explicit ClosedHost(Host& real) : real(real) {}

  int64_t random(Buffer into) override { return real.random(into); }
  int64_t sleep(int64_t nanoseconds) override { return real.sleep(nanoseconds); }

  int64_t open(Path, int, uint32_t) override { return kOutsideJail; }
  int64_t close(int) override { return kOutsideJail; }
  int64_t read(int, Buffer) override { return kOutsideJail; }
  int64_t write(int, ByteView) override { return kOutsideJail; }
  int64_t seek(int, int64_t, int) override { return kOutsideJail; }
  int64_t truncate(int, int64_t) override { return kOutsideJail; }
  int64_t dup(int, int) override { return kOutsideJail; }
  int64_t fstat(int, FileStatus&) override { return kOutsideJail; }
  int64_t read_directory(int, DirectoryEntry&) override { return kOutsideJail; }
  // The library has no files, and imports and tracebacks expect to be told so.
  int64_t stat(Path path, bool, FileStatus&) override {
    return path.starts_with(kLibraryFolder) ? -ENOENT : kOutsideJail;
  }
  int64_t access(Path, int) override { return kOutsideJail; }
  int64_t mkdir(Path, uint32_t) override { return kOutsideJail; }
  int64_t rmdir(Path) override { return kOutsideJail; }
  int64_t unlink(Path) override { return kOutsideJail; }
  int64_t rename(Path, Path) override { return kOutsideJail; }
  int64_t chmod(Path, uint32_t) override { return kOutsideJail; }
  int64_t utime(Path, int64_t, int64_t) override { return kOutsideJail; }
  int64_t symlink(Path, Path) override { return kOutsideJail; }
  int64_t chdir(Path) override { return kOutsideJail; }
  int64_t readlink(Path, Buffer) override { return kOutsideJail; }
  int64_t getcwd(Buffer) override { return kOutsideJail; }
  int64_t read_line(std::string_view, Buffer) override { return kOutsideJail; }

  Host& real;
};

void switch_to(Vm& vm, Jail& next) {
  Jail& left = *vm.jail;
  left.depth_left = vm.depth_left;
  left.collects_only_at_limit = !vm.heap.is_automatic();
  vm.set_jail(next);
  vm.depth_left = next.depth_left;
  resume_tracing(vm);
  if (next.collects_only_at_limit != left.collects_only_at_limit)
    vm.heap.set_automatic(!next.collects_only_at_limit);
}

// One stay in a jail.
class Entry {
 public:
  Entry(Vm& vm, Jail& jail)
      : vm_(vm),
        caller_(*vm.jail),
        host_(vm.host),
        handled_(vm.handled),
        served_(vm.served),
        closed_(vm.is_nested() ? static_cast<ClosedHost*>(vm.host)->real : *vm.host) {
    Instant now = read_clocks(vm);
    switch_to(vm, jail);
    vm.host = vm.is_nested() ? &closed_ : &closed_.real;
    vm.handled = &own_handled_;
    vm.served = nullptr;
    begin_stay(jail, now);
    watch_running_jail(vm, now);
  }
  Entry(const Entry&) = delete;
  ~Entry() {
    Instant now = read_clocks(vm_);
    end_stay(*vm_.jail, now);
    switch_to(vm_, caller_);
    vm_.host = host_;
    vm_.handled = handled_;
    vm_.served = served_;
    watch_running_jail(vm_, now);
    if (std::exchange(vm_.has_waiting_finalizers, false))
      vm_.interrupt.raise(Interrupt::kHousekeeping);
  }

 private:
  Vm& vm_;
  Jail& caller_;
  Host* host_;
  HandledException* handled_;
  Jail* served_;
  ClosedHost closed_;
  HandledException own_handled_{};
};

// A builtin that uses its caller's rights is the jail's own, so that it acts as the jail even if
// outside code is handed it and calls it.
void furnish(Vm& vm) {
  ReserveScope reserve(vm);
  vm.jail->modules = make<Dict>(vm);
  Dict* builtins = shared_runtime.builtins->copy(vm);
  for (Str* name : {"__build_class__"_s, "__import__"_s, "breakpoint"_s, "compile"_s, "delattr"_s,
                    "eval"_s, "exec"_s, "getattr"_s, "globals"_s, "input"_s, "locals"_s, "open"_s,
                    "print"_s, "setattr"_s, "vars"_s}) {
    auto* own = make<Native>(vm);
    *own = *as<Native>(builtins->get_name(vm, name));
    own->owner = vm.jail_id;
    builtins->set_name(vm, name, own);
  }
  vm.jail->builtins = builtins;
}

// An exception for a jail that may not touch the original: its builtin class and its scalars.
struct Summary {
  Type* type;
  Vector<Value> args;
};

Summary summarize(Vm& vm, Exception& exception) {
  Summary summary{&exception.type()};
  while (!summary.type->is_shared()) summary.type = summary.type->base;
  bool is_plain = summary.type == &exception.type() ||
                  summary.type->special(Special::Str) == exception.type().special(Special::Str);
  for (Value argument : exception.args->items()) is_plain = is_plain && is_scalar(argument);
  if (is_plain) {
    summary.args.append(vm, exception.args->items());
    return summary;
  }
  if (summary.type->layout != &exc::BaseException) {
    // Its constructor may want more than a message.
    while (summary.type->layout != &exc::BaseException) summary.type = summary.type->base;
    if (exception.type().is_subtype_of(exc::Exception) && summary.type == &exc::BaseException)
      summary.type = &exc::Exception;
  }
  // The text of other objects is not the receiver's to read, unless its class chose to show it.
  if (exception.type().special(Special::Str) != summary.type->special(Special::Str)) {
    Result<Str*> text = str(vm, exception);
    if (text.failed()) take_raised(vm);
    if (!text.failed() && !exception.type().is_subtype_of(exc::KeyError))
      summary.args.push(vm, text.take()->exact(vm));
  }
  return summary;
}

// A jail may not end the program, or make its caller think that a limit is spent.
bool must_stay_inside(const Type& type) {
  return type.is_subtype_of(exc::SystemExit) || type.is_subtype_of(exc::KeyboardInterrupt) ||
         type.is_subtype_of(exc::LimitError);
}

Raised raise_limit_error(Vm& vm, SpentLimit spent) {
  Exception* error = take_limit_error(vm, spent.is_cpu ? exc::CPULimitError : exc::TimeLimitError);
  char text[96];
  std::snprintf(text, sizeof text, "used %.3f s of %s; the limit is %g s",
                static_cast<double>(spent.used) / kSecond, spent.is_cpu ? "CPU" : "real time",
                static_cast<double>(spent.allowed) / kSecond);
  error->args = Tuple::of(vm, {Str::from(vm, text)});
  return raise(vm, error);
}

bool has_memory_limit(Jail& jail) {
  for (NestedJail* at = NestedJail::of(jail); at != nullptr; at = at->nested_parent()) {
    if (at->account->limit() != 0) return true;
  }
  return false;
}

// Runs as `jail`. An exception that the caller may not touch comes back as `summary`.
Result<Value> attempt(Vm& vm, Jail& jail, Operation operation, Summary& summary) {
  Jail& caller = *vm.jail;
  bool is_vetted = vm.served != nullptr && is_within(jail, *vm.served);
  Entry entry(vm, jail);
  try {
    if (jail.builtins == nullptr) furnish(vm);
    vm.poll();
    Result<Value> result = operation();
    if (!result.failed())
      return is_vetted && result.take() ? admit(vm, result.take(), caller) : result;
    if (is_vetted || !owns(vm, caller, *vm.raised)) summary = summarize(vm, *take_raised(vm));
  } catch (const OutOfMemory&) {
    raise_from_native_throw(vm, true);
    if (is_vetted || !is_within(jail, caller)) summary = {&take_raised(vm)->type()};
  }
  return Raised{};
}

}  // namespace

Result<Value> run_as(Vm& vm, Jail& jail, Operation operation) {
  if (&jail == vm.jail) return operation();
  if (vm.native_stack_is_low()) [[unlikely]]
    return raise_recursion_error(vm, "");
  Summary summary{};
  Result<Value> result = kNone;
  try {
    result = attempt(vm, jail, operation, summary);
  } catch (const LimitReached&) {
    Instant now = read_clocks(vm);
    if ((vm.interrupt.pending() & Interrupt::kLimits) != 0 ||
        spent_limit(*vm.jail, now).jail != nullptr)
      throw;
    return raise_limit_error(vm, spent_limit(jail, now));
  } catch (const Interrupted&) {
    if (!vm.is_nested()) take_limit_error(vm, exc::KeyboardInterrupt);
    throw;
  }

  if (!result.failed()) [[likely]] {
    if (vm.is_nested()) vm.poll();  // a limit that was spent outside has waited until now
    return open_box(vm, result.take());
  }

  Type& type = summary.type != nullptr ? *summary.type : vm.raised->type();
  // Ctrl-C during a call outside is still for the root.
  if (&jail == vm.root && summary.type == &exc::KeyboardInterrupt) throw Interrupted{};
  if (!is_within(*vm.jail, jail) && must_stay_inside(type)) {
    Exception* cause = std::exchange(vm.raised, nullptr);
    Raised raised = raise(vm, exc::JailError, "the jail raised {}", type);
    return cause != nullptr ? caused_by(vm, raised, cause) : raised;
  }
  if (summary.type != nullptr) return raise_with(vm, type, summary.args.view());
  if (has_memory_limit(jail)) disown_refusal(*vm.raised);
  return Raised{};
}

}  // namespace stockade::py
