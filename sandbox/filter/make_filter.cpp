// A build step: compiles the worker's system-call policy with libseccomp, and prints the program as
// a C++ list. Compiling it at each start would take longer than all the rest of starting.
#include <fcntl.h>
#include <linux/filter.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "base/check.h"
#include "sandbox/protocol/message.h"
#include "sandbox/worker/confinement.h"

namespace stockade::sandbox {
namespace {

constexpr int kGuardInstall = 102;  // MADV_GUARD_INSTALL, from Linux 6.13
constexpr int kGuardRemove = 103;

scmp_arg_cmp equals(unsigned argument, uint64_t value) {
  return {argument, SCMP_CMP_EQ, value, 0};
}

scmp_arg_cmp masked(unsigned argument, uint64_t mask, uint64_t value) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

// Whatever it does not allow kills the process, and so does another architecture's calling style.
class FilterBuilder {
 public:
  FilterBuilder() : context_(seccomp_init(SCMP_ACT_KILL_PROCESS)) {
    CHECK(context_ != nullptr);
    CHECK(seccomp_attr_set(context_, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) == 0);
  }
  FilterBuilder(const FilterBuilder&) = delete;
  FilterBuilder& operator=(const FilterBuilder&) = delete;
  ~FilterBuilder() { seccomp_release(context_); }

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
    for (const int advice : {MADV_DONTNEED, MADV_FREE, MADV_HUGEPAGE, MADV_NOHUGEPAGE, MADV_DONTDUMP,
                             MADV_POPULATE_WRITE, kGuardInstall, kGuardRemove}) {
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

  void print(std::FILE* out) const {
    std::FILE* program = std::tmpfile();
    CHECK(program != nullptr && seccomp_export_bpf(context_, fileno(program)) == 0);
    CHECK(std::fseek(program, 0, SEEK_SET) == 0);
    for (sock_filter step{}; std::fread(&step, sizeof step, 1, program) == 1;) {
      std::fprintf(out, "{%u, %u, %u, %uU},\n", step.code, step.jt, step.jf, step.k);
    }
    std::fclose(program);
  }

 private:
  void allow(int call, std::initializer_list<scmp_arg_cmp> conditions) {
    CHECK(seccomp_rule_add_array(context_, SCMP_ACT_ALLOW, call, conditions.size(),
                                 conditions.begin()) == 0);
  }

  FilterBuilder& allow_all(std::initializer_list<int> calls) {
    for (const int call : calls) allow(call, {});
    return *this;
  }

  scmp_filter_ctx context_;
};

}  // namespace
}  // namespace stockade::sandbox

int main(int count, char** arguments) {
  CHECK(count == 2);
  std::FILE* out = std::fopen(arguments[1], "w");
  CHECK(out != nullptr);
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
      .print(out);
  return std::fclose(out) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
