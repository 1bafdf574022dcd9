// ProcessTree: a program's first process and all its descendants, wherever they move.
//
// The keeper is their subreaper, so orphans stay below it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace stockade::sandbox {

class ProcessTree {
 public:
  // What the tree has seen that bears on how it ended.
  struct Findings {
    std::optional<int> wait_status;   // of the first process
    bool was_refused_memory = false;  // by the kernel or the keeper, not by the drop-in malloc
    bool overflowed_stack = false;
    uint64_t peak_resident_bytes = 0;  // of any one process that has ended
  };

  ProcessTree() = default;
  ProcessTree(const ProcessTree&) = delete;
  ProcessTree& operator=(const ProcessTree&) = delete;
  virtual ~ProcessTree() = default;

  // Deals with one thing that has happened to a process. False if there was none.
  virtual bool handle_event() = 0;
  // Called before each round of measurements.
  virtual void refresh() = 0;
  // A living task for each address space.
  virtual std::vector<pid_t> memory_holders() const = 0;
  // Of the living and the dead.
  virtual std::chrono::nanoseconds cpu_used() const = 0;
  virtual void send_signal(int signal) const = 0;
  // Returns when they have all gone.
  virtual void kill_all() = 0;

  const Findings& findings() const { return findings_; }

  // Called, by a tree that can tell, just before a task gives up its memory.
  std::function<void()> before_exit;

 protected:
  // Collects what waitid has announced about `task`, and gives its wait status.
  int collect(pid_t task);

  Findings findings_;
};

}  // namespace stockade::sandbox
