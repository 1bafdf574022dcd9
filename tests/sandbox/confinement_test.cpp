// What a confined worker cannot do. Each call's arguments would make it harmless if it got through.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tests/sandbox/stand_in.h"

namespace stockade::sandbox {
namespace {

struct Call {
  const char* purpose;
  std::vector<int64_t> numbers;
};

constexpr int64_t kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS;
constexpr int64_t kNobody = INT32_MAX;  // no process has this id

const Call kForbidden[] = {
    {"open a file", {SYS_openat, -1}},
    {"look at a file", {SYS_statx, -1}},
    {"remove a file", {SYS_unlinkat, -1}},
    {"make a socket", {SYS_socket, -1}},
    {"connect", {SYS_connect, -1}},
    {"send on another descriptor", {SYS_sendto, -1}},
    {"pass descriptors", {SYS_sendmsg, -1}},
    {"start a process or thread", {SYS_clone, -1}},
    {"start a process or thread, the new way", {SYS_clone3}},
    {"run a program", {SYS_execve}},
    {"signal a process", {SYS_kill, kNobody}},
    {"signal another process's thread", {SYS_tgkill, kNobody, kNobody}},
    {"trace", {SYS_ptrace, -1, kNobody}},
    {"read another's memory", {SYS_process_vm_readv, kNobody}},
    {"map executable memory", {SYS_mmap, 0, 0, PROT_EXEC, kAnonymous, -1}},
    {"make memory executable", {SYS_mprotect, 0, 0, PROT_READ | PROT_EXEC}},
    {"map a file", {SYS_mmap, 0, 0, PROT_READ, MAP_PRIVATE, -1}},
    {"map shared memory", {SYS_mmap, 0, 0, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1}},
    {"give other advice", {SYS_madvise, 0, 0, MADV_REMOVE}},
    {"use System V memory", {SYS_shmat, -1}},
    {"control a device", {SYS_ioctl, -1}},
    {"untie the lifeline", {SYS_fcntl, -1}},
    {"replace a descriptor", {SYS_dup3, -1, -1}},
    {"change its attributes", {SYS_prctl, -1}},
    {"change its limits", {SYS_prlimit64, kNobody}},
    {"change its user", {SYS_setuid, -1}},
    {"enter a namespace", {SYS_setns, -1}},
    {"mount", {SYS_mount}},
    {"set the clock", {SYS_clock_settime, -1}},
    {"use io_uring", {SYS_io_uring_setup}},
    {"load BPF", {SYS_bpf, -1}},
    {"use a priority-inheriting futex", {SYS_futex, 0, 6}},
    {"use the x32 numbers", {0x4000'0000 | SYS_getpid}},
    {"make a call that does not exist", {9999}},
};

class Confinement : public StandIn {
 protected:
  Outcome make_call(const std::vector<int64_t>& numbers) {
    std::vector<std::string> arguments;
    arguments.reserve(numbers.size());
    for (const int64_t number : numbers) arguments.push_back(std::to_string(number));
    return run("system call", arguments);
  }
};

TEST_F(Confinement, EachForbiddenCallKills) {
  for (const Call& call : kForbidden) {
    const Outcome outcome = make_call(call.numbers);
    EXPECT_EQ(outcome.signal, SIGSYS) << call.purpose;
    EXPECT_EQ(outcome.error.value().message, "the worker made a forbidden system call");
  }
}

TEST_F(Confinement, AllowedCallsDoNot) {
  EXPECT_EQ(make_call({SYS_getpid}).status, Status::kOk);
  EXPECT_EQ(make_call({SYS_mmap, 0, 4096, PROT_READ, kAnonymous, -1}).status, Status::kOk);
}

TEST_F(Confinement, NothingIsInherited) {
  run("environment");
  EXPECT_EQ(output_, "empty");

  const Pipe pipe;
  const Descriptor inheritable(fcntl(pipe.writer.get(), F_DUPFD, 50));
  run("write to descriptor", {std::to_string(inheritable.get())});
  EXPECT_EQ(output_, "closed");
}

TEST_F(Confinement, TheWorkerDiesWithItsController) {
  ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);  // so that the orphan comes to us
  const Pipe pipe;
  const pid_t controller = fork();
  ASSERT_GE(controller, 0);
  if (controller == 0) {
    settings_.output = pipe.writer.get();
    run("tell id and stall");
    _exit(0);
  }
  char id[32] = {};
  ASSERT_GT(read(pipe.reader.get(), id, sizeof id - 1), 0);
  kill(controller, SIGKILL);
  ASSERT_EQ(waitpid(controller, nullptr, 0), controller);
  int status = 0;
  ASSERT_EQ(waitpid(std::stoi(id), &status, 0), std::stoi(id));
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

}  // namespace
}  // namespace stockade::sandbox
