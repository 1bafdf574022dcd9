// The part of `time` that reads clocks and sleeps.
#include <algorithm>
#include <cmath>

#include "interp/host/host.h"
#include "interp/modules/sys/startup.h"
#include "interp/modules/time/broken_time.h"
#include "interp/objects/classes/namespace.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "limits/clock.h"

namespace stockade::py {
namespace {

struct NamedClock {
  const char* name;
  clockid_t id;
};

// No other id is passed on: some name the clocks of other processes.
constexpr NamedClock kClocks[] = {
    {"CLOCK_REALTIME", CLOCK_REALTIME},
    {"CLOCK_MONOTONIC", CLOCK_MONOTONIC},
    {"CLOCK_MONOTONIC_RAW", CLOCK_MONOTONIC_RAW},
    {"CLOCK_BOOTTIME", CLOCK_BOOTTIME},
    {"CLOCK_TAI", CLOCK_TAI},
    {"CLOCK_PROCESS_CPUTIME_ID", CLOCK_PROCESS_CPUTIME_ID},
    {"CLOCK_THREAD_CPUTIME_ID", CLOCK_THREAD_CPUTIME_ID},
};
constexpr NamedClock kClockFunctions[] = {
    {"time", CLOCK_REALTIME},
    {"monotonic", CLOCK_MONOTONIC},
    {"perf_counter", CLOCK_MONOTONIC},
    {"process_time", CLOCK_PROCESS_CPUTIME_ID},
    {"thread_time", CLOCK_THREAD_CPUTIME_ID},
};
constexpr double kResolution = 1e-9;

double in_seconds(Nanoseconds time) { return static_cast<double>(time) / kSecond; }

template <clockid_t kClock>
double seconds_on(Vm&) {
  return in_seconds(read_clock(kClock));
}
template <clockid_t kClock>
Nanoseconds nanoseconds_on(Vm&) {
  return read_clock(kClock);
}

Result<const NamedClock*> find_clock(Vm& vm, int id) {
  const NamedClock* clock = std::ranges::find(kClocks, id, &NamedClock::id);
  if (clock == std::end(kClocks)) return raise_os_error(vm, EINVAL);
  return clock;
}

Result<Nanoseconds> clock_nanoseconds(Vm& vm, int id) {
  return read_clock(TRY(find_clock(vm, id))->id);
}
Result<double> clock_seconds(Vm& vm, int id) { return in_seconds(TRY(clock_nanoseconds(vm, id))); }

Result<double> clock_resolution(Vm& vm, int id) {
  TRY(find_clock(vm, id));
  return kResolution;
}

Result<Value> get_clock_info(Vm& vm, Str& function) {
  for (const NamedClock& clock : kClockFunctions) {
    if (!function.equals(clock.name)) continue;
    auto* info = make<Dict>(vm);
    info->set_name(vm, "implementation"_s,
                   message(vm, "clock_gettime({})", TRY(find_clock(vm, clock.id))->name));
    info->set_name(vm, "monotonic"_s, Value::boolean(clock.id != CLOCK_REALTIME));
    info->set_name(vm, "adjustable"_s, Value::boolean(clock.id == CLOCK_REALTIME));
    info->set_name(vm, "resolution"_s, make_float(vm, kResolution));
    return Namespace::of(vm, info);
  }
  return raise(vm, exc::ValueError, "unknown clock");
}

Status time_sleep(Vm& vm, Value duration) {
  auto whole = static_cast<double>(TRY(to_timestamp(vm, duration)));
  double nanoseconds = std::ceil((is_float(duration) ? float_value(duration) : whole) * kSecond);
  if (whole < 0) return raise(vm, exc::ValueError, "sleep length must be non-negative");
  if (nanoseconds >= 0x1p63)
    return raise(vm, exc::OverflowError, "timestamp too large to convert to C _PyTime_t");
  flush_open_files(vm);
  Nanoseconds deadline = monotonic_time() + static_cast<Nanoseconds>(nanoseconds);
  for (Nanoseconds now = 0; (now = monotonic_time()) < deadline;) {
    int64_t outcome = vm.host->sleep(static_cast<int64_t>(deadline - now));
    vm.poll();
    if (outcome == 0) break;
    if (outcome != -EINTR) return raise_os_error(vm, static_cast<int>(-outcome));
  }
  return {};
}

constexpr Member kFunctions[] = {
    function<seconds_on<CLOCK_REALTIME>>("time"),
    function<nanoseconds_on<CLOCK_REALTIME>>("time_ns"),
    function<seconds_on<CLOCK_MONOTONIC>>("monotonic"),
    function<nanoseconds_on<CLOCK_MONOTONIC>>("monotonic_ns"),
    function<seconds_on<CLOCK_MONOTONIC>>("perf_counter"),
    function<nanoseconds_on<CLOCK_MONOTONIC>>("perf_counter_ns"),
    function<seconds_on<CLOCK_PROCESS_CPUTIME_ID>>("process_time"),
    function<nanoseconds_on<CLOCK_PROCESS_CPUTIME_ID>>("process_time_ns"),
    function<seconds_on<CLOCK_THREAD_CPUTIME_ID>>("thread_time"),
    function<nanoseconds_on<CLOCK_THREAD_CPUTIME_ID>>("thread_time_ns"),
    function<clock_seconds>("clock_gettime"),
    function<clock_nanoseconds>("clock_gettime_ns"),
    function<clock_resolution>("clock_getres"),
    function<get_clock_info>("get_clock_info"),
    function<time_sleep>("sleep"),
};

const NativeModule kModule("time", kFunctions, [](Vm& vm, Module& module) {
  for (const NamedClock& clock : kClocks) module.add(vm, clock.name, Value::small(clock.id));
  return Status();
});

}  // namespace
}  // namespace stockade::py
