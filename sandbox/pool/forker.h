// Forker: gets workers from a template, a process that has done all that they share and then only
// forks. It starts a new template when one dies or has made its share. Safe from any thread.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "sandbox/controller/worker_process.h"

namespace stockade::sandbox {

class Forker {
 public:
  Forker(std::string program, bool preloads, size_t share)
      : program_(std::move(program)), preloads_(preloads), share_(share) {}

  // Throws std::exception if no template can start, or it cannot fork.
  pid_t fork_worker(const WorkerEnds& ends);
  // Ends the templates, and starts no more.
  void close();

 private:
  std::unique_ptr<WorkerProcess> start_template() const;

  const std::string program_;
  const bool preloads_;
  const size_t share_;  // 0 for no end
  std::mutex mutex_;
  std::unique_ptr<WorkerProcess> template_;
  std::unique_ptr<WorkerProcess> successor_;  // started early, so that nobody waits for its imports
  size_t made_ = 0;
  bool is_closed_ = false;
};

}  // namespace stockade::sandbox
