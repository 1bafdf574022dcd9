// What the process boundary costs: whole runs of `stockade run` beside unconfined CPython.
//
// Each iteration runs both, so that a change in the machine's load falls on both alike. The time
// shown is stockade's; `ratio` is that over CPython's.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "base/check.h"

namespace {

using Command = std::vector<std::string>;

// A file that lasts as long as this object.
class ScratchFile {
 public:
  ScratchFile() { close(mkstemp(path_.data())); }
  ~ScratchFile() { unlink(path_.c_str()); }
  const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "stockade-bench-XXXXXX";
};

double seconds_to_run(Command command) {
  const ScratchFile output;
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.path().c_str(), O_WRONLY, 0);

  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = 0;
  CHECK(posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  posix_spawn_file_actions_destroy(&actions);
  return taken.count();
}

void compare(benchmark::State& state, const std::string& code, const std::string& mounted = {}) {
  Command ours = {STOCKADE_COMMAND, "run", "-c", code};
  if (!mounted.empty()) ours.insert(ours.begin() + 2, "--mount=" + mounted + ":" + mounted);
  double our_total = 0;
  double their_total = 0;
  for ([[maybe_unused]] auto iteration : state) {
    their_total += seconds_to_run({"/usr/bin/python3", "-I", "-S", "-c", code});
    const double seconds = seconds_to_run(ours);
    state.SetIterationTime(seconds);
    our_total += seconds;
  }
  state.counters["cpython_ms"] = their_total * 1000 / static_cast<double>(state.iterations());
  state.counters["ratio"] = our_total / their_total;
}

void start_and_exit(benchmark::State& state) { compare(state, "pass"); }

void import_common_modules(benchmark::State& state) {
  compare(state, "import json, re, dataclasses, typing, collections, datetime");
}

void print_a_million_lines(benchmark::State& state) {
  compare(state, "for i in range(1_000_000): print('line', i)");
}

void read_100_mb_by_lines(benchmark::State& state) {
  const ScratchFile file;
  {
    std::ofstream out(file.path());
    for (int i = 0; out.tellp() < 100'000'000; ++i) {
      for (int length = 0; length < 100; ++length) out << i << std::string(length, '-') << '\n';
    }
  }
  compare(state, "n = 0\nfor line in open('" + file.path() + "'): n += len(line)", file.path());
}

BENCHMARK(start_and_exit)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(300);
BENCHMARK(import_common_modules)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(100);
BENCHMARK(print_a_million_lines)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(5);
BENCHMARK(read_100_mb_by_lines)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(5);

}  // namespace
