// A build step: compiles the worker's system-call policy with libseccomp, and prints the program as
// a C++ list. Compiling it at each start would take longer than all the rest of starting.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <initializer_list>

#include "base/check.h"
#include "sandbox/filter/filter.h"
#include "sandbox/protocol/message.h"
#include "sandbox/worker/confinement.h"

namespace stockade::sandbox {
namespace {

constexpr int kGuardInstall = 102;  // MADV_GUARD_INSTALL, from Linux 6.13
constexpr int kGuardRemove = 103;

// Whatever it does not allow kills the process.
class FilterBuilder : public Filter {
 public:
  FilterBuilder() : Filter(SCMP_ACT_KILL_PROCESS) {}

  FilterBuilder& allow_channel() {
    allow(SCMP_SYS(sendto), {equals(0, kDoorbellDescriptor), equals(4, 0)});
    allow(SCMP_SYS(recvfrom), {equals(0, kDoorbellDescriptor)});
    return allow_all({SCMP_SYS(ppoll)});
  }

  // The only descriptors besides the doorbell are the lifeline and libunwind's own pipe.
  FilterBuilder& allow_own_pipes() {
    return allow_all({SCMP_SYS(read), SCMP_SYS(write), SCMP_SYS(writev)});
  }

  // Never executable, shared, locked or backed by a file.
  FilterBuilder& allow_anonymous_memory() {
    constexpr uint64_t kKind = MAP_TYPE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_LOCKED | MAP_GROWSDOWN;
    const scmp_arg_cmp not_executable = masked(2, PROT_EXEC, 0);
    allow(SCMP_SYS(mmap), {not_executable, masked(3, kKind, MAP_PRIVATE | MAP_ANONYMOUS)});
    allow(SCMP_SYS(mprotect), {not_executable});
    for (const int advice : {MADV_DONTNEED, MADV_FREE, MADV_HUGEPAGE, MADV_NOHUGEPAGE,
                             MADV_DONTDUMP, MADV_POPULATE_WRITE, kGuardInstall, kGuardRemove}) {
      allow(SCMP_SYS(madvise), {equals(2, advice)});
    }
    return allow_all({SCMP_SYS(munmap), SCMP_SYS(brk), SCMP_SYS(mincore)});
  }

  // Waiting and waking in its own memory: none of the priority-inheriting or requeueing kinds.
  FilterBuilder& allow_locks() {
    constexpr uint64_t kPrivateWait = 128;
    constexpr uint64_t kPrivateWake = 129;
    allow(SCMP_SYS(futex), {equals(1, kPrivateWait)});
    allow(SCMP_SYS(futex), {equals(1, kPrivateWake)});
    return *this;
  }

  FilterBuilder& allow_clocks_and_own_timers() {
    return allow_all({SCMP_SYS(clock_gettime), SCMP_SYS(clock_getres), SCMP_SYS(gettimeofday),
                      SCMP_SYS(timer_settime), SCMP_SYS(timer_delete)});
  }

  // Enough for the watchdog's handler, and for abort().
  FilterBuilder& allow_own_signals() {
    allow(SCMP_SYS(tgkill), {equals(0, kOwnProcessMark)});
    return allow_all({SCMP_SYS(rt_sigreturn), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigaction),
                      SCMP_SYS(restart_syscall), SCMP_SYS(getpid), SCMP_SYS(gettid)});
  }

  // For the allocator's own secrets. A program's random bytes come from the controller.
  FilterBuilder& allow_randomness() { return allow_all({SCMP_SYS(getrandom)}); }

  FilterBuilder& allow_exit() { return allow_all({SCMP_SYS(exit), SCMP_SYS(exit_group)}); }

  // The sanitizers probe memory through a pipe, and ask about the stack before each throw.
  FilterBuilder& allow_sanitizers() {
#ifdef STOCKADE_SANITIZE
    allow_all({SCMP_SYS(pipe), SCMP_SYS(pipe2), SCMP_SYS(close), SCMP_SYS(sigaltstack),
               SCMP_SYS(sched_yield)});
#endif
    return *this;
  }

 private:
  void allow(int call, std::initializer_list<scmp_arg_cmp> conditions) {
    add(SCMP_ACT_ALLOW, call, conditions);
  }

  FilterBuilder& allow_all(std::initializer_list<int> calls) {
    for (const int call : calls) allow(call, {});
    return *this;
  }
};

}  // namespace
}  // namespace stockade::sandbox

int main(int count, char** arguments) {
  CHECK(count == 2);
  stockade::sandbox::FilterBuilder()
      .allow_channel()
      .allow_own_pipes()
      .allow_anonymous_memory()
      .allow_locks()
      .allow_clocks_and_own_timers()
      .allow_own_signals()
      .allow_randomness()
      .allow_exit()
      .allow_sanitizers()
      .print(arguments[1]);
}
