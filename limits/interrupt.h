// Interrupt: the word that running code polls to learn that it should stop.
//
// Any thread or signal handler may raise a bit. Only the thread that does the work clears one.
#pragma once

#include <cstdint>

namespace stockade {

class Interrupt {
 public:
  enum Reason : uint32_t {
    kCpu = 1U << 0,
    kTime = 1U << 1,
    kOutput = 1U << 2,
    kKeyboard = 1U << 3,
    kSample = 1U << 4,        // the profiler wants the guest's own frames
    kHousekeeping = 1U << 5,  // the guest's own use, such as finalizers that wait to run
    kAlarm = 1U << 6,    // the guest's own use: a deadline that it keeps itself may have passed
    kTracing = 1U << 7,  // the guest's own use: it stays raised while a debugger is watching
  };
  static constexpr uint32_t kLimits = kCpu | kTime | kOutput;
  // What a call that is waiting must return for.
  static constexpr uint32_t kEndsWaiting = kLimits | kKeyboard | kAlarm;

  // The builtins, and not <atomic>, because nearly every file includes this one.
  uint32_t pending() const { return __atomic_load_n(&reasons_, __ATOMIC_RELAXED); }
  void raise(uint32_t reasons) { __atomic_fetch_or(&reasons_, reasons, __ATOMIC_RELEASE); }
  void clear(uint32_t reasons) { __atomic_fetch_and(&reasons_, ~reasons, __ATOMIC_ACQ_REL); }

 private:
  uint32_t reasons_ = 0;
};

}  // namespace stockade
