// Supervisor: all of the controller's waiting, and the backstop.
//
// A worker enforces its own limits. The backstop is for one that does not: whatever the controller
// waits for, it keeps measuring the worker, and gives up on it once it is past a limit by a margin.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "sandbox/controller/worker_process.h"
#include "sandbox/protocol/job.h"
#include "sandbox/vfs/result.h"

namespace stockade::sandbox {

// How far past each limit a worker may go before it is killed.
struct Margins {
  std::chrono::nanoseconds cpu = std::chrono::seconds(1);
  std::chrono::nanoseconds time = std::chrono::seconds(2);
  // Resident memory beyond 1.25 times the limit: the worker's code, stack and bookkeeping.
  uint64_t memory_bytes = 128 << 20;
};

// Why the controller stopped serving a worker that had not finished.
struct Stop {
  Status status = Status::kCrashed;
  std::string reason;  // empty if the worker died by itself
};

class Supervisor {
 public:
  using Duration = std::chrono::nanoseconds;

  Supervisor(WorkerProcess& worker, const Limits& limits, const Margins& margins);

  // Nothing once stopped. The message's strings are still the worker's to rewrite.
  std::optional<Message> next_message();
  // Waits until `descriptor` is ready for `events`. Fails with EINTR once stopped, or if the worker
  // has cancelled its request and `patience` has passed.
  Result<> wait_for(int descriptor, short events, Duration patience = {});
  // The same, but it fails with ETIMEDOUT after so long.
  Result<> wait_at_most(int descriptor, short events, Duration longest);
  // The same for reading a terminal: the time is not counted.
  Result<> wait_for_person(int descriptor);

  // The limits start afresh.
  void restart_limits();
  // The same for one call of a pooled worker, on any thread. It makes no system call: CPU time is
  // measured from the first check. A host function may take the worker past a margin through no
  // fault of its own, so it is forgiven that once.
  void begin_call(const Limits& limits);
  // Called at least 20 times a second while it waits.
  void on_check(std::function<void()> callback) { on_check_ = std::move(callback); }
  // What this thread has spent on the worker: in all, and since the last bill.
  Duration own_cpu() const;
  Duration take_bill();

  void stop(Status status, std::string reason);
  const std::optional<Stop>& stopped() const { return stop_; }

 private:
  using Clock = std::chrono::steady_clock;

  // One wait for the doorbell, the next check or `descriptor`. True if that is ready.
  bool poll_once(int descriptor, short events, Clock::time_point latest);
  void check_when_due(bool has_just_answered = false);
  void check_clocks(Clock::time_point now, Duration worker_cpu, bool has_just_answered);

  WorkerProcess& worker_;
  Limits limits_;
  Margins margins_;
  std::optional<Stop> stop_;
  bool hung_up_ = false;
  bool time_is_paused_ = false;
  std::function<void()> on_check_;
  bool may_forgive_ = false;
  Clock::time_point forgiven_until_;
  std::optional<Duration> own_cpu_start_;
  Duration billed_{};
  std::optional<Duration> cpu_start_ = Duration();
  Duration last_worker_cpu_{};
  Clock::time_point time_start_;
  Clock::time_point next_check_;
  Clock::time_point next_bill_;
};

}  // namespace stockade::sandbox
