// Deadlines fire, and never early. How late they fire is for the benchmarks.
#include "limits/watchdog.h"

#include <gtest/gtest.h>
#include <seccomp.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace stockade {
namespace {

constexpr Nanoseconds kShort = 10 * kMillisecond;
constexpr Nanoseconds kLong = 1000 * kSecond;

void sleep_for(Nanoseconds time) { std::this_thread::sleep_for(std::chrono::nanoseconds(time)); }

uint32_t spin(const Interrupt& interrupt) {
  while (interrupt.pending() == 0) {
  }
  return interrupt.pending();
}

class Deadline : public testing::Test {
 protected:
  Interrupt interrupt;
  Ledger ledger;
  Watchdog watchdog{interrupt, &ledger};
};

TEST_F(Deadline, Cpu) {
  Nanoseconds start = thread_cpu_time();
  watchdog.arm({.cpu = kShort, .time = kLong});
  EXPECT_EQ(spin(interrupt), Interrupt::kCpu);
  EXPECT_GE(thread_cpu_time() - start, kShort);
}

TEST_F(Deadline, SleepSpendsRealTimeButNoCpu) {
  watchdog.arm({.cpu = 2 * kShort, .time = 5 * kShort});
  sleep_for(watchdog.time_remaining());
  EXPECT_EQ(watchdog.time_remaining(), 0U);
  EXPECT_EQ(interrupt.pending(), Interrupt::kTime);
  EXPECT_GE(watchdog.time_used(), 5 * kShort);
}

TEST_F(Deadline, DisarmStopsItAndArmClearsIt) {
  watchdog.arm({.time = kShort});
  EXPECT_EQ(spin(interrupt), Interrupt::kTime);
  watchdog.arm({.cpu = kShort});
  watchdog.disarm();
  sleep_for(2 * kShort);
  EXPECT_EQ(interrupt.pending(), 0U);
  EXPECT_EQ(watchdog.time_remaining(), kForever);
}

TEST_F(Deadline, LedgerLimitCoversManyStretches) {
  ledger.set_limit(Resource::Cpu, 2 * kShort);
  watchdog.arm({.cpu = kShort});
  spin(interrupt);
  watchdog.arm();
  spin(interrupt);
  watchdog.disarm();
  EXPECT_GE(ledger.usage(Resource::Cpu), 2 * kShort);
  watchdog.arm();
  EXPECT_EQ(interrupt.pending(), Interrupt::kCpu);
}

TEST_F(Deadline, PausedTimeIsLeftOut) {
  watchdog.pause_time();
  watchdog.arm({.time = kShort});
  sleep_for(2 * kShort);
  EXPECT_EQ(interrupt.pending(), 0U);
  EXPECT_EQ(watchdog.time_remaining(), kShort);
  Nanoseconds resumed = monotonic_time();
  watchdog.resume_time();
  EXPECT_EQ(spin(interrupt), Interrupt::kTime);
  EXPECT_GE(monotonic_time() - resumed, kShort);
}

TEST_F(Deadline, WholeThreadCanPauseAndBeBilled) {
  watchdog.arm({.cpu = kLong, .time = kLong});
  Watchdog::pause_thread();
  Nanoseconds used = watchdog.time_used();
  sleep_for(kShort);
  EXPECT_EQ(watchdog.time_used(), used);
  Watchdog::resume_thread();
  Watchdog::add_cpu(kLong);
  EXPECT_EQ(spin(interrupt), Interrupt::kCpu);
  EXPECT_GE(watchdog.cpu_used(), kLong);
}

TEST_F(Deadline, SeveralOnOneThread) {
  Interrupt inner_interrupt;
  Watchdog inner(inner_interrupt);
  watchdog.arm({.cpu = kShort});
  inner.arm({.cpu = kLong});
  EXPECT_EQ(spin(interrupt), Interrupt::kCpu);
  watchdog.disarm();
  EXPECT_EQ(inner_interrupt.pending(), 0U);
}

TEST_F(Deadline, CountsOnlyItsOwnThreadAndCanMoveToAnother) {
  Interrupt idle_interrupt;
  Watchdog idle(idle_interrupt);
  idle.arm({.cpu = 2 * kShort});
  std::jthread([&] {
    watchdog.arm({.cpu = 4 * kShort});
    EXPECT_EQ(spin(interrupt), Interrupt::kCpu);
    watchdog.disarm();
  }).join();
  EXPECT_EQ(idle_interrupt.pending(), 0U);
}

TEST_F(Deadline, SignalDuringAChangeIsNotLost) {
  Interrupt other_interrupt;
  Watchdog other(other_interrupt);
  for (int round = 0; round < 200; ++round) {
    watchdog.arm({.time = 50 * kMicrosecond});
    while (interrupt.pending() == 0) other.arm({.time = kLong});
  }
  EXPECT_EQ(other_interrupt.pending(), 0U);
}

// No fixture: UBSan's check of its type would make system calls.
TEST(ConfinedDeadline, WorksAfterForkUnderAKillingFilter) {
  Interrupt interrupt;
  Watchdog watchdog(interrupt);
  Watchdog::prepare_thread();
  auto confined = [&] {
    Watchdog::prepare_thread();
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);
    for (int call : {SCMP_SYS(timer_settime), SCMP_SYS(clock_gettime), SCMP_SYS(rt_sigreturn),
                     SCMP_SYS(exit_group)}) {
      seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);
    }
    if (seccomp_load(filter) != 0) return;
    watchdog.arm({.cpu = kShort});
    syscall(SCMP_SYS(exit_group), spin(interrupt));
  };
  EXPECT_EXIT(confined(), testing::ExitedWithCode(Interrupt::kCpu), "");
}

}  // namespace
}  // namespace stockade
