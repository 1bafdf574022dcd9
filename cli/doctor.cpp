// stockade doctor: what this kernel supports. Each command is judged by trying it.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "cli/options.h"
#include "sandbox/native/native_program.h"
#include "sandbox/native/prerequisites.h"
#include "sandbox/python/worker_names.h"

namespace stockade::cli {
namespace {

using namespace sandbox;

constexpr int kGuardInstall = 102;  // MADV_GUARD_INSTALL, from Linux 6.13

void print_row(std::string_view subject, std::string_view finding) {
  fmt::print("{:16}{}\n", subject, safe_text(finding));
}

std::string describe_landlock() {
  try {
    const int version = landlock_version();
    std::string text = fmt::format("version {}: it confines files", version);
    if (version >= 4)
      text += version >= 6 ? ", and backs seccomp up on TCP and signals"
                           : ", and backs seccomp up on TCP";
    if (version == 1) text += "; a file cannot be renamed or linked into another folder";
    return text;
  } catch (const std::exception&) {
    return "not available: only exec needs it";
  }
}

std::string describe_guards() {
  const size_t size = getpagesize();
  void* page = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const bool has_markers = madvise(page, size, kGuardInstall) == 0;
  munmap(page, size);
  return has_markers ? "in the page tables: there may be any number"
                     : "by mprotect: they are rationed, to spare vm.max_map_count";
}

void discard(std::string_view) {}

Outcome try_python() {
  Controller controller({.worker = program_folder() + "/" + std::string(kPythonWorkerName),
                         .output = discard,
                         .error = discard});
  return controller.run({.program = "pass", .arguments = {"-c"}});
}

Outcome try_native(bool is_confined) {
  NativeProgram program({.program_folder = program_folder(), .output = discard, .error = discard});
  return program.run({.arguments = {"/bin/sh", "-c", "(exit)"}, .is_confined = is_confined});
}

bool check(std::string_view command, std::string_view means,
           const std::function<Outcome()>& trial) {
  try {
    const Outcome outcome = trial();
    if (outcome.status != Status::kOk) {
      throw std::runtime_error(outcome.error ? outcome.error->message : "a trial program failed");
    }
    print_row(command, fmt::format("works, with {}", means));
    return true;
  } catch (const std::exception& error) {
    print_row(command, fmt::format("does not work: {}", error.what()));
    return false;
  }
}

}  // namespace

int doctor_command(const Arguments& arguments) {
  CLI::App app("Says what this kernel supports, and what follows from it.", "stockade doctor");
  const std::optional<Arguments> rest = parse_options(app, arguments, [](auto) { return false; });
  if (!rest) return 0;
  if (!rest->empty()) throw std::invalid_argument("'stockade doctor' takes no arguments");

  utsname kernel{};
  uname(&kernel);
  print_row("kernel", fmt::format("{} {} on {}", kernel.sysname, kernel.release, kernel.machine));
  print_row("Landlock", describe_landlock());
  print_row("guard pages", describe_guards());
  const bool runs = check("stockade run", "seccomp", try_python);
  const bool limits =
      check("stockade limit", "the drop-in malloc", [] { return try_native(false); });
  const bool execs =
      check("stockade exec", "Landlock, seccomp and ptrace", [] { return try_native(true); });
  return runs && limits && execs ? 0 : 1;
}

}  // namespace stockade::cli
