// The order of a worker's life.
#include "sandbox/worker/worker.h"

#include <unistd.h>

#include <cstdio>
#include <exception>

#include "limits/watchdog.h"
#include "sandbox/worker/confinement.h"

namespace stockade::sandbox {

void worker_main(Guest& guest) {
  std::optional<Link> link;
  try {
    tie_to_controller();
    link.emplace();
    Watchdog::prepare_thread();
    guest.prepare(*link);
    confine_process();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    _exit(kCannotStart);
  }
  link->finish(guest.run(*link));
}

}  // namespace stockade::sandbox
