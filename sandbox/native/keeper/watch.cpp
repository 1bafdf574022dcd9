// The keeper's one loop.
#include "sandbox/native/keeper/watch.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "limits/clock.h"
#include "sandbox/native/keeper/proc_files.h"

namespace stockade::sandbox {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds kShortestPeriod = 1ms;
constexpr std::chrono::nanoseconds kLongestPeriod = 20ms;
constexpr int kRestPerMeasurement = 4;
constexpr uint64_t kFastestBytesPerNanosecond = 8;  // at which fresh memory can be touched
constexpr int kEventsPerTurn = 16;
// For what the C library, the loader and the allocator need for themselves.
constexpr uint64_t kOverheadOfTree = 3 << 20;
constexpr uint64_t kOverheadOfProcess = 1 << 20;

double seconds_of(std::chrono::nanoseconds duration) {
  return std::chrono::duration<double>(duration).count();
}

std::string how_it_ended(int wait_status) {
  if (WIFEXITED(wait_status)) return fmt::format("exited with code {}", WEXITSTATUS(wait_status));
  const int signal = WTERMSIG(wait_status);
  return fmt::format("died of signal {} ({})", signal, strsignal(signal));
}

}  // namespace

Watch::Watch(const Orders& orders, const Launch& launch, ProcessTree& tree, int channel)
    : orders_(orders),
      limits_(orders.job.limits),
      launch_(launch),
      tree_(tree),
      channel_(channel),
      cores_(sysconf(_SC_NPROCESSORS_ONLN)),
      start_(Clock::now()),
      last_measured_(start_),
      next_measurement_(start_ + kShortestPeriod) {
  sigset_t all;
  sigfillset(&all);
  signals_ = Descriptor(or_throw(signalfd(-1, &all, SFD_CLOEXEC), "cannot wait for signals"));
}

Verdict Watch::run() {
  // So a program cannot finish over the limit between two measurements.
  tree_.before_exit = [this] {
    if (cost_of_measuring_ < kShortestPeriod || tree_.memory_holders().size() == 1) check_memory();
  };
  while (!has_ended()) {
    int events = 0;
    while (events < kEventsPerTurn && !has_ended() && tree_.handle_event()) ++events;
    if (!has_ended()) wait(events == kEventsPerTurn);
    if (!has_ended() && Clock::now() >= next_measurement_) measure();
  }
  verdict_.wall = Clock::now() - start_;
  if (orders_.job.is_confined || verdict_.killed) tree_.kill_all();
  launch_.check_started();
  explain_ending();
  return verdict_;
}

void Watch::wait(bool has_more_events) {
  const Duration left = std::max<Duration>(next_measurement_ - Clock::now(), 0ns);
  const timespec timeout = to_timespec(has_more_events ? 0 : left.count());
  pollfd awaited[] = {{.fd = signals_.get(), .events = POLLIN}, {.fd = channel_, .events = POLLIN}};
  ppoll(awaited, std::size(awaited), &timeout, nullptr);
  if (awaited[0].revents != 0) take_signal();
  if (awaited[1].revents != 0) take_command();
}

// An unconfined program is in our process group, and has had its own copy of any other signal.
void Watch::take_signal() {
  signalfd_siginfo signal{};
  or_throw(read(signals_.get(), &signal, sizeof signal), "cannot read a signal");
  if (signal.ssi_signo == SIGTERM && orders_.job.is_confined) {
    stop(Status::kCrashed, "the keeper process was told to stop");
  }
}

void Watch::take_command() {
  char command = 0;
  if (recv(channel_, &command, 1, 0) != 1) {
    stop(Status::kCrashed, "stockade has gone");
  } else if (command == kStopForOutput) {
    stop(Status::kOutput, "");
  } else {
    tree_.send_signal(command);
  }
}

void Watch::measure() {
  tree_.refresh();
  const Duration cpu_before = verdict_.cpu;
  const Nanoseconds own_cpu_before = thread_cpu_time();
  const Duration memory_is_safe = check_memory();
  cost_of_measuring_ = Duration(thread_cpu_time() - own_cpu_before);
  const Duration cpu_is_safe = check_cpu();
  const Duration time_is_safe = check_time(verdict_.cpu == cpu_before);
  const Duration period =
      std::min({std::max(memory_is_safe, cost_of_measuring_ * kRestPerMeasurement), cpu_is_safe,
                time_is_safe});
  last_measured_ = Clock::now();
  next_measurement_ = last_measured_ + std::max(period, kShortestPeriod);
}

