// InputScope: memory and time for one input of a fuzzer or a test. Whatever the code under test
// leaves allocated is freed at once when the scope ends.
//
// It needs both stockade::limits and stockade::allocator.
#pragma once

#include <cstddef>
#include <cstdint>

#include "allocator/arena.h"
#include "limits/interrupt.h"
#include "limits/watchdog.h"

namespace stockade {

// Zero is no limit, and no failure.
struct InputLimits {
  size_t memory = 0;
  Nanoseconds cpu = 0;
  Nanoseconds time = 0;
  uint64_t fail_allocation = 0;  // counting from 1
};

class InputScope {
 public:
  explicit InputScope(const InputLimits& limits) : arena_(limits.memory), watchdog_(interrupt_) {
    arena_.fail_allocation(limits.fail_allocation);
    watchdog_.arm({.cpu = limits.cpu, .time = limits.time});
  }

  Arena& arena() { return arena_; }
  // One load: poll it in loops whose length the input controls.
  bool is_out_of_time() const { return interrupt_.pending() != 0; }
  // Once the code under test has cleaned up, anything here is a leak.
  size_t bytes_in_use() const { return arena_.ledger().usage(Resource::Memory); }

 private:
  Arena arena_;
  Interrupt interrupt_;
  Watchdog watchdog_;
};

}  // namespace stockade
