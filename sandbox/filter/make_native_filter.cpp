// A build step: compiles the system-call policy of `stockade exec`, as two filters.
//
// The first lists the calls that exist for the program. Any other fails with ENOSYS, as on an old
// kernel, so libraries fall back. The second picks those that stop for the keeper
// (native/keeper/call_guard.cpp). The kernel takes the stricter answer of the two.
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>
#include <sstream>
#include <string>

#include "sandbox/filter/filter.h"

namespace stockade::sandbox {
namespace {

constexpr uint32_t kAskKeeper = SCMP_ACT_TRACE(0);
constexpr uint64_t kHugeMapping = 1 << 30;

class NativePolicy {
 public:
  // No System V or memfd memory, which no process would be charged for.
  NativePolicy& allow_own_memory() {
    allow(
        "brk mmap munmap mremap mprotect madvise mincore msync mlock mlock2 munlock membarrier "
        "get_mempolicy");
    // The keeper counts shared mappings, and learns whether the kernel refuses a huge one.
    constexpr uint64_t kShared = MAP_SHARED | MAP_ANONYMOUS;
    watched_.add(kAskKeeper, SCMP_SYS(mmap), {masked(3, kShared, kShared)});
    watched_.add(kAskKeeper, SCMP_SYS(mmap),
                 {{1, SCMP_CMP_GE, kHugeMapping, 0},
                  masked(2, PROT_WRITE, PROT_WRITE),
                  masked(3, kShared | MAP_NORESERVE, MAP_ANONYMOUS)});
    return *this;
  }

  // Not F_SETOWN, which aims signals, nor any ioctl that changes a file or a terminal.
  NativePolicy& allow_own_descriptors() {
    allow(
        "read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile "
        "copy_file_range splice tee close close_range dup dup2 dup3 pipe pipe2 fstat fstatfs "
        "getdents getdents64 flock fsync fdatasync ftruncate fadvise64 readahead poll ppoll "
        "select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait "
        "epoll_pwait2 eventfd eventfd2");
    allow_with(SCMP_SYS(fallocate), 1, {0});  // the other modes pass the file limit by
    allow_with(SCMP_SYS(fcntl), 1,
               {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK,
                F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW, F_GETPIPE_SZ});
    allow_with(SCMP_SYS(ioctl), 1,
               {TCGETS, TIOCGWINSZ, TIOCGPGRP, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX});
    return *this;
  }

  NativePolicy& allow_paths_under_landlock() {
    allow(
        "open openat stat lstat newfstatat statx statfs access faccessat faccessat2 readlink "
        "readlinkat getcwd chdir fchdir umask unlink unlinkat rmdir rename renameat renameat2");
    ask_keeper("creat mkdir mkdirat link linkat symlink symlinkat");
    for (const int flag : {O_WRONLY, O_RDWR, O_CREAT, O_TRUNC}) {
      watched_.add(kAskKeeper, SCMP_SYS(open), {masked(1, flag, flag)});
      watched_.add(kAskKeeper, SCMP_SYS(openat), {masked(2, flag, flag)});
    }
    known_.add(SCMP_ACT_ALLOW, SCMP_SYS(mknod), {masked(1, S_IFMT, S_IFIFO)});
    known_.add(SCMP_ACT_ALLOW, SCMP_SYS(mknodat), {masked(2, S_IFMT, S_IFIFO)});
    add_all(watched_, kAskKeeper, "mknod mknodat");
    return *this;
  }

  NativePolicy& guard_what_landlock_misses() {
    ask_keeper("chmod fchmod fchmodat chown fchown lchown fchownat utimensat truncate");
    refuse(EOPNOTSUPP,
           "setxattr lsetxattr fsetxattr getxattr lgetxattr fgetxattr listxattr llistxattr "
           "flistxattr removexattr lremovexattr fremovexattr");
    return *this;
  }

