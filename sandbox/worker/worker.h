// The main function of a confined worker, for any guest language.
#pragma once

#include "sandbox/worker/link.h"

namespace stockade::sandbox {

class Guest {
 public:
  virtual ~Guest() = default;

  // Runs before confinement, so it must not touch the job's program. It is the place for whatever
  // needs other system calls: the first Arena, a StackSampler, a library's first use.
  virtual void prepare(Link& link) = 0;
  // Runs confined. The process ends right after it, without destructors.
  virtual Ending run(Link& link) = 0;
};

// If the process cannot be confined, it exits with kCannotStart and never calls guest.run.
[[noreturn]] void worker_main(Guest& guest);

}  // namespace stockade::sandbox
