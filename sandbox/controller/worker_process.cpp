// Starting, measuring and reaping a worker.
#include "sandbox/controller/worker_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "limits/clock.h"
#include "sandbox/controller/safe_text.h"

namespace stockade::sandbox {
namespace {

constexpr size_t kLongestLastWords = 8 << 10;
constexpr int kFirstUnused = kMailboxDescriptor + 1;

// Moves a descriptor clear of the numbers that the worker's get, so that no dup2 overwrites it.
Descriptor out_of_the_way(Descriptor descriptor) {
  if (descriptor.get() >= kFirstUnused) return descriptor;
  return Descriptor(
      or_throw(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, kFirstUnused), "cannot copy a descriptor"));
}

Descriptor make_mailbox() {
  const std::string what = "cannot make the mailbox";
  Descriptor file(or_throw(memfd_create("stockade", MFD_CLOEXEC | MFD_ALLOW_SEALING), what));
  or_throw(ftruncate(file.get(), sizeof(Mailbox)), what);
  // If the worker could shorten it, the controller's next access would fault.
  or_throw(fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL), what);
  return file;
}

std::chrono::nanoseconds duration_of(timeval time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

std::string cause_of_death(int wait_status) {
  if (WIFEXITED(wait_status)) {
    return fmt::format("the worker exited with code {} before it finished",
                       WEXITSTATUS(wait_status));
  }
  const int signal = WTERMSIG(wait_status);
  if (signal == SIGSYS) return "the worker made a forbidden system call";
  return fmt::format("the worker died of signal {} ({})", signal, strsignal(signal));
}

std::runtime_error cannot_start(const WorkerExit& exit) {
  const std::string why =
      exit.last_words.empty() ? cause_of_death(exit.wait_status) : exit.last_words;
  return std::runtime_error("the worker cannot start: " + safe_text(why));
}

pid_t spawn_worker(const std::string& program, const char* argument, const WorkerEnds& ends) {
  const std::array<int, kFirstUnused> descriptors{ends.lifeline, ends.lifeline, ends.lifeline,
                                                  ends.doorbell, ends.mailbox};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < kFirstUnused; ++number) {
    posix_spawn_file_actions_adddup2(&actions, descriptors[number], number);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, kFirstUnused);

  // A terminal's Ctrl-C is the controller's to pass on, and must wait for the worker's handler.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  sigaddset(&blocked, kKeyboardSignal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::string name = "stockade-worker";
  char* const arguments[] = {name.data(), const_cast<char*>(argument), nullptr};
  char* const environment[] = {nullptr};
  pid_t id = 0;
  const int error =
      posix_spawn(&id, program.c_str(), &actions, &attributes, arguments, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start '" + program + "'");
  }
  return id;
}

WorkerProcess::WorkerProcess(const std::string& program, const Message& first_message)
    : WorkerProcess([&](const WorkerEnds& ends) { return spawn_worker(program, nullptr, ends); },
                    first_message) {}

WorkerProcess::WorkerProcess(const std::function<pid_t(const WorkerEnds&)>& start,
                             const Message& first_message) {
  UnsharedDescriptor their_doorbell;
  UnsharedDescriptor their_lifeline;
  UnsharedDescriptor mailbox;
  {
    const std::unique_lock no_forks = hold_off_forks();
    int ends[2];
    or_throw(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "cannot make the doorbell");
    doorbell_.adopt(Descriptor(ends[0]));
    their_doorbell.adopt(out_of_the_way(Descriptor(ends[1])));
    or_throw(pipe2(ends, O_CLOEXEC | O_NONBLOCK), "cannot make the lifeline");
    lifeline_.adopt(Descriptor(ends[0]));
    their_lifeline.adopt(out_of_the_way(Descriptor(ends[1])));
    mailbox.adopt(out_of_the_way(make_mailbox()));
  }
  channel_.emplace(Channel::kController, mailbox.get(), doorbell_.get());
  channel_->send(first_message);
  id_ = start({their_lifeline.get(), their_doorbell.get(), mailbox.get()});
}

WorkerProcess::~WorkerProcess() {
  if (id_ != 0) reap();
}

std::chrono::nanoseconds WorkerProcess::cpu_used() const {
  clockid_t clock = 0;
  if (clock_getcpuclockid(id_, &clock) != 0) return {};
  return std::chrono::nanoseconds(read_clock(clock));
}

uint64_t WorkerProcess::resident_bytes() const {
  const std::string path = "/proc/" + std::to_string(id_) + "/statm";
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  char text[128] = {};
  if (read(file.get(), text, sizeof text - 1) <= 0) return 0;
  char* after_size = nullptr;
  std::strtoull(text, &after_size, 10);
  return std::strtoull(after_size, nullptr, 10) * getpagesize();
}

WorkerExit WorkerProcess::reap() {
  const pid_t id = std::exchange(id_, 0);
  CHECK(id > 0);
  kill(id, SIGKILL);
  WorkerExit exit;
  rusage usage{};
  while (wait4(id, &exit.wait_status, 0, &usage) < 0 && errno == EINTR) {
  }
  exit.cpu = duration_of(usage.ru_utime) + duration_of(usage.ru_stime);
  char words[kLongestLastWords];
  const ssize_t size = read(lifeline_.get(), words, sizeof words);
  if (size > 0) exit.last_words.assign(words, size);
  return exit;
}

}  // namespace stockade::sandbox
