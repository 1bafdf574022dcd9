// The subcommands, one to a file. Each takes the arguments after its name and gives the exit code.
// An exception means that nothing ran: main prints it, and exits with 125.
#pragma once

#include <string>
#include <vector>

namespace stockade::cli {

using Arguments = std::vector<std::string>;

int run_command(const Arguments& arguments);

}  // namespace stockade::cli
