// The controller's one poll loop, and the checks that it makes as it goes round.
#include "sandbox/controller/supervisor.h"

#include <fmt/format.h>
#include <poll.h>

#include <algorithm>

#include "limits/clock.h"

namespace stockade::sandbox {
namespace {

using namespace std::chrono_literals;

constexpr auto kCheckPeriod = 25ms;
constexpr auto kIdleCheckPeriod = 250ms;  // while the worker uses no CPU
constexpr auto kBillPeriod = 1ms;         // reading the CPU clock is a system call

double seconds_of(std::chrono::nanoseconds duration) {
  return std::chrono::duration<double>(duration).count();
}

bool is_past(std::chrono::nanoseconds used, std::chrono::nanoseconds limit,
             std::chrono::nanoseconds margin) {
  return limit != 0ns && used - margin > limit;
}

}  // namespace

Supervisor::Supervisor(WorkerProcess& worker, const Limits& limits, const Margins& margins)
    : worker_(worker),
      limits_(limits),
      margins_(margins),
      own_cpu_start_(Duration(thread_cpu_time())),
      time_start_(Clock::now()),
      next_check_(time_start_ + kCheckPeriod),
      next_bill_(time_start_ + kBillPeriod) {}

std::optional<Message> Supervisor::next_message() {
  Channel& channel = worker_.channel();
  check_when_due(true);
  if (!channel.spin_for_message()) {
    // A worker's last message counts even though it has gone.
    while (!stop_ && channel.prepare_to_sleep()) {
      if (hung_up_) {
        stop(Status::kCrashed, "");
      } else {
        poll_once(-1, 0, next_check_);
      }
    }
  }
  if (stop_) return std::nullopt;
  std::optional<Message> message = channel.receive();
  if (!message) stop(Status::kCrashed, "the worker sent a malformed message");
  return message;
}

Result<> Supervisor::wait_for(int descriptor, short events, Duration patience) {
  const Clock::time_point end_of_patience = Clock::now() + patience;
  while (!stop_ && !hung_up_) {
    const bool cancelled = worker_.channel().cancel_requested();
    if (poll_once(descriptor, events, cancelled ? end_of_patience : next_check_)) return {};
    if (cancelled && Clock::now() >= end_of_patience) break;
  }
  return fail(EINTR);
}

Result<> Supervisor::wait_at_most(int descriptor, short events, Duration longest) {
  const Clock::time_point end = Clock::now() + longest;
  while (!stop_ && !hung_up_ && !worker_.channel().cancel_requested()) {
    if (poll_once(descriptor, events, end)) return {};
    if (Clock::now() >= end) return fail(ETIMEDOUT);
  }
  return fail(EINTR);
}

Result<> Supervisor::wait_for_person(int descriptor) {
  const Clock::time_point start = Clock::now();
  time_is_paused_ = true;
  const Result<> result = wait_for(descriptor, POLLIN);
  time_is_paused_ = false;
  time_start_ += Clock::now() - start;
  return result;
}

bool Supervisor::poll_once(int descriptor, short events, Clock::time_point latest) {
  const Duration left = std::max<Duration>(std::min(latest, next_check_) - Clock::now(), 0ns);
  const timespec timeout = to_timespec(left.count());
  pollfd watched[] = {{.fd = worker_.channel().doorbell(), .events = POLLIN},
                      {.fd = descriptor, .events = events}};
  ppoll(watched, std::size(watched), &timeout, nullptr);
  if (watched[0].revents != 0 && !worker_.channel().answer_doorbell()) hung_up_ = true;
  check_when_due();
  return watched[1].revents != 0;
}

void Supervisor::check_when_due(bool has_just_answered) {
  const Clock::time_point now = Clock::now();
  if (now < next_check_) return;
  const Duration worker_cpu = worker_.cpu_used();
  const bool is_idle = std::exchange(last_worker_cpu_, worker_cpu) == worker_cpu;
  next_check_ = now + (is_idle && !on_check_ ? kIdleCheckPeriod : kCheckPeriod);

  check_clocks(now, worker_cpu, has_just_answered);
  if (on_check_) on_check_();
  if (is_idle || limits_.memory_bytes == 0) return;
  const uint64_t resident = worker_.resident_bytes();
  const uint64_t excess = resident - std::min(resident, margins_.memory_bytes);
  if (excess / 5 * 4 > limits_.memory_bytes) {
    stop(Status::kMemory, fmt::format("killed with {} bytes resident; the limit is {}", resident,
                                      limits_.memory_bytes));
  }
}

void Supervisor::check_clocks(Clock::time_point now, Duration worker_cpu, bool has_just_answered) {
  if (!cpu_start_) cpu_start_ = worker_cpu;
  const Duration cpu = worker_cpu + own_cpu() - *cpu_start_;
  const bool is_late = is_past(cpu, limits_.cpu, margins_.cpu) ||
                       is_past(now - time_start_, limits_.time, margins_.time);
  if (is_late && has_just_answered && std::exchange(may_forgive_, false)) {
    forgiven_until_ = now + margins_.cpu;
  }
  if (now < forgiven_until_) return;
  if (is_past(cpu, limits_.cpu, margins_.cpu)) {
    stop(Status::kCpu, fmt::format("killed after {:.3f} s of CPU; the limit is {:g} s",
                                   seconds_of(cpu), seconds_of(limits_.cpu)));
  }
  if (!time_is_paused_ && is_past(now - time_start_, limits_.time, margins_.time)) {
    stop(Status::kWall, fmt::format("killed after {:.3f} s; the limit is {:g} s",
                                    seconds_of(now - time_start_), seconds_of(limits_.time)));
  }
}

void Supervisor::begin_call(const Limits& limits) {
  limits_ = limits;
  own_cpu_start_ = cpu_start_ = std::nullopt;
  billed_ = {};
  may_forgive_ = true;
  forgiven_until_ = time_start_ = Clock::now();
  next_check_ = time_start_ + kCheckPeriod;
  next_bill_ = time_start_ + kBillPeriod;
}

void Supervisor::restart_limits() {
  billed_ = own_cpu();
  cpu_start_ = worker_.cpu_used() + billed_;
  time_start_ = Clock::now();
}

Supervisor::Duration Supervisor::own_cpu() const {
  return own_cpu_start_ ? Duration(thread_cpu_time()) - *own_cpu_start_ : Duration();
}

Supervisor::Duration Supervisor::take_bill() {
  const Clock::time_point now = Clock::now();
  if (now < next_bill_) return {};
  next_bill_ = now + kBillPeriod;
  if (!own_cpu_start_) own_cpu_start_ = Duration(thread_cpu_time());
  const Duration total = own_cpu();
  return total - std::exchange(billed_, total);
}

void Supervisor::stop(Status status, std::string reason) {
  if (!stop_) stop_ = Stop{status, std::move(reason)};
}

}  // namespace stockade::sandbox
