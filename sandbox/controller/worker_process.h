// WorkerProcess: a started worker, and the channel to it. It never outlives this object.
//
// The worker gets an empty environment and three things: the mailbox, the doorbell, and as its
// standard error the lifeline, a pipe. The worker asks the kernel for SIGKILL on any activity at
// the pipe's other end. So it dies when the controller does, whichever thread started it, and the
// controller reads its last words only once it is dead.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "sandbox/controller/forks.h"
#include "sandbox/protocol/channel.h"
#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {

struct WorkerExit {
  int wait_status = 0;
  std::chrono::nanoseconds cpu{};
  std::string last_words;
};

std::string cause_of_death(int wait_status);
// For a worker that died before it ran anything.
std::runtime_error cannot_start(const WorkerExit& exit);

// The worker's own ends of its link.
struct WorkerEnds {
  int lifeline;
  int doorbell;
  int mailbox;
};

// Throws std::system_error if the program cannot be started. `argument` may be null.
pid_t spawn_worker(const std::string& program, const char* argument, const WorkerEnds& ends);

class WorkerProcess {
 public:
  // `start` makes a child of this process that has copies of the ends.
  WorkerProcess(const std::function<pid_t(const WorkerEnds&)>& start, const Message& first_message);
  // Throws std::system_error if the program cannot be started.
  WorkerProcess(const std::string& program, const Message& first_message);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  pid_t id() const { return id_; }
  Channel& channel() { return *channel_; }
  std::chrono::nanoseconds cpu_used() const;
  uint64_t resident_bytes() const;

  // Kills it if it still runs, and waits for it. Call it once.
  WorkerExit reap();

 private:
  pid_t id_ = 0;
  UnsharedDescriptor doorbell_;
  UnsharedDescriptor lifeline_;
  std::optional<Channel> channel_;
};

}  // namespace stockade::sandbox
