// TracedTree: a confined tree, every task of which is traced from its first instruction.
//
// Tracing stands in for namespaces and cgroups. The kernel announces each birth and death, so the
// count of tasks and their CPU time are exact, and it kills them all if the keeper dies.
#pragma once

#include "sandbox/native/keeper/call_guard.h"
#include "sandbox/native/keeper/process_tree.h"

namespace stockade::sandbox {

class TracedTree : public ProcessTree {
 public:
  // `first` is a child that has not begun. Throws std::system_error if it cannot be traced.
  TracedTree(pid_t first, const NativeJob& job, const std::vector<std::string>& writable);
  ~TracedTree() override { kill_and_wait(); }

  bool handle_event() override { return handle_event(false); }
  void refresh() override { guard_.refresh(); }
  std::vector<pid_t> memory_holders() const override { return tasks_.memory_holders(); }
  std::chrono::nanoseconds cpu_used() const override;
  void send_signal(int signal) const override;
  void kill_all() override { kill_and_wait(); }

 private:
  bool handle_event(bool may_wait);
  void kill_and_wait();
  void on_death(pid_t id);
  void on_stop(pid_t id, int event, int signal);
  void on_call(pid_t id);
  void on_birth(pid_t parent, int event);
  void on_exec(pid_t id);
  // The signal to deliver.
  int on_signal(pid_t id, int signal);
  bool is_stack_overflow(pid_t id);

  pid_t first_;
  const NativeJob& job_;
  Tasks tasks_;
  CallGuard guard_;
  std::chrono::nanoseconds cpu_of_the_dead_{};
  bool has_loaded_ = false;
  bool is_killing_ = false;
};

}  // namespace stockade::sandbox
