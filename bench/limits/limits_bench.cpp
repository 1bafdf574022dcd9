// What it costs to arm a deadline, and how late each kind fires.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <vector>

#include "limits/watchdog.h"

namespace stockade {
namespace {

constexpr Nanoseconds kDeadline = 2 * kMillisecond;

void arm_and_disarm(benchmark::State& state) {
  Interrupt interrupt;
  Ledger ledger;
  Watchdog watchdog(interrupt, &ledger);
  for (auto _ : state) {
    watchdog.arm({.cpu = kSecond, .time = kSecond});
    watchdog.disarm();
  }
}
BENCHMARK(arm_and_disarm);

void lateness(benchmark::State& state, TimeLimits limits) {
  Interrupt interrupt;
  Watchdog watchdog(interrupt);
  std::vector<double> microseconds;
  for (auto _ : state) {
    watchdog.arm(limits);
    while (interrupt.pending() == 0) {
    }
    Nanoseconds used = limits.cpu != 0 ? watchdog.cpu_used() : watchdog.time_used();
    microseconds.push_back(static_cast<double>(used - kDeadline) / kMicrosecond);
  }
  std::ranges::sort(microseconds);
  state.counters["p50_late_us"] = microseconds[microseconds.size() / 2];
  state.counters["p99_late_us"] = microseconds[microseconds.size() * 99 / 100];
}
BENCHMARK_CAPTURE(lateness, cpu, {.cpu = kDeadline})->Iterations(500);
BENCHMARK_CAPTURE(lateness, time, {.time = kDeadline})->Iterations(500);

}  // namespace
}  // namespace stockade
