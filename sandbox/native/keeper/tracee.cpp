// All that depends on the processor is here. A request fails only if the task has been killed.
#include "sandbox/native/keeper/tracee.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <algorithm>
#include <climits>

#include "sandbox/native/keeper/proc_files.h"

namespace stockade::sandbox {
namespace {

template <class T>
void write_registers(pid_t task, int set, T values) {
  iovec place{&values, sizeof values};
  ptrace(PTRACE_SETREGSET, task, set, &place);
}

user_regs_struct registers_of(pid_t task) {
  user_regs_struct registers{};
  iovec place{&registers, sizeof registers};
  ptrace(PTRACE_GETREGSET, task, NT_PRSTATUS, &place);
  return registers;
}

#if defined(__x86_64__)
auto& result_in(user_regs_struct& registers) { return registers.rax; }

void forget_call(pid_t task) {
  user_regs_struct registers = registers_of(task);
  registers.orig_rax = -1;
  write_registers(task, NT_PRSTATUS, registers);
}
#elif defined(__aarch64__)
auto& result_in(user_regs_struct& registers) { return registers.regs[0]; }

void forget_call(pid_t task) { write_registers(task, NT_ARM_SYSTEM_CALL, -1); }
#endif

__ptrace_syscall_info stop_of(pid_t task) {
  __ptrace_syscall_info stop{};
  ptrace(PTRACE_GET_SYSCALL_INFO, task, sizeof stop, &stop);
  return stop;
}

// Stops short at unmapped memory.
std::string read_up_to(pid_t task, uint64_t address, size_t size) {
  const Descriptor memory(open(proc_path(task, "mem").c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(size, 0);
  const ssize_t count = pread(memory.get(), bytes.data(), size, static_cast<off_t>(address));
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

}  // namespace

SystemCall pending_call(pid_t task) {
  const __ptrace_syscall_info stop = stop_of(task);
  if (stop.op != PTRACE_SYSCALL_INFO_SECCOMP) return {};
  return {.number = static_cast<int64_t>(stop.seccomp.nr),
          .arguments = std::to_array(stop.seccomp.args)};
}

void skip_call(pid_t task, int64_t result) {
  forget_call(task);
  set_result_of_call(task, result);
}

int64_t result_of_call(pid_t task) {
  user_regs_struct registers = registers_of(task);
  return static_cast<int64_t>(result_in(registers));
}

void set_result_of_call(pid_t task, int64_t result) {
  user_regs_struct registers = registers_of(task);
  result_in(registers) = result;
  write_registers(task, NT_PRSTATUS, registers);
}

uint64_t stack_pointer(pid_t task) { return stop_of(task).stack_pointer; }

Result<std::string> read_memory(pid_t task, uint64_t address, size_t size) {
  std::string bytes = read_up_to(task, address, size);
  if (bytes.size() != size) return fail(EFAULT);
  return bytes;
}

Result<std::string> read_path(pid_t task, uint64_t address) {
  const std::string bytes = read_up_to(task, address, PATH_MAX);
  const size_t end = bytes.find('\0');
  if (end == std::string::npos) return fail(bytes.size() == PATH_MAX ? ENAMETOOLONG : EFAULT);
  return bytes.substr(0, end);
}

}  // namespace stockade::sandbox
