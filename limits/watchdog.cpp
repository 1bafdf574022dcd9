// A thread cannot use more CPU time than real time, so the earliest that a CPU deadline can pass is
// known. The timer wakes then, samples the CPU clock, and sets itself again for what is left.
//
// The signal handler reads the thread's armed watchdogs. While the thread is changing them, the
// handler only leaves a note, and the thread does the check itself when it is done.
#include "limits/watchdog.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "base/check.h"
#include "limits/thread_timer.h"

namespace stockade {
namespace {

// A thread that blocks just short of its CPU limit is woken no more often than this.
constexpr Nanoseconds kShortestCpuWait = 200 * kMicrosecond;
// For this long after a sample, the thread is taken to have run all the time.
constexpr Nanoseconds kSampleLifetime = 20 * kMicrosecond;

Nanoseconds saturating_add(Nanoseconds a, Nanoseconds b) { return a + std::min(b, kForever - a); }
Nanoseconds saturating_subtract(Nanoseconds a, Nanoseconds b) { return a - std::min(a, b); }

Nanoseconds allowance(Nanoseconds limit, const Ledger* ledger, Resource resource) {
  static_assert(Ledger::kUnlimited == kForever);
  return std::min(limit == 0 ? kForever : limit,
                  ledger == nullptr ? kForever : ledger->remaining(resource));
}

}  // namespace

class Watchdog::ThreadTimer {
 public:
  // Keeps the signal handler out for its lifetime, and then sets the timer.
  class Change {
   public:
    Change() : now(monotonic_time()) {
      current.changing_ = true;
      cpu_now = current.estimate_cpu(now);
    }
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    ~Change() {
      current.check_all(now, cpu_now, false);
      current.changing_ = false;
      if (current.missed_.exchange(false)) on_signal(0);
    }

    Nanoseconds now;
    Nanoseconds cpu_now;
  };

  void prepare() {
    if (prepared_) return;
    [[maybe_unused]] static int forks_watched =
        pthread_atfork(nullptr, nullptr, [] { current.forget_timer(); });
    timer_ = create_thread_timer(SIGRTMIN + 4, on_signal);
    prepared_ = true;
    static thread_local struct Deleter {
      ~Deleter() {
        if (current.prepared_) timer_delete(current.timer_);
        current.forget_timer();
      }
    } deleter;
  }

  void add(Watchdog& watchdog) {
    watchdog.next_armed_ = armed_;
    armed_ = &watchdog;
  }

  void remove(Watchdog& watchdog) {
    Watchdog** link = &armed_;
    while (*link != &watchdog) {
      CHECK(*link != nullptr);  // it was armed on another thread
      link = &(*link)->next_armed_;
    }
    *link = watchdog.next_armed_;
  }

  Watchdog* first_armed() const { return armed_; }
  Nanoseconds read_cpu() const { return thread_cpu_time() + added_cpu_; }
  void add_cpu(Nanoseconds cpu) {
    added_cpu_ += cpu;
    sampled_cpu_ += cpu;
  }

  static constinit thread_local ThreadTimer current;

 private:
  static void on_signal(int) {
    if (current.changing_.exchange(true)) {
      current.missed_ = true;
      return;
    }
    int saved_errno = errno;
    do {
      current.wake_ = 0;  // not known: the timer has run out, unless someone else sent the signal
      current.check_all(monotonic_time(), current.read_cpu(), true);
      current.changing_ = false;
    } while (current.missed_.exchange(false) && !current.changing_.exchange(true));
    errno = saved_errno;
  }

  // Never less than the truth, so a stretch that starts from it is never cut short.
  Nanoseconds estimate_cpu(Nanoseconds now) {
    if (now - sampled_at_ > kSampleLifetime) {
      sampled_cpu_ = read_cpu();
      sampled_at_ = now;
    }
    return sampled_cpu_ + (now - sampled_at_);
  }

  void check_all(Nanoseconds now, Nanoseconds cpu_now, bool cpu_is_exact) {
    Nanoseconds wake = kForever;
    for (Watchdog* watchdog = armed_; watchdog != nullptr; watchdog = watchdog->next_armed_) {
      wake = std::min(wake, watchdog->check(now, cpu_now, cpu_is_exact));
    }
    if (wake != wake_ && prepared_) set_timer(timer_, wake);
    wake_ = wake;
  }

