// A new task's first stop and its parent's report of it come in either order, and the task may
// even have died before that report.
#include "sandbox/native/keeper/traced_tree.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include "sandbox/native/keeper/launch.h"
#include "sandbox/native/keeper/proc_files.h"

namespace stockade::sandbox {
namespace {

constexpr long kTraceOptions = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
                               PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                               PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
constexpr int kReturnStop = SIGTRAP | 0x80;
constexpr uint64_t kReachBelowStackPointer = 64 << 10;

pid_t task_in_event(pid_t id) {
  unsigned long message = 0;
  ptrace(PTRACE_GETEVENTMSG, id, 0, &message);
  return static_cast<pid_t>(message);
}

bool is_traced(pid_t id) {
  return labelled_number(read_proc_file(id, "status"), "TracerPid") == getpid();
}

}  // namespace

TracedTree::TracedTree(pid_t first, const NativeJob& job, const std::vector<std::string>& writable)
    : first_(first), job_(job), guard_(job, writable, tasks_) {
  or_throw(ptrace(PTRACE_SEIZE, first, 0, kTraceOptions),
           "cannot confine a program: ptrace is not allowed here (kernel.yama.ptrace_scope must be "
           "0 or 1, and stockade must not be under strace -f or a debugger)");
  tasks_[first];
}

bool TracedTree::handle_event(bool may_wait) {
  siginfo_t event{};
  const int options = WEXITED | WNOWAIT | __WALL | (may_wait ? 0 : WNOHANG);
  if (waitid(P_ALL, 0, &event, options) != 0 || event.si_pid == 0) return false;
  const pid_t id = event.si_pid;
  if (event.si_code != CLD_TRAPPED && event.si_code != CLD_STOPPED) {
    on_death(id);
    return true;
  }
  // This takes only a stop, so a task that has been killed meanwhile is left for on_death.
  event = {};
  if (waitid(P_PID, id, &event, WSTOPPED | WNOHANG | __WALL) == 0 && event.si_pid != 0) {
    on_stop(id, event.si_status >> 8, event.si_status & 0xff);
  }
  return true;
}

// An orphan is announced twice: to its tracer, and then to its reaper.
void TracedTree::on_death(pid_t id) {
  const auto known = tasks_.living().find(id);
  if (known != tasks_.living().end() && known->second.process == id) {
    cpu_of_the_dead_ += cpu_of_process(id);
  }
  const int status = collect(id);
  tasks_.remove(id);
  if (id != first_ || findings_.wait_status) return;
  findings_.wait_status = status;
  // This is how exec fails when the kernel will not promise the program's static data.
  if (!has_loaded_ && WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV) {
    findings_.was_refused_memory = true;
  }
}

void TracedTree::on_stop(pid_t id, int event, int signal) {
  Task& task = tasks_[id];
  long delivered = 0;
  if (is_killing_) {
    kill(id, SIGKILL);
  } else if (event == PTRACE_EVENT_SECCOMP) {
    on_call(id);
  } else if (event == PTRACE_EVENT_EXEC) {
    on_exec(id);
  } else if (event == PTRACE_EVENT_EXIT) {
    if (before_exit) before_exit();
    task.is_exiting = true;
  } else if (event == PTRACE_EVENT_STOP) {
    if (signal != SIGTRAP) {
      ptrace(PTRACE_LISTEN, id, 0, 0);  // stopped until SIGCONT, as it would be untraced
      return;
    }
  } else if (event != 0) {
    on_birth(id, event);
  } else if (signal != kReturnStop) {
    delivered = on_signal(id, signal);
  } else if (const std::optional<SystemCall> call = std::exchange(task.awaited, std::nullopt)) {
    guard_.on_return(id, *call, result_of_call(id));
  }
  if (guard_.has_refused_memory()) findings_.was_refused_memory = true;
  ptrace(tasks_[id].awaited ? PTRACE_SYSCALL : PTRACE_CONT, id, 0, delivered);
}

void TracedTree::on_call(pid_t id) {
  const std::optional<Result<>> answer = guard_.on_call(id, pending_call(id));
  if (answer) skip_call(id, *answer ? 0 : -answer->error());
}

void TracedTree::on_birth(pid_t parent, int event) {
  tasks_[parent].is_cloning = false;
  tasks_[parent].awaited.reset();
  const pid_t child = task_in_event(parent);
  if (!is_traced(child)) return;
  Task& task = tasks_[child];
  const bool has_own_program = task.stack_top != 0;
  if (has_own_program) return;
  if (event == PTRACE_EVENT_VFORK) task.lender = parent;
  if (event == PTRACE_EVENT_FORK) task.stack_top = tasks_[parent].stack_top;
}

void TracedTree::on_exec(pid_t id) {
  has_loaded_ = true;
  tasks_.note_exec(task_in_event(id), id);
  tasks_[id].stack_top = stack_pointer(id);
}

int TracedTree::on_signal(pid_t id, int signal) {
  if (signal == SIGSEGV && is_stack_overflow(id)) findings_.overflowed_stack = true;
  if (signal != SIGXFSZ || result_of_call(id) != -EFBIG) return signal;
  set_result_of_call(id, -ENOSPC);  // the file limit is a full disk, as it is for Python programs
  return 0;
}

// A fault in the frames of the main stack, far down.
bool TracedTree::is_stack_overflow(pid_t id) {
  siginfo_t fault{};
  if (ptrace(PTRACE_GETSIGINFO, id, 0, &fault) != 0 || fault.si_code != SEGV_MAPERR) return false;
  const auto address = reinterpret_cast<uint64_t>(fault.si_addr);
  const uint64_t top = tasks_[id].stack_top;
  return stack_limit_of(job_) != 0 && address < top && top - address > stack_limit_of(job_) / 2 &&
         address + kReachBelowStackPointer >= stack_pointer(id);
}

std::chrono::nanoseconds TracedTree::cpu_used() const {
  std::chrono::nanoseconds total = cpu_of_the_dead_;
  for (const pid_t process : tasks_.processes()) total += cpu_of_process(process);
  return total;
}

// To its whole group, as from a terminal. It has none until it has set itself up.
void TracedTree::send_signal(int signal) const {
  if (kill(-first_, signal) != 0) kill(first_, signal);
}

// A task that we have not yet heard of is stopped at its birth, and is killed when it says so.
void TracedTree::kill_and_wait() {
  is_killing_ = true;
  for (const pid_t process : tasks_.processes()) kill(process, SIGKILL);
  while (handle_event(true)) {
  }
}

}  // namespace stockade::sandbox
