// stockade run: a Python program, or a prompt, in a confined worker.
#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

#include "cli/line_editor.h"
#include "cli/mounts.h"
#include "cli/options.h"
#include "cli/report.h"
#include "sandbox/profile/profile.h"
#include "sandbox/profile/symbols.h"
#include "sandbox/python/worker_names.h"

namespace stockade::cli {
namespace {

using namespace sandbox;

constexpr char kFooter[] = R"(The program, after the options:
  SCRIPT [ARGS...]       A file in the virtual tree, or else a host file
  -c CODE [ARGS...]      Source text
  -m MODULE [ARGS...]    A module of the library, or one on --path
  - [ARGS...]            Source text on standard input
  nothing                A prompt, where the limits apply to each statement

A SIZE is bytes, or has k, m or g. SECONDS may be a fraction, or have ms. 0 is no limit.)";

struct RunOptions : CommonOptions, MountOptions {
  std::vector<std::string> search_path;
  std::string profile;
  std::string log;
  bool verbose = false;
};

void add_run_options(CLI::App& app, RunOptions& options) {
  add_common_options(app, options);
  add_repeated(app, "--mount", options.mounts, "Show a host folder or file (read-only by default)")
      ->type_name("HOST:GUEST[:ro|rw|overlay]");
  app.add_option("-t,--tmp", options.tmp, "Show DIR, read-only, at /tmp")->type_name("DIR");
  add_repeated(app, "--path", options.search_path, "Add a folder of the virtual tree to sys.path")
      ->type_name("GUEST");
  app.add_option("--profile", options.profile, "Write a flame graph (.svg) or folded stacks")
      ->type_name("FILE");
  app.add_flag("-v,--verbose", options.verbose, "Show each request to the controller");
  app.add_option("--log", options.log, "Append the program's input to FILE")->type_name("FILE");
  app.footer(kFooter);
}

bool begins_program(std::string_view argument) {
  return argument == "-" || argument.starts_with("-c") || argument.starts_with("-m");
}

// Sets the job's entry, program and arguments from what follows the options, as python3 would.
void choose_program(Job& job, Arguments program, Tree& tree) {
  if (program.empty()) {
    job.entry = Entry::kPrompt;
    program = {""};
  } else if (program[0] == "-") {
    job.entry = Entry::kInput;
  } else if (begins_program(program[0])) {
    job.entry = program[0].starts_with("-c") ? Entry::kCode : Entry::kModule;
    if (program[0].size() > 2) {
      job.program = program[0].substr(2);
      program[0].resize(2);
    } else if (program.size() > 1) {
      job.program = std::move(program[1]);
      program.erase(program.begin() + 1);
    } else {
      throw std::invalid_argument(program[0] + " needs a value");
    }
  } else {
    job.entry = Entry::kScript;
    job.program = place_script(tree, program[0]);
  }
  job.arguments = std::move(program);
}

Job make_job(const RunOptions& options, Arguments program, Tree& tree) {
  for (const std::string& folder : options.search_path) {
    if (!tree.stat(folder)) {
      throw std::invalid_argument("--path: '" + folder +
                                  "' is not in the virtual tree; put it there with --mount");
    }
  }
  Job job{.environment = options.environment,
          .search_path = options.search_path,
          .limits = options.limits,
          .profile = !options.profile.empty()};
  choose_program(job, std::move(program), tree);
  return job;
}

TextSink log_appender(const std::string& path) {
  const std::string what = "--log: cannot write '" + path + "'";
  auto file = std::make_shared<Descriptor>(
      or_throw(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666), what));
  return [file, what](std::string_view input) {
    while (!input.empty()) {
      input.remove_prefix(or_throw(write(file->get(), input.data(), input.size()), what));
    }
  };
}

Settings make_settings(const RunOptions& options, bool has_prompt) {
  Settings settings{.worker = join(program_folder(), kPythonWorkerName), .input = STDIN_FILENO};
  if (has_prompt && isatty(STDIN_FILENO) == 1) settings.line_editor = make_line_editor();
  if (!options.log.empty()) settings.on_input = log_appender(options.log);
  if (options.verbose) {
    settings.on_request = [](const Request& request, int64_t result) {
      tell_user("[stockade] " + describe(request, result) + "\n");
    };
  }
  return settings;
}

Outcome run_with_keyboard(Controller& controller, const Job& job) {
  static const Controller* running = nullptr;
  running = &controller;
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // an inherited SIG_IGN would lose the worker's exit status
  // A shell starts a background job with Ctrl-C ignored, and it should stay so.
  const auto before = std::signal(SIGINT, [](int) { running->interrupt(); });
  if (before == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  Outcome outcome = controller.run(job);
  std::signal(SIGINT, before);
  return outcome;
}

void show_error(const Outcome& outcome) {
  if (!outcome.error || outcome.error->is_shown) return;
  tell_user(outcome.error->traceback);
  if (!outcome.error_is_from_worker) tell_user("stockade: " + outcome.error->message + "\n");
}

int run_program(const RunOptions& options, const Arguments& program) {
  Settings settings = make_settings(options, program.empty());
  std::optional<Profile> profile;
  if (!options.profile.empty()) {
    write_file("--profile", options.profile, "");
    const auto name_of = [symbols = Symbols(settings.worker)](uint64_t offset) {
      return symbols.function_at(offset);
    };
    profile.emplace(name_of, kPythonInterpreterEntry);
    settings.on_sample = [&](const Sample& sample) { profile->add(sample); };
  }
  if (!options.report.empty()) write_file("--report", options.report, "");

  Controller controller(std::move(settings));
  build_tree(controller.tree(), options, options.file_bytes);
  const Job job = make_job(options, program, controller.tree());
  const Outcome outcome = run_with_keyboard(controller, job);

  if (!options.report.empty()) write_file("--report", options.report, json_report(outcome));
  show_error(outcome);
  if (options.stats) tell_user(stats_line(outcome, options.limits));
  if (profile) {
    write_file("--profile", options.profile,
               options.profile.ends_with(".svg")
                   ? flame_graph(profile->stacks(), "stockade run " + job.arguments.front())
                   : folded_stacks(profile->stacks()));
  }
  return outcome.exit_code;
}

}  // namespace

int run_command(const Arguments& arguments) {
  CLI::App app("Runs a Python program in a jail.", "stockade run");
  RunOptions options;
  add_run_options(app, options);
  return reporting_failure(app, [&] {
    const std::optional<Arguments> program = parse_options(app, arguments, begins_program);
    return program ? run_program(options, *program) : 0;
  });
}

}  // namespace stockade::cli
