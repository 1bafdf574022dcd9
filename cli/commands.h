// The subcommands, one to a file. Each takes the arguments after its name and gives the exit code.
// An exception means that nothing ran: main prints it, and exits with 125.
#pragma once

#include <string>
#include <vector>

namespace stockade::cli {

using Arguments = std::vector<std::string>;

int run_command(const Arguments& arguments);
int exec_command(const Arguments& arguments);
int limit_command(const Arguments& arguments);
int doctor_command(const Arguments& arguments);

// The folder of this program, and so of those that it starts.
std::string program_folder();

}  // namespace stockade::cli
