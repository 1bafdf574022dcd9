// stockade exec: an untrusted native program, confined and under limits.
#include <charconv>

#include "cli/native.h"
#include "cli/units.h"

namespace stockade::cli {
namespace {

uint64_t parse_processes(const std::string& text) {
  uint64_t count = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count) != std::from_chars_result{end, {}}) {
    throw std::invalid_argument("--processes: '" + text + "' is not a whole number");
  }
  return count;
}

void add_exec_options(CLI::App& app, NativeOptions& options) {
  sandbox::NativeJob& job = options.job;
  // First, so that it is known by the time another option is found to be bad.
  app.add_option("--meta", options.meta, "Write how the run ended, as isolate's meta file")
      ->type_name("FILE")
      ->take_last();
  add_common_options(app, options);
  app.get_option("--env")->description("Set a variable, beside PATH, HOME and TMPDIR");
  add_repeated(app, "--allow-read", job.readable, "Let it read and run what is in a folder or file")
      ->type_name("PATH");
  add_repeated(app, "--allow-write", job.writable, "Let it change that too")->type_name("PATH");
  app.add_option("--cwd", job.working_folder, "Start it there, not in its private folder")
      ->type_name("DIR");
  const auto set_processes = [&job](const CLI::results_t& values) {
    job.processes = parse_processes(values.back());
    return true;
  };
  app.add_option("--processes", set_processes, "Processes and threads at once (64)")
      ->type_name("N");
  const auto set_stack = [&job](const CLI::results_t& values) {
    job.stack_bytes = parse_size("--stack", values.back());
    return true;
  };
  app.add_option("--stack", set_stack, "The main stack (the memory limit)")->type_name("SIZE");
}

}  // namespace

int exec_command(const Arguments& arguments) {
  CLI::App app("Runs an untrusted native program, confined and under limits.", "stockade exec");
  NativeOptions options;
  add_exec_options(app, options);
  return run_native(app, arguments, options);
}

}  // namespace stockade::cli
