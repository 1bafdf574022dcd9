#include "interp/embed/ending.h"

#include <cstdio>

#include "interp/modules/sys/startup.h"
#include "interp/modules/tracebacks/rendering.h"
#include "interp/objects/containers/tuple.h"
#include "interp/vm/introspection.h"
#include "interp/vm/unwinding.h"

namespace stockade::py {
namespace {

using Ended = Ending::Status;

constexpr size_t kLongestMessage = 16 << 10;  // characters
constexpr size_t kLongestTraceback = 128 << 10;

std::string copy_out(Vm& vm, Str* text, size_t longest) {
  auto part = [&](size_t start, size_t end) {
    return std::string(text->substring(vm, start, end)->printable_utf8(vm));
  };
  size_t length = text->length();
  if (length <= longest) return part(0, length);
  return part(0, longest / 2) + "[...]" + part(length - longest / 2, length);
}

// What can be said with no memory at all.
Ending::Error bare_error(const Type& type, std::string message = "") {
  std::string name(type.name->is_ascii() ? type.name->raw().substr(0, kLongestMessage)
                                         : "Exception");
  std::string line = name + (message.empty() ? "" : ": ") + message + "\n";
  const Type* base = &type;
  while (!base->is_shared() || std::string_view(base->native_name).contains('.')) base = base->base;
  return {std::move(name), std::move(message), std::move(line), false, base->native_name};
}

void describe(Vm& vm, Exception& exception, Ending::Error& error) {
  const RenderedException* printed = last_printed(vm, exception);
  RenderedException rendered = printed != nullptr ? *printed : render_exception(vm, exception);
  error.type = copy_out(vm, exception.type().name, kLongestMessage);
  error.message = copy_out(vm, rendered.message, kLongestMessage);
  error.traceback = copy_out(vm, rendered.text, kLongestTraceback);
}

// False if it ran out of memory even so.
template <class Work>
bool with_reserve(Vm& vm, Work work) {
  ReserveScope reserve(vm);
  try {
    work();
    return true;
  } catch (const OutOfMemory&) {
    vm.raised = nullptr;
    return false;
  }
}

std::string overrun(Nanoseconds used, const char* what, Nanoseconds limit) {
  char text[96];
  std::snprintf(text, sizeof text, "used %.3f s of %s; the limit is %g s",
                static_cast<double>(used) / 1e9, what, static_cast<double>(limit) / 1e9);
  return text;
}

}  // namespace

void end_with_exception(Vm& vm, Exception& exception, Ending& ending) {
  ending.exit_code = 1;
  if (exception.type().is_subtype_of(exc::SystemExit)) {
    ending.asked_to_exit = true;
    with_reserve(vm, [&] { ending.exit_code = exit_status_of(vm, exception); });
    ending.status = ending.exit_code == 0 ? Ended::Ok : Ended::Error;
    return;
  }
  ending.status = is_refusal(exception) ? Ended::Memory : Ended::Error;
  Ending::Error& error = ending.error.emplace(bare_error(exception.type()));
  flush_open_files(vm);
  if (!is_refusal(exception))
    error.is_printed = with_reserve(vm, [&] { report_uncaught(vm, exception); });
  with_reserve(vm, [&] { describe(vm, exception, error); });
}

void end_call_with_exception(Vm& vm, Exception& exception, Ending& ending) {
  ending.status = is_refusal(exception) ? Ended::Memory : Ended::Error;
  Ending::Error& error = ending.error.emplace(bare_error(exception.type()));
  // The frames that drove a top-level `await` are not the program's.
  while (exception.traceback != nullptr &&
         code_of_frame(*exception.traceback->frame).filename->raw().ends_with("/_embedding.py")) {
    exception.traceback = exception.traceback->next;
  }
  with_reserve(vm, [&] { describe(vm, exception, error); });
}

void end_with_limit(Vm& vm, TimeLimits limits, Ending& ending) {
  uint32_t reasons = vm.interrupt.pending();
  Type& type = (reasons & Interrupt::kCpu) != 0    ? exc::CPULimitError
               : (reasons & Interrupt::kTime) != 0 ? exc::TimeLimitError
                                                   : exc::OutputLimitError;
  Exception& exception = *take_limit_error(vm, type);
  vm.interrupt.clear(Interrupt::kLimits | Interrupt::kKeyboard);
  ending.exit_code = 1;
  ending.status = &type == &exc::CPULimitError    ? Ended::Cpu
                  : &type == &exc::TimeLimitError ? Ended::Time
                                                  : Ended::Output;
  Ending::Error& error = ending.error.emplace(bare_error(
      type, ending.status == Ended::Cpu    ? overrun(ending.cpu, "CPU", limits.cpu)
            : ending.status == Ended::Time ? overrun(ending.time, "real time", limits.time)
                                           : "wrote more than the output limit allows"));
  with_reserve(vm, [&] {
    exception.args = Tuple::of(vm, {Str::from(vm, error.message)});
    error.traceback = copy_out(vm, render_limit_error(vm, exception), kLongestTraceback);
  });
}

}  // namespace stockade::py
