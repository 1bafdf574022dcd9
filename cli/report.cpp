// The report's format is in docs/command-line.md.
#include "cli/report.h"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <climits>
#include <nlohmann/json.hpp>

#include "cli/units.h"

namespace stockade::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kPatienceMilliseconds = 1000;

double seconds_of(std::chrono::nanoseconds duration) {
  return std::chrono::duration<double>(duration).count();
}

std::string json_text(const Json& status, const sandbox::Outcome& outcome) {
  Json error;
  if (outcome.error) {
    error = {{"type", outcome.error->type},
             {"message", outcome.error->message},
             {"traceback", outcome.error->traceback}};
  }
  const Json report = {{"status", status},
                       {"exit_code", outcome.exit_code},
                       {"signal", outcome.signal ? Json(*outcome.signal) : Json()},
                       {"killed", outcome.killed},
                       {"error", error},
                       {"cpu_seconds", seconds_of(outcome.cpu)},
                       {"wall_seconds", seconds_of(outcome.wall)},
                       {"peak_memory_bytes", outcome.peak_memory_bytes}};
  return report.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::string of_limit(std::chrono::nanoseconds limit) {
  return limit.count() == 0 ? "" : fmt::format(" of {:g} s", seconds_of(limit));
}

}  // namespace

std::string json_report(const sandbox::Outcome& outcome) {
  return json_text(name_of(outcome.status), outcome);
}

std::string json_report_of_failure(std::string_view reason) {
  return json_text(nullptr, {.exit_code = sandbox::kCannotStart,
                             .error = sandbox::ErrorReport{"StartError", std::string(reason)}});
}

std::string stats_line(const sandbox::Outcome& outcome, const sandbox::Limits& limits) {
  return fmt::format(
      "stockade: {}{}, exit code {}; CPU {:.3f} s{}; time {:.3f} s{}; peak memory {}{}\n",
      name_of(outcome.status), outcome.killed ? " (killed)" : "", outcome.exit_code,
      seconds_of(outcome.cpu), of_limit(limits.cpu), seconds_of(outcome.wall),
      of_limit(limits.time), format_size(outcome.peak_memory_bytes),
      limits.memory_bytes == 0 ? "" : " of " + format_size(limits.memory_bytes));
}

std::string meta_report(const sandbox::NativeOutcome& outcome) {
  using sandbox::Status;
  std::string text =
      fmt::format("time:{:.3f}\ntime-wall:{:.3f}\nmax-rss:{}\n", seconds_of(outcome.cpu),
                  seconds_of(outcome.wall), outcome.peak_resident_bytes >> 10);
  if (outcome.status == Status::kMemory) text += "cg-oom-killed:1\n";
  if (outcome.own_exit_code) text += fmt::format("exitcode:{}\n", *outcome.own_exit_code);
  if (outcome.signal) text += fmt::format("exitsig:{}\n", *outcome.signal);
  if (outcome.killed) text += "killed:1\n";
  if (outcome.status == Status::kOk) return text;
  const bool timed_out = outcome.status == Status::kCpu || outcome.status == Status::kWall;
  const std::string_view failure = outcome.signal ? "SG" : "RE";
  return text + fmt::format("status:{}\nmessage:{}\n", timed_out ? "TO" : failure,
                            outcome.error
                                ? outcome.error->message
                                : fmt::format("Exited with error status {}", outcome.exit_code));
}

std::string meta_report_of_failure(std::string_view reason) {
  std::string line = sandbox::safe_text(reason);
  std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return "status:XX\nmessage:" + line + "\n";
}

void write_file(std::string_view option, const std::string& path, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), "we");
  const bool written =
      file != nullptr && (text.empty() || std::fwrite(text.data(), text.size(), 1, file) == 1);
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("{}: cannot write '{}'", option, path));
  }
}

void tell_user(std::string_view text) {
  static bool has_stalled = false;
  const std::string shown =
      isatty(STDERR_FILENO) == 1 ? sandbox::safe_text(text) : std::string(text);
  pollfd stream{.fd = STDERR_FILENO, .events = POLLOUT};
  for (std::string_view rest = shown; !rest.empty();) {
    has_stalled = poll(&stream, 1, has_stalled ? 0 : kPatienceMilliseconds) == 0;
    if (has_stalled) return;
    const ssize_t count = write(stream.fd, rest.data(), std::min<size_t>(rest.size(), PIPE_BUF));
    if (count < 0) return;
    rest.remove_prefix(count);
  }
}

}  // namespace stockade::cli
