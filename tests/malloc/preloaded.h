// Runs shell commands with and without the drop-in.
#pragma once

#include <sys/wait.h>

#include <cstdio>
#include <ostream>
#include <string>

namespace stockade {

struct Outcome {
  bool operator==(const Outcome&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
    return out << "exit " << outcome.exit_code << ": " << outcome.output;
  }

  int exit_code = 0;
  std::string output;  // with standard error
};

inline Outcome run_plain(const std::string& script) {
  Outcome outcome;
  FILE* pipe = popen(("ulimit -c 0; exec 2>&1\n" + script + "\nexit $?").c_str(), "r");
  for (int byte = 0; (byte = std::fgetc(pipe)) != EOF;) outcome.output += static_cast<char>(byte);
  int status = pclose(pipe);
  outcome.exit_code = WEXITSTATUS(status);
  return outcome;
}

// `settings` are assignments to environment variables.
inline Outcome run_preloaded(const std::string& settings, const std::string& script) {
  return run_plain("export LD_PRELOAD='" MALLOC_LIBRARY "' " + settings + "\n" + script);
}

}  // namespace stockade
