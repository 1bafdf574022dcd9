// The host's side of a run: it starts a keeper, carries the streams, and words the outcome.
#include "sandbox/native/native_program.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <filesystem>
#include <thread>

#include "sandbox/native/c_strings.h"
#include "sandbox/native/orders.h"
#include "sandbox/native/prerequisites.h"
#include "sandbox/native/relay.h"

namespace stockade::sandbox {
namespace {

// How long a slow reader gets to take what was written before a limit.
constexpr std::chrono::milliseconds kPatience{500};

class KeeperProcess {
 public:
  KeeperProcess(const std::string& path, const std::array<int, 3>& streams, bool has_own_session) {
    int ends[2];
    or_throw(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "cannot make a channel");
    channel_ = Descriptor(ends[0]);
    const Descriptor their_end(ends[1]);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, their_end.get(), their_end.get());
    for (int number = 0; number <= STDERR_FILENO; ++number) {
      posix_spawn_file_actions_adddup2(&actions, streams[number], number);
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, has_own_session ? POSIX_SPAWN_SETSID : 0);
    const int error = posix_spawn(&id_, path.c_str(), &actions, &attributes,
                                  c_strings({kKeeperName, std::to_string(their_end.get())}).data(),
                                  c_strings({}).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
      throw std::system_error(error, std::generic_category(), "cannot start '" + path + "'");
    }
  }
  KeeperProcess(const KeeperProcess&) = delete;
  KeeperProcess& operator=(const KeeperProcess&) = delete;

  // Once the keeper has gone, so has the program.
  ~KeeperProcess() {
    shutdown(channel_.get(), SHUT_RDWR);
    TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
  }

  int channel() const { return channel_.get(); }

 private:
  pid_t id_ = 0;
  Descriptor channel_;
};

// Publishes the channel for as long as its number cannot belong to another file.
class PublishedChannel {
 public:
  PublishedChannel(std::atomic<int>& place, std::atomic<int>& users, int channel)
      : place_(place), users_(users) {
    place_ = channel;
  }
  ~PublishedChannel() {
    place_ = -1;
    while (users_ != 0) std::this_thread::yield();
  }

 private:
  std::atomic<int>& place_;
  std::atomic<int>& users_;
};

void send_command(int channel, char command) {
  send(channel, &command, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

std::string variable_or(const char* name, std::string_view otherwise) {
  const char* value = std::getenv(name);
  return std::string(value != nullptr && *value != '\0' ? value : otherwise);
}

// The program's own PATH, and then the host's.
std::string search_path(const NativeJob& job) {
  const std::string hosts = variable_or("PATH", kSystemPath);
  std::string own(job.is_confined ? kSystemPath : hosts);
  for (const std::string& setting : job.environment) {
    if (setting.starts_with("PATH=")) own = setting.substr(setting.find('=') + 1);
  }
  return own + ":" + hosts;
}

void check_texts(const NativeJob& job) {
  if (job.arguments.empty()) throw std::invalid_argument("there is no program to run");
  const std::vector<std::string> folder = {job.working_folder};
  for (const auto* texts :
       {&job.arguments, &job.environment, &job.readable, &job.writable, &folder}) {
    for (const std::string& text : *texts) {
      if (text.contains('\0')) throw std::invalid_argument("embedded null byte");
    }
  }
}

Orders orders_for(const NativeJob& job, const NativeSettings& settings) {
  check_texts(job);
  const int* input = std::get_if<int>(&settings.input);
  Orders orders{.job = job,
                .program = find_program(job.arguments.front(), search_path(job)),
                .temporary_folder = std::filesystem::absolute(variable_or("TMPDIR", "/tmp")),
                .input_is_terminal = input != nullptr && isatty(*input) == 1};
  if (job.is_confined || job.limits.memory_bytes != 0) {
    orders.library = find_malloc_library(settings.program_folder);
  }
  if (job.is_confined) {
    orders.landlock_version = landlock_version();
    orders.job.arguments.front() = orders.program;  // it has another PATH and working folder
  } else {
    for (char** setting = environ; *setting != nullptr; ++setting) {
      orders.inherited_environment.emplace_back(*setting);
    }
  }
  return orders;
}

std::optional<std::chrono::milliseconds> patience_after(const Verdict& verdict,
                                                        const Limits& limits) {
  if (verdict.killed) return kPatience;
  if (limits.time.count() == 0) return std::nullopt;
  return std::max(kPatience, duration_cast<std::chrono::milliseconds>(limits.time - verdict.wall));
}

NativeOutcome outcome_of(const Verdict& verdict) {
  NativeOutcome outcome;
  if (verdict.status > Status::kError) outcome = {outcome_of(verdict.status, verdict.message)};
  if (WIFEXITED(verdict.wait_status)) {
    outcome.own_exit_code = WEXITSTATUS(verdict.wait_status);
  } else {
    outcome.signal = WTERMSIG(verdict.wait_status);
  }
  if (verdict.status == Status::kError) outcome.exit_code = WEXITSTATUS(verdict.wait_status);
  outcome.status = verdict.status;
  outcome.killed = verdict.killed;
  outcome.cpu = verdict.cpu;
  outcome.wall = verdict.wall;
  outcome.peak_memory_bytes = verdict.peak_memory_bytes;
  outcome.peak_resident_bytes = verdict.peak_resident_bytes;
  return outcome;
}

}  // namespace

NativeOutcome NativeProgram::run(const NativeJob& job) {
  const Orders orders = orders_for(job, settings_);
  Relay relay(settings_, job);
  const KeeperProcess keeper(settings_.program_folder + "/" + kKeeperName, relay.their_ends(),
                             job.is_confined);
  relay.close_their_ends();
  send_orders(keeper.channel(), orders);
  {
    const PublishedChannel published(channel_, senders_, keeper.channel());
    for (bool has_stopped = false; !relay.step(keeper.channel());) {
      if (relay.is_over_budget() && !std::exchange(has_stopped, true)) {
        send_command(keeper.channel(), kStopForOutput);
      }
    }
  }
  Verdict verdict = receive_verdict(keeper.channel())
                        .value_or(Verdict{.status = Status::kCrashed,
                                          .message = "the keeper process was killed",
                                          .wait_status = SIGKILL});
  if (!verdict.failure.empty()) throw std::runtime_error(verdict.failure);
  if (!relay.drain(patience_after(verdict, job.limits)) && verdict.status <= Status::kError) {
    verdict.status = Status::kWall;
    verdict.message = "the time limit ran out before its output was read";
  }
  if (relay.is_over_budget() && (!verdict.killed || verdict.status == Status::kOutput)) {
    verdict.status = Status::kOutput;
    verdict.message = output_limit_message(job.limits);
  }
  return outcome_of(verdict);
}

void NativeProgram::send_signal(int signal) {
  const int saved = errno;
  ++senders_;
  if (const int channel = channel_; channel >= 0 && signal > 0 && signal < NSIG) {
    send_command(channel, static_cast<char>(signal));
  }
  --senders_;
  errno = saved;
}

}  // namespace stockade::sandbox
