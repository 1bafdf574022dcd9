// run-lua CODE [FOLDER]: runs Lua in a confined worker, with FOLDER read-only at /data.
// It is all that a program needs in order to be a controller.
#include <cstdio>

#include "sandbox/controller/controller.h"
#include "sandbox/vfs/host_file_system.h"

using namespace stockade::sandbox;

int main(int count, char** arguments) try {
  if (count < 2 || count > 3) throw std::invalid_argument("usage: run-lua CODE [FOLDER]");
  Controller controller({.worker = LUA_WORKER});
  if (count == 3) controller.tree().mounts().mount("/data", host_file_system(arguments[2]));

  const Limits limits{.memory_bytes = 16 << 20, .cpu = std::chrono::seconds(1)};
  const Outcome outcome = controller.run({.program = arguments[1], .limits = limits});
  if (outcome.error) {
    std::fprintf(stderr, "%s: %s\n", name_of(outcome.status).data(),
                 safe_text(outcome.error->message).c_str());
  }
  return outcome.exit_code;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return kCannotStart;
}