// The allocator's pages may hold a quarter more than the blocks in them.
uint64_t Watch::memory_allowance(size_t processes) const {
  return limits_.memory_bytes + launch_.read_ledger().peak / 4 + kOverheadOfTree +
         processes * kOverheadOfProcess;
}

Watch::Duration Watch::check_memory() {
  const std::vector<pid_t> holders = tree_.memory_holders();
  const uint64_t limit = limits_.memory_bytes == 0 ? UINT64_MAX : limits_.memory_bytes;
  uint64_t& peak = verdict_.peak_memory_bytes;
  uint64_t bytes = 0;
  for (const pid_t holder : holders) bytes += footprint_of(holder).bytes;
  // That counts the pages that forks share again for each, which matters only if it is news.
  if (holders.size() > 1 && bytes > std::min(peak, limit)) {
    bytes = 0;
    for (const pid_t holder : holders) bytes += fair_footprint_of(holder);
  }
  const bool is_over = bytes > limit && bytes > memory_allowance(holders.size());
  // Processes are read one by one, so a fork or an exit meanwhile can inflate a single sum.
  const bool is_certain = std::exchange(was_over_memory_, is_over) || holders.size() == 1;
  if (!is_over || is_certain) peak = std::max(peak, bytes);
  if (is_over && is_certain) {
    stop(Status::kMemory, fmt::format("used {} bytes of memory; the limit is {}", bytes, limit));
  }
  const uint64_t headroom = limit - std::min(bytes, limit);
  return std::min(Duration(headroom / kFastestBytesPerNanosecond), kLongestPeriod);
}

Watch::Duration Watch::check_cpu() {
  verdict_.cpu = std::max(verdict_.cpu, tree_.cpu_used());
  if (limits_.cpu == 0ns) return kLongestPeriod;
  if (verdict_.cpu > limits_.cpu) {
    stop(Status::kCpu, fmt::format("used {:.3f} s of CPU; the limit is {:g} s",
                                   seconds_of(verdict_.cpu), seconds_of(limits_.cpu)));
  }
  return (limits_.cpu - verdict_.cpu) / cores_;
}

Watch::Duration Watch::check_time(bool was_idle) {
  if (limits_.time == 0ns) return kLongestPeriod;
  const Clock::time_point now = Clock::now();
  if (orders_.input_is_terminal && was_idle &&
      std::ranges::any_of(tree_.memory_holders(), is_reading_input)) {
    start_ += now - last_measured_;
  }
  if (now - start_ > limits_.time) {
    stop(Status::kWall, fmt::format("ran for {:.3f} s; the limit is {:g} s",
                                    seconds_of(now - start_), seconds_of(limits_.time)));
  }
  return limits_.time - (now - start_);
}

void Watch::stop(Status status, std::string message) {
  if (std::exchange(verdict_.killed, true)) return;
  verdict_.status = status;
  verdict_.message = std::move(message);
}

void Watch::explain_ending() {
  const ProcessTree::Findings& findings = tree_.findings();
  const LedgerFile::Figures ledger = launch_.read_ledger();
  check_cpu();  // it may have finished just too late
  const bool met_a_limit = verdict_.killed;
  verdict_.wait_status = findings.wait_status.value_or(SIGKILL);
  verdict_.killed = met_a_limit && WIFSIGNALED(verdict_.wait_status);
  verdict_.peak_memory_bytes = std::max(verdict_.peak_memory_bytes, ledger.peak);
  verdict_.peak_resident_bytes = findings.peak_resident_bytes;
  if (met_a_limit || verdict_.wait_status == 0) return;

  const uint64_t memory = limits_.memory_bytes;
  const uint64_t stack = stack_limit_of(orders_.job);
  verdict_.status = WIFEXITED(verdict_.wait_status) ? Status::kError : Status::kCrashed;
  verdict_.message = "the program " + how_it_ended(verdict_.wait_status);
  if (memory != 0 && (ledger.refusals != 0 || findings.was_refused_memory)) {
    verdict_.status = Status::kMemory;
    verdict_.message += fmt::format(" after memory was refused; the limit is {} bytes", memory);
  } else if (findings.overflowed_stack) {
    if (memory != 0 && stack >= memory) verdict_.status = Status::kMemory;
    verdict_.message += fmt::format(" after it overflowed a stack of {} bytes", stack);
  }
}

}  // namespace stockade::sandbox
