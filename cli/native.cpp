// Runs a native program in the foreground, and passes on the signals that are meant for it.
#include "cli/native.h"

#include <csignal>

#include "cli/report.h"
#include "cli/result_file.h"

namespace stockade::cli {
namespace {

using namespace sandbox;

NativeProgram* running = nullptr;

// What a shell has told us to ignore stays ignored. A handler, unlike SIG_IGN, ends at exec.
void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO;
  sigaction(signal, &action, nullptr);
}

void pass_on(int signal, siginfo_t*, void*) {
  if (running != nullptr) running->send_signal(signal);
}

// An unconfined program gets a terminal's signals for itself.
void pass_on_unless_from_terminal(int signal, siginfo_t* about, void* context) {
  if (about->si_code != SI_KERNEL) pass_on(signal, about, context);
}

NativeOutcome run_in_foreground(const NativeJob& job) {
  static NativeProgram program({.program_folder = program_folder(), .input = STDIN_FILENO});
  running = &program;
  handle(SIGPIPE, [](int, siginfo_t*, void*) {});
  if (job.is_confined) {
    handle(SIGINT, pass_on);
  } else {
    for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}) {
      handle(signal, pass_on_unless_from_terminal);
    }
  }
  return program.run(job);
}

// False if it has only printed the help.
bool read_job(CLI::App& app, const Arguments& arguments, NativeOptions& options) {
  app.footer(
      "The program comes after the options: [--] PROGRAM [ARGS...]\n\n"
      "A SIZE is bytes, or has k, m or g. SECONDS may be a fraction, or have ms. 0 is no limit.");
  std::optional<Arguments> program = parse_options(app, arguments, [](auto) { return false; });
  if (!program) return false;
  if (program->empty()) {
    throw std::invalid_argument("no program was given; see '" + app.get_name() + " --help'");
  }
  options.job.arguments = *std::move(program);
  options.job.environment = options.environment;
  options.job.limits = options.limits;
  options.job.file_bytes = options.file_bytes;
  return true;
}

}  // namespace

int run_native(CLI::App& app, const Arguments& arguments, NativeOptions& options) {
  std::optional<ResultFile> report;
  std::optional<ResultFile> meta;
  std::optional<NativeOutcome> outcome;
  reporting_failure(app, [&] {
    try {
      if (!read_job(app, arguments, options)) return 0;
      if (!options.report.empty()) report.emplace("--report", options.report);
      if (!options.meta.empty()) meta.emplace("--meta", options.meta);
      outcome = run_in_foreground(options.job);
      return 0;
    } catch (const std::exception& error) {
      const std::string text = meta_report_of_failure(error.what());
      if (!options.meta.empty()) write_file("--meta", options.meta, text);
      throw;
    }
  });
  if (!outcome) return 0;
  if (report) report->write(json_report(*outcome));
  if (meta) meta->write(meta_report(*outcome));
  if (outcome->error) tell_user("stockade: " + outcome->error->message + "\n");
  if (options.stats) tell_user(stats_line(*outcome, options.limits));
  return outcome->exit_code;
}

}  // namespace stockade::cli
