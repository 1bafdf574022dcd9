// Runs a script in this process, with only the standard streams: for debuggers, profilers and the
// collector's stress test.
//
//   in_process [--stress] MEMORY_MIB CPU_SECONDS SCRIPT [ARGS...]
#include <cstdio>
#include <fstream>
#include <iterator>

#include "interp/embed/interpreter.h"
#include "interp/host/stream_host.h"

int main(int count, char** words) {
  using namespace stockade;
  std::vector<std::string> args(words + 1, words + count);
  py::InterpreterSettings settings;
  settings.collects_at_every_allocation = !args.empty() && args[0] == "--stress";
  if (settings.collects_at_every_allocation) args.erase(args.begin());
  std::ifstream file(args.size() >= 3 ? args[2] : "", std::ios::binary);
  if (!file) {
    std::fputs("usage: in_process [--stress] MEMORY_MIB CPU_SECONDS SCRIPT [ARGS...]\n", stderr);
    return 2;
  }
  std::string text(std::istreambuf_iterator<char>(file), {});
  settings.memory_limit = std::stoul(args[0]) << 20;
  settings.arguments.assign(args.begin() + 2, args.end());

  py::StreamHost host;
  py::Interpreter interpreter(host, settings);
  auto cpu = static_cast<Nanoseconds>(std::stod(args[1]) * 1e9);
  py::Ending ending =
      interpreter.run_to_exit({py::Program::Form::File, text, args[2]}, {.cpu = cpu});
  if (ending.error && !ending.error->is_printed)
    std::fputs(ending.error->traceback.c_str(), stderr);
  return ending.exit_code;
}
