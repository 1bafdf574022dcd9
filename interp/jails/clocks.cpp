#include "interp/jails/clocks.h"

#include <algorithm>

#include "limits/watchdog.h"

namespace stockade::py {
namespace {

// A stretch between changes of jail is billed as CPU time without a sample if it is this short.
constexpr Nanoseconds kSampleLifetime = 100 * kMicrosecond;
// A jail that sleeps just short of its CPU limit is woken no more often than this.
constexpr Nanoseconds kShortestCpuWait = 200 * kMicrosecond;

struct Clocks {
  Instant sample;
  Nanoseconds alarm_at;
  int holds;
};

Nanoseconds tightest(const Meter& meter) {
  return std::min(meter.limit != 0 ? meter.limit : kForever,
                  meter.call_limit != 0 ? meter.call_limit : kForever);
}

Nanoseconds remaining(const NestedJail& jail, const Meter& meter, Nanoseconds now) {
  Nanoseconds limit = tightest(meter);
  return limit == kForever ? kForever : limit - std::min(limit, usage(jail, meter, now));
}

}  // namespace

void prepare_clocks(Vm& vm) { vm.root_state<Clocks>(); }

void hold_alarm(Vm& vm, bool is_held) { vm.root_state<Clocks>().holds += is_held ? 1 : -1; }

Instant read_clocks(Vm& vm) {
  Instant& sample = vm.root_state<Clocks>().sample;
  Nanoseconds now = monotonic_time();
  if (now - sample.time > kSampleLifetime) sample = {thread_cpu_time(), now};
  return {sample.cpu + (now - sample.time), now};
}

Nanoseconds usage(const NestedJail& jail, const Meter& meter, Nanoseconds now) {
  return meter.used + (jail.stays != 0 && now > meter.started ? now - meter.started : 0);
}

void begin_stay(Jail& jail, Instant now) {
  for (NestedJail* at = NestedJail::of(jail); at != nullptr && at->stays++ == 0;
       at = at->nested_parent()) {
    at->cpu.started = now.cpu;
    at->time.started = now.time;
  }
}

void end_stay(Jail& jail, Instant now) {
  for (NestedJail* at = NestedJail::of(jail); at != nullptr; at = at->nested_parent()) {
    if (at->stays == 1) {
      at->cpu.used = usage(*at, at->cpu, now.cpu);
      at->time.used = usage(*at, at->time, now.time);
    }
    if (--at->stays != 0) return;
  }
}

void watch_running_jail(Vm& vm, Instant now) {
  Nanoseconds wait = kForever;
  for (NestedJail* at = NestedJail::of(*vm.jail); at != nullptr; at = at->nested_parent()) {
    Nanoseconds cpu = remaining(*at, at->cpu, now.cpu);
    wait = std::min(
        {wait, cpu == 0 ? 0 : std::max(cpu, kShortestCpuWait), remaining(*at, at->time, now.time)});
  }
  if (wait == kForever) return;
  Nanoseconds& alarm_at = vm.root_state<Clocks>().alarm_at;
  if (wait == 0) {
    vm.interrupt.raise(Interrupt::kAlarm);
  } else if (!vm.alarm->is_armed() || now.time + wait < alarm_at) {
    alarm_at = now.time + wait;
    vm.alarm->arm({.time = wait});
  }
}

SpentLimit spent_limit(Jail& jail, Instant now) {
  SpentLimit spent{};
  for (NestedJail* at = NestedJail::of(jail); at != nullptr; at = at->nested_parent()) {
    if (remaining(*at, at->cpu, now.cpu) == 0) {
      spent = {at, true, usage(*at, at->cpu, now.cpu), tightest(at->cpu)};
    } else if (remaining(*at, at->time, now.time) == 0) {
      spent = {at, false, usage(*at, at->time, now.time), tightest(at->time)};
    }
  }
  return spent;
}

void check_jail_clocks(Vm& vm) {
  if (vm.root_state<Clocks>().holds != 0) return;
  vm.alarm->disarm();
  vm.interrupt.clear(Interrupt::kAlarm);
  if (!vm.is_nested()) return;
  vm.root_state<Clocks>().sample = {};  // so that a limit is never judged on an estimate
  Instant now = read_clocks(vm);
  watch_running_jail(vm, now);
  if (spent_limit(*vm.jail, now).jail != nullptr) throw LimitReached{};
}

}  // namespace stockade::py
