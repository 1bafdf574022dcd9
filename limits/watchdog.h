// Watchdog: raises Interrupt::kCpu or kTime when a thread's work passes a deadline.
//
// Each thread has one timer on the monotonic clock, whose signal (SIGRTMIN + 4) samples the CPU
// clock; timers on the CPU clock itself fire milliseconds late. A bit is never raised early. The
// signal restarts system calls, except those such as poll and nanosleep, which fail with EINTR.
//
// From arm to disarm a watchdog belongs to the thread that armed it. Several may be armed on one
// thread. After prepare_thread they make only these system calls: timer_settime, clock_gettime,
// rt_sigreturn, and timer_delete when the thread exits.
#pragma once

#include <cstdint>

#include "accounting/ledger.h"
#include "limits/clock.h"
#include "limits/interrupt.h"

namespace stockade {

// For one stretch of work. Zero is no limit.
struct TimeLimits {
  Nanoseconds cpu = 0;
  Nanoseconds time = 0;
};

class Watchdog {
 public:
  // With a ledger, its limits hold too, and disarm records in it what was used.
  explicit Watchdog(Interrupt& interrupt, Ledger* ledger = nullptr)
      : interrupt_(interrupt), ledger_(ledger) {}
  // One that raises `reason` for either deadline, and leaves kCpu and kTime to others.
  Watchdog(Interrupt& interrupt, Interrupt::Reason reason)
      : interrupt_(interrupt), ledger_(nullptr), cpu_reason_(reason), time_reason_(reason) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { disarm(); }

  // Makes this thread's timer, as the first arm would. Call it before installing a system-call
  // filter, and after any fork. Throws std::system_error if the kernel refuses.
  static void prepare_thread();

  // Ends any stretch in progress, clears kCpu and kTime, and starts a stretch.
  void arm(TimeLimits limits = {});
  // Leaves the interrupt's bits as they are.
  void disarm();
  bool is_armed() const { return armed_; }

  // In the stretch in progress, or else in the last one.
  Nanoseconds cpu_used() const;
  Nanoseconds time_used() const;
  // How long a sleep may last; kForever with no deadline. When it is zero, kTime has been raised.
  Nanoseconds time_remaining();

  // Real time between these two is not counted: for waiting on a person. They nest.
  void pause_time();
  void resume_time();
  // The same for all that are armed on this thread. None may be armed or disarmed in between.
  static void pause_thread();
  static void resume_thread();
  // Counts CPU time that another process or thread spent on this thread's behalf.
  static void add_cpu(Nanoseconds cpu);

 private:
  class ThreadTimer;

  // Raises the bits that are due, and returns when to look again.
  Nanoseconds check(Nanoseconds now, Nanoseconds cpu_now, bool cpu_is_exact);
  Nanoseconds time_used_at(Nanoseconds now) const;

  Interrupt& interrupt_;
  Ledger* ledger_;
  uint32_t cpu_reason_ = Interrupt::kCpu;
  uint32_t time_reason_ = Interrupt::kTime;
  Watchdog* next_armed_ = nullptr;  // on the same thread
  bool armed_ = false;
  uint32_t pauses_ = 0;
  Nanoseconds cpu_allowed_ = kForever;
  Nanoseconds time_allowed_ = kForever;
  Nanoseconds cpu_start_ = 0;
  Nanoseconds time_start_ = 0;  // moved later by each pause
  Nanoseconds paused_at_ = 0;
  Nanoseconds last_cpu_used_ = 0;
  Nanoseconds last_time_used_ = 0;
};

}  // namespace stockade
