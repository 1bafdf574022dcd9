// Source text is read here, outside the jail, so reading it is held to the job's limits too.
#include "sandbox/python/programs.h"

#include <fcntl.h>

#include <cstring>

#include "sandbox/vfs/file_system.h"

namespace stockade::sandbox {
namespace {

using Form = py::Program::Form;
using Ended = py::Ending::Status;

constexpr size_t kLongestLine = 64 << 10;
constexpr std::string_view kBanner =
    "Python 3.11 in a Stockade jail. The limits apply to each statement. Ctrl-D leaves.\n";

TimeLimits time_limits_of(const Job& job) {
  return {.cpu = static_cast<Nanoseconds>(job.limits.cpu.count()),
          .time = static_cast<Nanoseconds>(job.limits.time.count())};
}

// The jail will hold the text and at least one copy of it.
bool is_too_long(const std::string& source, const Job& job) {
  return job.limits.memory_bytes != 0 && source.size() > job.limits.memory_bytes / 2;
}

py::Ending failure(Ended status, const std::string& type, const std::string& message) {
  return {.status = status,
          .exit_code = 1,
          .error = py::Ending::Error{type, message, type + ": " + message + "\n", false}};
}

// Appends to `text` what `read` puts in a buffer of `size` bytes, and passes on its result.
int64_t append(std::string& text, size_t size, const auto& read) {
  const size_t before = text.size();
  int64_t count = 0;
  text.resize_and_overwrite(before + size, [&](char* data, size_t) {
    count = read(Span(reinterpret_cast<uint8_t*>(data) + before, size));
    return before + std::max<int64_t>(count, 0);
  });
  return count;
}

// Gives the ending, if the source cannot be had. What it takes comes out of `limits`.
std::optional<py::Ending> read_source(Interrupt& interrupt, Link& link, TimeLimits& limits,
                                      std::string& source) {
  const Job& job = link.job();
  Watchdog watchdog(interrupt);
  watchdog.arm(limits);
  const bool is_file = job.entry == Entry::kScript;
  const int64_t file =
      is_file ? link.call({Operation::kOpen, {O_RDONLY}, {job.program}}).result : 0;
  for (int64_t count = file < 0 ? file : 1; count != 0;) {
    const uint32_t pending = interrupt.pending();
    const std::string when = " while reading the program";
    if ((pending & Interrupt::kKeyboard) != 0) {
      return failure(Ended::Error, "KeyboardInterrupt", "stopped" + when);
    }
    if ((pending & Interrupt::kCpu) != 0) {
      return failure(Ended::Cpu, "CPULimitError", "ran out of CPU time" + when);
    }
    if ((pending & Interrupt::kTime) != 0) {
      return failure(Ended::Time, "TimeLimitError", "ran out of time" + when);
    }
    if (is_too_long(source, job)) {
      return failure(Ended::Memory, "MemoryError", "ran out of memory" + when);
    }
    if (count < 0) {
      return failure(Ended::Error, "OSError", strerrordesc_np(static_cast<int>(-count)) + when);
    }
    count = append(source, py::Host::kPreferredTransfer,
                   [&](Span<uint8_t> into) { return link.read(static_cast<int>(file), into); });
  }
  if (is_file) link.call({Operation::kClose, {file}});
  // A file is read at once, and its limits stay the round numbers that the user gave.
  if (!is_file && limits.time != 0)
    limits.time = std::max<Nanoseconds>(watchdog.time_remaining(), 1);
  return std::nullopt;
}

}  // namespace

py::InterpreterSettings settings_for(const Job& job) {
  std::string first = job.entry == Entry::kScript ? split(job.program).folder : "";
  py::InterpreterSettings settings{.memory_limit = job.limits.memory_bytes,
                                   .arguments = job.arguments,
                                   .path = {std::move(first)},
                                   .environment = job.environment};
  settings.path.insert(settings.path.end(), job.search_path.begin(), job.search_path.end());
  return settings;
}

py::Ending run_program(py::Interpreter& interpreter, Link& link) {
  const Job& job = link.job();
  TimeLimits limits = time_limits_of(job);
  if (job.entry == Entry::kCode) return interpreter.run_to_exit({.text = job.program}, limits);
  if (job.entry == Entry::kModule) {
    return interpreter.run_to_exit({.form = Form::Module, .name = job.program}, limits);
  }
  std::string source;
  if (auto ending = read_source(interpreter.interrupt(), link, limits, source)) return *ending;
  const std::string name = job.entry == Entry::kScript ? job.program : "<stdin>";
  return interpreter.run_to_exit({Form::File, source, name}, limits);
}

py::Ending run_prompt(py::Interpreter& interpreter, Link& link) {
  const TimeLimits limits = time_limits_of(link.job());
  const bool is_terminal = link.call({Operation::kIsTerminal, {0}}).result == 1;
  if (is_terminal) link.write(2, kBanner);
  py::Ending last;
  std::string statement;
  std::string notice;
  for (bool has_ended = false; !has_ended && !last.asked_to_exit;) {
    interpreter.interrupt().clear(Interrupt::kLimits | Interrupt::kKeyboard);
    const char* prompt = !is_terminal ? "" : statement.empty() ? ">>> " : "... ";
    const int64_t count = append(statement, kLongestLine, [&](Span<uint8_t> into) {
      return link.read_line(prompt, std::exchange(notice, {}), into);
    });
    if (count == -EINTR || count == -EMSGSIZE || is_too_long(statement, link.job())) {
      link.write(2, count == -EINTR ? "KeyboardInterrupt\n" : "MemoryError: too much input\n");
      statement.clear();
      continue;
    }
    has_ended = count <= 0 && statement.empty();
    const bool is_cut = std::cmp_equal(count, kLongestLine) && !statement.ends_with('\n');
    if (has_ended || is_cut || (count > 0 && interpreter.needs_more_input(statement, limits))) {
      continue;
    }
    last = interpreter.run({Form::Statement, std::exchange(statement, {}), "<stdin>"}, limits);
    if (last.error && !last.error->is_printed) notice = last.error->traceback;
  }
  const py::Ending exit = interpreter.run_to_exit({}, limits);
  return last.asked_to_exit && exit.status == Ended::Ok ? last : exit;
}

}  // namespace stockade::sandbox
