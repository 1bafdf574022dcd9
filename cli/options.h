// The options that subcommands share, and how a command line splits into options and a program.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <optional>
#include <string>

#include "cli/commands.h"
#include "sandbox/protocol/job.h"

namespace stockade::cli {

struct CommonOptions {
  sandbox::Limits limits;
  uint64_t file_bytes = 64 << 20;
  std::vector<std::string> environment;
  std::string report;
  bool stats = false;
};

// Adds --memory, --cpu, --time, --output, --files, --env, --report and --stats.
void add_common_options(CLI::App& app, CommonOptions& options);
// The same, for a command that has no limit and changes no variable unless it is asked to.
void add_common_options_without_defaults(CLI::App& app, CommonOptions& options);
// An option that takes one value each time that it is given.
CLI::Option* add_repeated(CLI::App& app, const std::string& names, std::vector<std::string>& values,
                          const std::string& help);

// Parses the options at the start of `arguments`, and gives the rest: all from the first argument
// that `begins_program` accepts or that is no option, or all after "--". Gives nothing if it has
// printed the help. Throws std::exception for a bad option.
std::optional<Arguments> parse_options(CLI::App& app, const Arguments& arguments,
                                       const std::function<bool(std::string_view)>& begins_program);

// Calls `command`. If that throws, --report gets a report with a null status first.
int reporting_failure(const CLI::App& app, const std::function<int()>& command);

}  // namespace stockade::cli
