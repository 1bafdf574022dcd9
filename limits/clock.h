// The two clocks that limits are measured on.
#pragma once

#include <cstdint>
#include <ctime>

namespace stockade {

using Nanoseconds = uint64_t;

inline constexpr Nanoseconds kMicrosecond = 1000;
inline constexpr Nanoseconds kMillisecond = 1000 * kMicrosecond;
inline constexpr Nanoseconds kSecond = 1000 * kMillisecond;
inline constexpr Nanoseconds kForever = UINT64_MAX;

inline Nanoseconds read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<Nanoseconds>(now.tv_sec) * kSecond + static_cast<Nanoseconds>(now.tv_nsec);
}

inline Nanoseconds monotonic_time() { return read_clock(CLOCK_MONOTONIC); }
// A system call, some thirty times dearer than monotonic_time.
inline Nanoseconds thread_cpu_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

inline timespec to_timespec(Nanoseconds time) {
  return {.tv_sec = static_cast<time_t>(time / kSecond),
          .tv_nsec = static_cast<long>(time % kSecond)};
}

}  // namespace stockade
