// Controller: runs one job in a confined worker, and answers all that the worker asks.
//
// It treats the worker as hostile. Whatever the worker sends or fails to send, run() returns within
// the limits and their margins, and the controller's memory stays within the file quota and a
// constant. The host should ignore SIGPIPE if it gives a pipe as an output.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "sandbox/controller/policy.h"
#include "sandbox/controller/streams.h"
#include "sandbox/protocol/job.h"
#include "sandbox/vfs/tree.h"

namespace stockade::sandbox {

// Shows a prompt and edits one line, taking bytes from `read`. The line ends in a newline, or is
// empty at the end of input.
using KeyReader = std::function<Result<size_t>(Span<char>)>;
using LineEditor = std::function<Result<std::string>(std::string_view, const KeyReader& read)>;

// Every function here is optional, and is called on the thread that calls run().
struct Settings {
  std::string worker;  // the path of the worker's program
  InputSource input = std::string();
  OutputTarget output = STDOUT_FILENO;
  OutputTarget error = STDERR_FILENO;
  Margins margins;
  Policy policy;
  LineEditor line_editor;  // for Entry::kPrompt, when the input is a terminal
  TextSink on_input;
  std::function<void(const Request&, int64_t result)> on_request;
  std::function<void(const Sample&)> on_sample;
};

struct Outcome {
  Status status = Status::kOk;
  int exit_code = 0;
  std::optional<int> signal;  // that ended the worker
  bool killed = false;        // by the backstop
  bool error_is_from_worker = false;
  std::optional<ErrorReport> error;
  std::chrono::nanoseconds cpu{};  // the worker's, and the controller's on its behalf
  std::chrono::nanoseconds wall{};
  uint64_t peak_memory_bytes = 0;
};

std::string_view name_of(Status status);
// For a limit or a crash: with that status's exit code and type of error.
Outcome outcome_of(Status status, std::string message, std::string details = {});
std::string output_limit_message(const Limits& limits);

class Controller {
 public:
  explicit Controller(Settings settings) : settings_(std::move(settings)) {}

  // What the program sees as files. It starts as an empty root, and lasts from run to run.
  Tree& tree() { return tree_; }

  // Throws std::exception if the worker cannot start or cannot be confined.
  Outcome run(const Job& job);

  // Passes Ctrl-C to the running program. Safe from a signal handler or another thread.
  void interrupt() const;

 private:
  Settings settings_;
  Tree tree_;
  std::atomic<pid_t> running_ = 0;
};

}  // namespace stockade::sandbox
