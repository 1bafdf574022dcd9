// StackSampler: samples one thread's native stack at a steady rate, for a profile.
//
// A timer's signal (SIGRTMIN + 5) stores the stack and raises Interrupt::kSample. At its next poll
// the guest clears the bit, calls take(), and joins each sample to its own frames. Ticks that find
// the thread blocked are skipped, so a profile shows CPU time.
//
// Make it on the thread to be sampled, before any system-call filter: libunwind's first call opens
// a pipe. Later it needs what a Watchdog needs, and libunwind's rt_sigprocmask, mmap, mincore or
// msync, and read and write on that pipe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ctime>

#include "base/span.h"
#include "limits/clock.h"
#include "limits/interrupt.h"

namespace stockade {

struct NativeStack {
  static constexpr size_t kMaxDepth = 64;

  Span<const uintptr_t> frames() const { return {addresses, depth}; }

  uintptr_t addresses[kMaxDepth];  // innermost first; each lies within its function
  uint32_t depth = 0;
  uint32_t ticks = 0;  // more than one if the guest fell behind
};

class StackSampler {
 public:
  // Starts sampling. One to a thread. Throws std::system_error if the kernel refuses a timer.
  explicit StackSampler(Interrupt& interrupt, Nanoseconds period = kMillisecond);
  StackSampler(const StackSampler&) = delete;
  StackSampler& operator=(const StackSampler&) = delete;
  ~StackSampler();

  // Moves the oldest sample into `stack`; false if there is none.
  bool take(NativeStack& stack);

  // Writes the demangled name of the function at `address` into `buffer` and returns its length, or
  // zero if it has none. It opens the program's file, so a confined process cannot call it.
  static size_t function_name(uintptr_t address, Span<char> buffer);

 private:
  static constexpr uint32_t kCapacity = 16;

  static void on_tick(int signal);
  void sample();

  Interrupt& interrupt_;
  Nanoseconds period_;
  Nanoseconds cpu_sampled_;  // the CPU time that the samples so far stand for
  timer_t timer_{};
  uint32_t stored_ = 0;  // written only by the signal handler
  uint32_t taken_ = 0;
  NativeStack samples_[kCapacity];
};

}  // namespace stockade