  // Timers do not survive fork, and the child's CPU clock starts again.
  void forget_timer() {
    prepared_ = false;
    wake_ = kForever;
    sampled_at_ = 0;
  }

  timer_t timer_{};
  bool prepared_ = false;
  std::atomic<bool> changing_ = false;
  std::atomic<bool> missed_ = false;
  Watchdog* armed_ = nullptr;
  Nanoseconds wake_ = kForever;
  Nanoseconds sampled_at_ = 0;
  Nanoseconds sampled_cpu_ = 0;
  Nanoseconds added_cpu_ = 0;
};

constinit thread_local Watchdog::ThreadTimer Watchdog::ThreadTimer::current;

void Watchdog::prepare_thread() { ThreadTimer::current.prepare(); }

void Watchdog::arm(TimeLimits limits) {
  disarm();
  cpu_allowed_ = allowance(limits.cpu, ledger_, Resource::Cpu);
  time_allowed_ = allowance(limits.time, ledger_, Resource::Time);
  if (cpu_allowed_ != kForever || time_allowed_ != kForever) prepare_thread();
  interrupt_.clear(cpu_reason_ | time_reason_);
  ThreadTimer::Change change;
  cpu_start_ = change.cpu_now;
  time_start_ = paused_at_ = change.now;
  armed_ = true;
  ThreadTimer::current.add(*this);
}

void Watchdog::disarm() {
  if (!armed_) return;
  ThreadTimer::Change change;
  ThreadTimer::current.remove(*this);
  armed_ = false;
  last_cpu_used_ = saturating_subtract(change.cpu_now, cpu_start_);
  last_time_used_ = time_used_at(change.now);
  if (ledger_ != nullptr) {
    ledger_->record(Resource::Cpu, last_cpu_used_);
    ledger_->record(Resource::Time, last_time_used_);
  }
}

Nanoseconds Watchdog::check(Nanoseconds now, Nanoseconds cpu_now, bool cpu_is_exact) {
  Nanoseconds wake = kForever;
  if (cpu_allowed_ != kForever) {
    Nanoseconds left = saturating_subtract(cpu_allowed_, saturating_subtract(cpu_now, cpu_start_));
    if (left == 0 && (cpu_is_exact || cpu_allowed_ == 0)) {
      interrupt_.raise(cpu_reason_);
    } else {
      wake = saturating_add(now, cpu_is_exact ? std::max(left, kShortestCpuWait) : left);
    }
  }
  if (time_allowed_ != kForever && pauses_ == 0) {
    if (time_used_at(now) >= time_allowed_) {
      interrupt_.raise(time_reason_);
    } else {
      wake = std::min(wake, saturating_add(time_start_, time_allowed_));
    }
  }
  return wake;
}

Nanoseconds Watchdog::time_used_at(Nanoseconds now) const {
  return saturating_subtract(pauses_ != 0 ? paused_at_ : now, time_start_);
}

Nanoseconds Watchdog::cpu_used() const {
  return armed_ ? saturating_subtract(ThreadTimer::current.read_cpu(), cpu_start_) : last_cpu_used_;
}

Nanoseconds Watchdog::time_used() const {
  return armed_ ? time_used_at(monotonic_time()) : last_time_used_;
}

Nanoseconds Watchdog::time_remaining() {
  if (!armed_ || time_allowed_ == kForever) return kForever;
  Nanoseconds left = saturating_subtract(time_allowed_, time_used());
  if (left == 0) interrupt_.raise(time_reason_);
  return left;
}

void Watchdog::pause_time() {
  ThreadTimer::Change change;
  if (pauses_++ == 0) paused_at_ = change.now;
}

void Watchdog::resume_time() {
  CHECK(pauses_ != 0);
  ThreadTimer::Change change;
  if (--pauses_ == 0) time_start_ += change.now - paused_at_;
}

void Watchdog::pause_thread() {
  Watchdog* watchdog = ThreadTimer::current.first_armed();
  for (; watchdog != nullptr; watchdog = watchdog->next_armed_) watchdog->pause_time();
}

void Watchdog::resume_thread() {
  Watchdog* watchdog = ThreadTimer::current.first_armed();
  for (; watchdog != nullptr; watchdog = watchdog->next_armed_) watchdog->resume_time();
}

void Watchdog::add_cpu(Nanoseconds cpu) {
  ThreadTimer::Change change;
  ThreadTimer::current.add_cpu(cpu);
  change.cpu_now += cpu;
}

}  // namespace stockade
