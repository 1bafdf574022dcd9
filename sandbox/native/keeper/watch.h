// Watch: holds a running tree to its limits, and says how it ended.
//
// The drop-in malloc refuses memory before it is used. What passes it by (static programs, static
// arrays, stacks) is found by measuring, more often the nearer the tree is to a limit.
#pragma once

#include "sandbox/native/keeper/launch.h"
#include "sandbox/native/keeper/process_tree.h"

namespace stockade::sandbox {

class Watch {
 public:
  // Every signal must be blocked.
  Watch(const Orders& orders, const Launch& launch, ProcessTree& tree, int channel);

  Verdict run();

 private:
  using Clock = std::chrono::steady_clock;
  using Duration = std::chrono::nanoseconds;

  void wait(bool has_more_events);
  void take_signal();
  void take_command();
  void measure();
  // Each of these gives the time for which its limit is safe.
  Duration check_memory();
  Duration check_cpu();
  Duration check_time(bool was_idle);
  uint64_t memory_allowance(size_t processes) const;
  void stop(Status status, std::string message);
  void explain_ending();
  bool has_ended() const { return verdict_.killed || tree_.findings().wait_status; }

  const Orders& orders_;
  const Limits& limits_;
  const Launch& launch_;
  ProcessTree& tree_;
  int channel_;
  Descriptor signals_;
  int64_t cores_;
  Clock::time_point start_;  // moved on by each wait for a person
  Clock::time_point last_measured_;
  Clock::time_point next_measurement_;
  Duration cost_of_measuring_{};
  bool was_over_memory_ = false;
  Verdict verdict_;
};

}  // namespace stockade::sandbox
