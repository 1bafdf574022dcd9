// Launch: starts the tree's first process, with its environment, resource limits and confinement.
#pragma once

#include <csignal>

#include "sandbox/native/keeper/ledger_file.h"
#include "sandbox/native/keeper/private_folder.h"
#include "sandbox/native/orders.h"

namespace stockade::sandbox {

// The main stack of a confined program. Zero is no limit.
inline uint64_t stack_limit_of(const NativeJob& job) {
  return job.stack_bytes.value_or(job.limits.memory_bytes);
}

// The functions throw std::exception.
class Launch {
 public:
  explicit Launch(const Orders& orders);

  // Where a confined program may write, with no symbolic links in the paths.
  const std::vector<std::string>& writable() const { return writable_; }
  LedgerFile::Figures read_ledger() const;

  // The process does nothing until release(). An unconfined one gets `mask` as its signal mask.
  pid_t fork_process(const sigset_t& mask);
  void release();
  // Once the process has ended: throws if it never became the program.
  void check_started() const;

 private:
  std::string home() const;
  std::string preload_path() const;
  std::vector<std::string> environment() const;
  void confine() const;
  [[noreturn]] void become_program(const sigset_t& mask) const;

  const Orders& orders_;
  std::optional<PrivateFolder> folder_;
  std::optional<LedgerFile> ledger_;
  std::vector<std::string> writable_;
  Descriptor line_;  // to the process: it carries the word to go, and then any complaint
};

}  // namespace stockade::sandbox
