// The stockade command: picks a subcommand.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <exception>
#include <filesystem>
#include <stdexcept>

#include "cli/commands.h"
#include "sandbox/controller/safe_text.h"
#include "sandbox/protocol/message.h"

namespace stockade::cli {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  int (*function)(const Arguments&);
};

constexpr Command kCommands[] = {
    {"run", "Run a Python program, or a prompt, in a jail", run_command},
    {"exec", "Run an untrusted native program, confined and under limits", exec_command},
    {"limit", "Run your own program under the limits that you name", limit_command},
    {"doctor", "Say what this kernel supports, and what follows from it", doctor_command},
};

void print_usage(std::FILE* out) {
  fmt::print(out, "Runs untrusted code under hard limits.\nUsage: stockade COMMAND ...\n\n");
  for (const Command& command : kCommands) {
    fmt::print(out, "  {:8}{}\n", command.name, command.summary);
  }
  fmt::print(out, "\n'stockade COMMAND --help' lists a command's options.\n");
}

// Otherwise a file of ours could take the number of a closed stream, and get the program's output.
void fill_closed_streams() {
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

int dispatch(const Arguments& arguments) {
  if (arguments.empty()) {
    print_usage(stderr);
    return sandbox::kCannotStart;
  }
  const std::string& name = arguments.front();
  for (const Command& command : kCommands) {
    if (name == command.name) return command.function({arguments.begin() + 1, arguments.end()});
  }
  if (name == "--version") {
    fmt::print("stockade {}\n", STOCKADE_VERSION);
  } else if (name == "--help" || name == "-h") {
    print_usage(stdout);
  } else {
    throw std::invalid_argument("unknown command '" + name + "'; see 'stockade --help'");
  }
  return 0;
}

}  // namespace

std::string program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace stockade::cli

int main(int count, char** arguments) {
  using namespace stockade;
  cli::fill_closed_streams();
  try {
    return cli::dispatch({arguments + std::min(count, 1), arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "stockade: %s\n", sandbox::safe_text(error.what()).c_str());
    return sandbox::kCannotStart;
  }
}
