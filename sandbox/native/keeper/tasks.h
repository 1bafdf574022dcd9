// Tasks: every thread and process of a confined tree that still holds an id.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "sandbox/native/keeper/tracee.h"

namespace stockade::sandbox {

struct Task {
  pid_t process = 0;
  std::optional<SystemCall> awaited;  // the call whose result we want to see
  bool is_cloning = false;            // its child will soon need a place
  bool is_exiting = false;
  pid_t lender = 0;        // after vfork, the task whose memory it uses
  uint64_t stack_top = 0;  // if it is on the stack that exec made
};

class Tasks {
 public:
  // Adds it if it is new.
  Task& operator[](pid_t id);
  const std::map<pid_t, Task>& living() const { return living_; }
  // Ends what its id stood for. A process's id stays taken until its parent has waited for it.
  void remove(pid_t id);
  // `former` has called exec, and now is all of `process`.
  void note_exec(pid_t former, pid_t process);

  bool contains(pid_t id);
  bool contains_group(pid_t group) const;
  // Those that are about to be made included.
  size_t count();
  std::vector<pid_t> processes() const;
  // A task of each process that has an address space of its own.
  std::vector<pid_t> memory_holders() const;

 private:
  void end_loans_from(pid_t id);
  void forget_the_reaped();

  std::map<pid_t, Task> living_;
  std::set<pid_t> zombies_;
};

}  // namespace stockade::sandbox