  // Only connected pairs: a datagram socket could send to any address.
  NativePolicy& allow_no_network() {
    constexpr uint64_t kTypeBits = 0xf;
    for (const int type : {SOCK_STREAM, SOCK_SEQPACKET}) {
      known_.add(SCMP_ACT_ALLOW, SCMP_SYS(socketpair),
                 {equals(0, AF_UNIX), masked(1, kTypeBits, type)});
    }
    allow("sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt setsockopt");
    refuse(EACCES, "socket bind connect listen accept accept4");
    return *this;
  }

  // Not clone3, whose flags lie in memory where no filter can check them.
  NativePolicy& allow_counted_tasks() {
    ask_keeper("fork vfork clone");
    allow(
        "execve execveat exit exit_group wait4 waitid setsid setpgid futex set_tid_address "
        "set_robust_list rseq arch_prctl sched_yield");
    // Not PR_SET_SECCOMP: a filter of the program's own could answer in the keeper's place.
    allow_with(SCMP_SYS(prctl), 0,
               {PR_SET_NAME, PR_GET_NAME, PR_SET_PDEATHSIG, PR_GET_PDEATHSIG, PR_GET_DUMPABLE,
                PR_SET_NO_NEW_PRIVS, PR_GET_NO_NEW_PRIVS, PR_CAPBSET_READ});
    return *this;
  }

  NativePolicy& allow_acting_on_own_tree() {
    allow(
        "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait "
        "sigaltstack signalfd signalfd4 pause restart_syscall getrlimit setrlimit prlimit64");
    ask_keeper(
        "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_open setpriority "
        "sched_setaffinity sched_setparam sched_setscheduler");
    watched_.add(kAskKeeper, SCMP_SYS(prlimit64), {{0, SCMP_CMP_NE, 0, 0}});
    refuse(EPERM, "ptrace process_vm_readv process_vm_writev");
    return *this;
  }

  // With no capabilities, a process can only set an id to one that it has.
  NativePolicy& allow_clocks_and_facts() {
    allow(
        "clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep alarm "
        "getitimer setitimer timer_create timer_settime timer_gettime timer_getoverrun "
        "timer_delete timerfd_create timerfd_settime timerfd_gettime getrandom getrusage uname "
        "sysinfo getcpu getpid getppid gettid getpgrp getpgid getsid getpriority capget getuid "
        "geteuid getgid getegid getresuid getresgid getgroups setuid setgid setreuid setregid "
        "setresuid setresgid sched_getaffinity sched_getparam sched_getscheduler "
        "sched_get_priority_max sched_get_priority_min");
    return *this;
  }

  void print(const char* known_path, const char* watched_path) const {
    known_.print(known_path);
    watched_.print(watched_path);
  }

 private:
  static void add_all(Filter& filter, uint32_t action, const char* names) {
    std::istringstream words(names);
    for (std::string name; words >> name;) {
      filter.add(action, seccomp_syscall_resolve_name(name.c_str()));
    }
  }

  void allow(const char* names) { add_all(known_, SCMP_ACT_ALLOW, names); }
  void refuse(int error, const char* names) { add_all(known_, SCMP_ACT_ERRNO(error), names); }

  void ask_keeper(const char* names) {
    allow(names);
    add_all(watched_, kAskKeeper, names);
  }

  void allow_with(int call, unsigned argument, std::initializer_list<uint64_t> values) {
    for (const uint64_t value : values) known_.add(SCMP_ACT_ALLOW, call, {equals(argument, value)});
  }

  Filter known_{SCMP_ACT_ERRNO(ENOSYS)};
  Filter watched_{SCMP_ACT_ALLOW};
};

}  // namespace
}  // namespace stockade::sandbox

int main(int count, char** arguments) {
  CHECK(count == 3);
  stockade::sandbox::NativePolicy()
      .allow_own_memory()
      .allow_own_descriptors()
      .allow_paths_under_landlock()
      .guard_what_landlock_misses()
      .allow_no_network()
      .allow_counted_tasks()
      .allow_acting_on_own_tree()
      .allow_clocks_and_facts()
      .print(arguments[1], arguments[2]);
}
