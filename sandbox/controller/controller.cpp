// One run from start to outcome.
#include "sandbox/controller/controller.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <stdexcept>

#include "sandbox/controller/session.h"

namespace stockade::sandbox {
namespace {

struct StatusInfo {
  std::string_view name;
  int exit_code;
  const char* error_type;
};

constexpr StatusInfo kStatuses[] = {
    {"ok", 0, ""},
    {"error", 1, ""},
    {"memory", 137, "MemoryError"},
    {"cpu", 152, "CPULimitError"},
    {"wall", 124, "TimeLimitError"},
    {"output", 153, "OutputLimitError"},
    {"crashed", 134, "CrashedError"},
};

const StatusInfo& info_of(Status status) { return kStatuses[static_cast<size_t>(status)]; }

Outcome outcome_of(const Stop& stop, const WorkerExit& exit) {
  const std::string reason = stop.reason.empty() ? cause_of_death(exit.wait_status) : stop.reason;
  Outcome outcome = outcome_of(stop.status, reason, exit.last_words);
  outcome.killed = stop.status != Status::kCrashed;
  if (WIFSIGNALED(exit.wait_status)) outcome.signal = WTERMSIG(exit.wait_status);
  return outcome;
}

Outcome outcome_of(Ending ending) {
  const int own_code = ending.exit_code & 0xff;
  const bool uses_own_code = ending.status == Status::kError && own_code != 0;
  if (ending.status == Status::kOk) ending.error.reset();
  return {.status = ending.status,
          .exit_code = uses_own_code ? own_code : info_of(ending.status).exit_code,
          .error_is_from_worker = ending.error.has_value(),
          .error = std::move(ending.error),
          .peak_memory_bytes = ending.peak_memory_bytes};
}

// Publishes the worker's id for as long as it cannot belong to another process.
class Published {
 public:
  Published(std::atomic<pid_t>& place, pid_t id) : place_(place) { place_ = id; }
  ~Published() { place_ = 0; }

 private:
  std::atomic<pid_t>& place_;
};

}  // namespace

std::string_view name_of(Status status) { return info_of(status).name; }

Outcome outcome_of(Status status, std::string message, std::string details) {
  return {.status = status,
          .exit_code = info_of(status).exit_code,
          .error = ErrorReport{info_of(status).error_type, std::move(message), std::move(details)}};
}

std::string output_limit_message(const Limits& limits) {
  return fmt::format("wrote more than the limit of {} bytes", limits.output_bytes);
}

Outcome Controller::run(const Job& job) {
  const auto start = std::chrono::steady_clock::now();
  const std::string encoded = encode(job);
  if (encoded.size() > kPayloadCapacity) {
    throw std::length_error("the program's arguments and environment are over 1 MiB");
  }
  const int* input = std::get_if<int>(&settings_.input);
  const int is_terminal = input != nullptr ? isatty(*input) : 0;
  WorkerProcess worker(settings_.worker,
                       {Operation::kStart, {kProtocolVersion, is_terminal}, {encoded}});
  Supervisor supervisor(worker, job.limits, settings_.margins);
  Session session(settings_, job, tree_, supervisor, worker.channel());
  std::optional<Ending> ending;
  {
    const Published published(running_, worker.id());
    ending = session.serve();
  }
  const WorkerExit exit = worker.reap();
  if (!session.has_heard() && WIFEXITED(exit.wait_status) &&
      WEXITSTATUS(exit.wait_status) == kCannotStart) {
    throw cannot_start(exit);
  }

  Outcome outcome =
      ending ? outcome_of(*std::move(ending)) : outcome_of(supervisor.stopped().value(), exit);
  // Output is the one limit that the controller measures itself, so a worker cannot hide it.
  if (session.lost_output() && outcome.status <= Status::kError) {
    const uint64_t peak = outcome.peak_memory_bytes;
    outcome = outcome_of(Status::kOutput, output_limit_message(job.limits));
    outcome.peak_memory_bytes = peak;
  }
  outcome.cpu = exit.cpu + supervisor.own_cpu();
  outcome.wall = std::chrono::steady_clock::now() - start;
  return outcome;
}

void Controller::interrupt() const {
  const int saved = errno;
  if (const pid_t id = running_.load(); id != 0) kill(id, kKeyboardSignal);
  errno = saved;
}

}  // namespace stockade::sandbox
