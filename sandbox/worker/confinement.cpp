// The lifeline and the filter. The policy itself is in filter/make_filter.cpp.
#include "sandbox/worker/confinement.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "sandbox/protocol/message.h"
#include "sandbox/vfs/descriptor.h"

#ifdef STOCKADE_SANITIZE
// Looking for leaks and naming functions both need what the filter forbids.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {  // NOLINT
  return "detect_leaks=0:symbolize=0:color=never:quarantine_size_mb=16";
}
extern "C" [[gnu::visibility("default")]] const char* __ubsan_default_options() {  // NOLINT
  return "symbolize=0:color=never";
}
#endif

namespace stockade::sandbox {

void tie_to_controller() {
  const std::string what = "cannot reach its controller";
  or_throw(fcntl(kLifelineDescriptor, F_SETOWN, getpid()), what);
  or_throw(fcntl(kLifelineDescriptor, F_SETSIG, SIGKILL), what);
  or_throw(fcntl(kLifelineDescriptor, F_SETFL, O_ASYNC | O_NONBLOCK), what);
  pollfd lifeline{.fd = kLifelineDescriptor};
  if (or_throw(poll(&lifeline, 1, 0), what) != 0) {
    throw std::system_error(EPIPE, std::generic_category(), what);
  }
}

void confine_process() {
  const std::string what = "cannot confine itself";
  const rlimit none{};
  or_throw(setrlimit(RLIMIT_CORE, &none), what);
  or_throw(prctl(PR_SET_DUMPABLE, 0), what);  // a dump to a pipe ignores the limit
  or_throw(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), what);

  sock_filter steps[] = {
#include "worker_filter.inc"
  };
  for (sock_filter& step : steps) {
    if (step.k == kOwnProcessMark) step.k = getpid();
  }
  const sock_fprog program{.len = std::size(steps), .filter = steps};
  constexpr unsigned kAllThreads = SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
  or_throw(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, kAllThreads, &program), what);
}

}  // namespace stockade::sandbox
