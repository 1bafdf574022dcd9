// Interpreter: one root jail, with its own arena and watchdog, in the caller's process.
//
// One thread uses it at a time. Different ones run in parallel.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/ledger.h"
#include "interp/embed/port.h"
#include "interp/host/host.h"
#include "limits/watchdog.h"

namespace stockade::py {

struct InterpreterSettings {
  size_t memory_limit = 0;                    // bytes; 0 for none
  std::vector<std::string> arguments;         // sys.argv
  std::vector<std::string> path;              // sys.path
  std::vector<std::string> environment;       // NAME=VALUE
  bool collects_at_every_allocation = false;  // for testing
};

struct Program {
  enum class Form : uint8_t {
    File,       // `text` is the bytes of a file; `name` becomes __file__
    Command,    // `text` is source that has no file, as with -c
    Module,     // `name` is a module to run, as with -m
    Statement,  // `text` is one input at a prompt: its values are displayed
  };
  Form form = Form::Command;
  std::string_view text;
  std::string_view name = "<string>";
};

// How a run ended. Its texts are the program's own, and are cut to a bounded length.
struct Ending {
  enum class Status : uint8_t { Ok, Error, Memory, Cpu, Time, Output };
  struct Error {
    std::string type;
    std::string message;
    std::string traceback;  // all that CPython would print
    bool is_printed;        // the jail has shown it, through sys.excepthook
    std::string base;       // the nearest builtin class
  };

  Status status = Status::Ok;
  int exit_code = 0;           // the program's own; 1 after any error
  bool asked_to_exit = false;  // by SystemExit
  std::optional<Error> error;
  Nanoseconds cpu = 0;
  Nanoseconds time = 0;
  size_t peak_memory = 0;  // over the jail's life
};

// How a call from the host ended.
struct Returned {
  // Status::Output also stands for any other refusal by the port.
  Ending ending;
  Tail value;  // until the next call
  std::string text;

  std::optional<CallError> error() &&;
};

// One running Python frame. The views last until the callback returns.
struct SampledFrame {
  std::string_view function;
  std::string_view filename;
  uint32_t line;
};

class Interpreter {
 public:
  // Does this thread's and this process's set-up now. Call it before a system-call filter goes in.
  static void prepare_thread();

  Interpreter(Host& host, const InterpreterSettings& settings);
  ~Interpreter();

  // Runs in `__main__`, whose names last between runs. Output is flushed however it ends.
  Ending run(const Program& program, TimeLimits limits);
  // The same, followed within the same limits by atexit callbacks and finalizers.
  Ending run_to_exit(const Program& program, TimeLimits limits);
  // Whether a prompt should read more lines before it runs `text`.
  bool needs_more_input(std::string_view text, TimeLimits limits);

  // A port may call this again while it answers. That call runs under the outer one's limits.
  // Interrupt::kOutput is left for the caller to clear beforehand.
  Returned call(const stockade::Entry& entry, Port& port);

  // For a process that forks workers. Each throws std::runtime_error if it fails.
  // Imports the common modules. What is in use afterwards is left out of limits and peaks.
  void preload();
  // In the child: takes fresh random state.
  void refresh();
  // Settings for one that was made with none.
  void configure(Host& host, const InterpreterSettings& settings);

  Interrupt& interrupt();
  Ledger& ledger();
  Watchdog& watchdog();
  // Called, innermost frame first, when the jail answers Interrupt::kSample.
  void on_sample(std::function<void(Span<const SampledFrame>)> callback);

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace stockade::py
