// CallGuard: decides the system calls that the filter cannot, because the answer changes.
//
// filter/make_native_filter.cpp lists them. A call that is let through is judged on its registers
// alone, which no other thread can change.
#pragma once

#include "sandbox/native/keeper/file_budget.h"
#include "sandbox/native/keeper/shared_mappings.h"
#include "sandbox/native/native_program.h"

namespace stockade::sandbox {

class CallGuard {
 public:
  CallGuard(const NativeJob& job, const std::vector<std::string>& writable, Tasks& tasks);

  // What the call returns in place of being made, if anything. It sets the task's `awaited` to be
  // told the result.
  std::optional<Result<>> on_call(pid_t id, const SystemCall& call);
  void on_return(pid_t id, const SystemCall& call, int64_t result);

  void refresh() { files_.refresh(); }
  bool has_refused_memory() const { return has_refused_memory_; }

 private:
  // These give zero to let the call through, or else its errno.
  int check(pid_t id, const SystemCall& call);
  int check_clone(pid_t id, const SystemCall& call, uint64_t flags);
  int check_open(pid_t id, const SystemCall& call, int flags, int mode);
  int check_new_name(pid_t id, const SystemCall& call);
  int check_mapping(pid_t id, const SystemCall& call);
  int check_target(pid_t target);
  int check_kill(pid_t target);

  const NativeJob& job_;
  const std::vector<std::string>& writable_;
  Tasks& tasks_;
  FileBudget files_;
  SharedMappings shared_mappings_;
  bool has_refused_memory_ = false;
};

}  // namespace stockade::sandbox
