// FreeTree: an unconfined tree, which is only looked at through /proc.
//
// Nothing is traced, so debuggers and set-user-ID programs work in it. It is not proof against a
// program that wants to hide.
#pragma once

#include "sandbox/native/keeper/process_tree.h"

namespace stockade::sandbox {

class FreeTree : public ProcessTree {
 public:
  explicit FreeTree(pid_t first) : first_(first), members_{first} {}

  bool handle_event() override;
  void refresh() override;
  std::vector<pid_t> memory_holders() const override;
  std::chrono::nanoseconds cpu_used() const override;
  void send_signal(int signal) const override;
  void kill_all() override;

 private:
  void find_members();

  pid_t first_;
  std::vector<pid_t> members_;  // parents before their children
  std::chrono::steady_clock::time_point next_search_;
};

}  // namespace stockade::sandbox
