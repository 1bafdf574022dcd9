// NativeProgram: runs any executable, and all that it starts, under one set of limits.
//
// The work is done by a keeper process (keeper/main.cpp), so the host's signal handlers, children
// and threads are left alone, and any number of programs can run at once on different threads. The
// host should ignore or handle SIGPIPE if it gives a pipe as an output.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/controller/controller.h"

namespace stockade::sandbox {

// Zero is no limit. The defaults are those of `stockade exec`.
struct NativeJob {
  std::vector<std::string> arguments;    // the program first: a path, or a name to find in PATH
  std::vector<std::string> environment;  // NAME=VALUE, over what the program gets anyway
  Limits limits;
  uint64_t file_bytes = 64 << 20;

  // False leaves all but the limits as they are, as `stockade limit` does, and ignores the rest.
  bool is_confined = true;
  std::vector<std::string> readable;
  std::vector<std::string> writable;
  std::string working_folder;           // empty for the private folder
  uint64_t processes = 64;              // with threads
  std::optional<uint64_t> stack_bytes;  // the memory limit, unless set
};

struct NativeSettings {
  // Holds stockade-keeper. libstockade-malloc.so is there too, or in ../lib.
  std::string program_folder;
  InputSource input = std::string();
  OutputTarget output = STDOUT_FILENO;
  OutputTarget error = STDERR_FILENO;
  // Optional. Called by run() when a signal handler has run. If it throws, the program is ended.
  std::function<void()> on_signal;
};

// `signal` is what the program died of, and `killed` says that a limit sent it.
struct NativeOutcome : Outcome {
  std::optional<int> own_exit_code;  // unless it died of a signal
  uint64_t peak_resident_bytes = 0;  // of the largest process, mapped files included
};

class NativeProgram {
 public:
  explicit NativeProgram(NativeSettings settings) : settings_(std::move(settings)) {}

  // Throws std::exception, saying why, if the program cannot be started or confined.
  NativeOutcome run(const NativeJob& job);

  // Passes a signal to the running program. Safe from a signal handler or another thread.
  void send_signal(int signal);

 private:
  NativeSettings settings_;
  std::atomic<int> channel_ = -1;
  std::atomic<int> senders_ = 0;  // the channel stays open while there are any
};

}  // namespace stockade::sandbox
