// One check for each family of calls.
#include "sandbox/native/keeper/call_guard.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <csignal>

#include "sandbox/native/keeper/file_changes.h"
#include "sandbox/native/keeper/proc_files.h"

namespace stockade::sandbox {
namespace {

// No namespaces, and no child that is not traced.
constexpr uint64_t kHarmlessCloneFlags = CSIGNAL | CLONE_VM | CLONE_FS | CLONE_FILES |
                                         CLONE_SIGHAND | CLONE_PIDFD | CLONE_VFORK | CLONE_THREAD |
                                         CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID |
                                         CLONE_CHILD_CLEARTID | CLONE_CHILD_SETTID | CLONE_DETACHED;

bool is_open(int64_t number) {
#ifdef SYS_open
  if (number == SYS_open || number == SYS_creat) return true;
#endif
  return number == SYS_openat;
}

bool maps_shared(const SystemCall& call) { return (call.integer(3) & MAP_SHARED) != 0; }

}  // namespace

CallGuard::CallGuard(const NativeJob& job, const std::vector<std::string>& writable, Tasks& tasks)
    : job_(job),
      writable_(writable),
      tasks_(tasks),
      files_(job.file_bytes, tasks),
      shared_mappings_(job.limits.memory_bytes, tasks) {}

std::optional<Result<>> CallGuard::on_call(pid_t id, const SystemCall& call) {
  if (std::optional<Result<>> outcome = change_file(id, call, writable_, files_)) return outcome;
  if (const int error = check(id, call); error != 0) return fail(error);
  return std::nullopt;
}

int CallGuard::check(pid_t id, const SystemCall& call) {
  switch (call.number) {
#ifdef SYS_open
    case SYS_fork:
      return check_clone(id, call, SIGCHLD);
    case SYS_vfork:
      return check_clone(id, call, CLONE_VM | CLONE_VFORK | SIGCHLD);
    case SYS_open:
      return check_open(id, call, call.integer(1), call.integer(2));
    case SYS_creat:
      return check_open(id, call, O_WRONLY | O_CREAT | O_TRUNC, call.integer(1));
    case SYS_mkdir:
    case SYS_mknod:
    case SYS_link:
    case SYS_symlink:
#endif
    case SYS_mkdirat:
    case SYS_mknodat:
    case SYS_linkat:
    case SYS_symlinkat:
      return check_new_name(id, call);
    case SYS_clone:
      return check_clone(id, call, call.arguments[0]);
    case SYS_openat:
      return check_open(id, call, call.integer(2), call.integer(3));
    case SYS_mmap:
      return check_mapping(id, call);
    case SYS_kill:
      return check_kill(call.integer(0));
    case SYS_setpriority:
      return call.integer(0) == PRIO_PROCESS ? check_target(call.integer(1)) : EPERM;
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
    case SYS_pidfd_open:
    case SYS_prlimit64:
    case SYS_sched_setaffinity:
    case SYS_sched_setparam:
    case SYS_sched_setscheduler:
      return check_target(call.integer(0));
    default:
      return ENOSYS;
  }
}

int CallGuard::check_clone(pid_t id, const SystemCall& call, uint64_t flags) {
  if ((flags & ~kHarmlessCloneFlags) != 0) return EPERM;
  // A child of vfork is not measured, so it must really share its parent's memory.
  if ((flags & CLONE_VFORK) != 0 && (flags & CLONE_VM) == 0) return EPERM;
  if (job_.processes != 0 && tasks_.count() >= job_.processes) return EAGAIN;
  tasks_[id].is_cloning = true;
  tasks_[id].awaited = call;
  return 0;
}

int CallGuard::check_open(pid_t id, const SystemCall& call, int flags, int mode) {
  const int access = flags & O_ACCMODE;
  // Landlock before version 3 lets a file that is only opened for reading be emptied.
  if ((flags & O_TRUNC) != 0 && access != O_WRONLY && access != O_RDWR) return EACCES;
  if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE) {
    if ((mode & (S_ISUID | S_ISGID)) != 0) return EPERM;
    if (!files_.has_room_for_name()) return ENOSPC;
  }
  files_.refresh();  // before the file is emptied
  if (job_.file_bytes != 0) tasks_[id].awaited = call;
  return 0;
}

int CallGuard::check_new_name(pid_t id, const SystemCall& call) {
  if (!files_.has_room_for_name()) return ENOSPC;
  tasks_[id].awaited = call;
  return 0;
}

int CallGuard::check_mapping(pid_t id, const SystemCall& call) {
  if (maps_shared(call) && !shared_mappings_.has_room_for(call.arguments[1])) {
    has_refused_memory_ = true;
    return ENOMEM;
  }
  tasks_[id].awaited = call;
  return 0;
}

// Zero means the caller, or else the kernel refuses it.
int CallGuard::check_target(pid_t target) {
  if (target == 0 || tasks_.contains(target)) return 0;
  return target > 0 && getpgid(target) < 0 ? ESRCH : EPERM;
}

int CallGuard::check_kill(pid_t target) {
  if (target >= 0) return check_target(target);
  if (target == -1 || target == std::numeric_limits<pid_t>::min()) return EPERM;
  if (tasks_.contains_group(-target)) return 0;
  return kill(target, 0) != 0 && errno == ESRCH ? ESRCH : EPERM;
}

void CallGuard::on_return(pid_t id, const SystemCall& call, int64_t result) {
  if (std::exchange(tasks_[id].is_cloning, false)) return;
  if (call.number == SYS_mmap) {
    if (result >= 0 && maps_shared(call)) shared_mappings_.add(id, result, call.arguments[1]);
    const uint64_t limit = job_.limits.memory_bytes;
    if (result == -ENOMEM && limit != 0 && call.arguments[1] > limit) has_refused_memory_ = true;
  } else if (result >= 0 && is_open(call.number)) {
    files_.follow(proc_path(id, "fd/" + std::to_string(result)));
  } else if (result >= 0) {
    files_.count_name();
  }
}

}  // namespace stockade::sandbox
