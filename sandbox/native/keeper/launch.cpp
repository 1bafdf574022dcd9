// The keeper has one thread, so its child may use the whole of the C++ library before exec.
#include "sandbox/native/keeper/launch.h"

#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <filesystem>

#include "accounting/shared_ledger.h"
#include "sandbox/native/c_strings.h"
#include "sandbox/native/keeper/landlock.h"
#include "sandbox/native/prerequisites.h"
#include "sandbox/protocol/message.h"

namespace stockade::sandbox {
namespace {

constexpr rlim_t kOpenFiles = 256;  // bounds the kernel's buffers for pipes and sockets
constexpr rlim_t kNoCoreDump = 1;   // unlike 0, this also stops a dump to a pipe
constexpr rlim_t kPendingSignals = 1024;
constexpr std::string_view kPreload = "LD_PRELOAD=";

constexpr sock_filter kWatchedCalls[] = {
#include "watched_calls.inc"
};
constexpr sock_filter kKnownCalls[] = {
#include "known_calls.inc"
};

template <size_t kLength>
void install_filter(const sock_filter (&steps)[kLength]) {
  const sock_fprog program{.len = kLength, .filter = const_cast<sock_filter*>(steps)};
  // Without the flag, kernels before 5.16 slow the program down with a speculation barrier.
  or_throw(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program),
           "cannot confine a program: seccomp filters are not available");
}

// A lower limit that we were given stays.
void cap_resource(int resource, rlim_t most) {
  rlimit limit{};
  or_throw(getrlimit(resource, &limit), "cannot read a resource limit");
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_max, most);
  or_throw(setrlimit(resource, &limit), "cannot set a resource limit");
}

// With no new privileges, not even root's exec brings them back.
void drop_privileges() {
  const std::string what = "cannot drop privileges";
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};
  or_throw(syscall(SYS_capset, &header, none), what);
  or_throw(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), what);
}

std::string real_path(const std::string& path) {
  std::error_code error;
  std::string real = std::filesystem::canonical(path, error);
  if (error) throw std::system_error(error, "cannot allow writing '" + path + "'");
  return real;
}

void set_variable(std::vector<std::string>& environment, const std::string& setting) {
  const std::string_view name = std::string_view(setting).substr(0, setting.find('=') + 1);
  std::erase_if(environment, [&](const std::string& other) { return other.starts_with(name); });
  environment.push_back(setting);
}

// A wheel brings its own copies of what the malloc library needs, and keeps them beside it.
std::vector<std::string> with_bundled_libraries(const std::filesystem::path& library) {
  std::vector<std::string> paths{library};
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator(library.parent_path(), unlisted)) {
    const std::string name = entry.path().filename();
    for (const char* needed : {"liblzma-", "libunwind-"}) {
      if (name.starts_with(needed) && name.contains(".so")) paths.push_back(entry.path());
    }
  }
  return paths;
}

}  // namespace

Launch::Launch(const Orders& orders) : orders_(orders) {
  const NativeJob& job = orders.job;
  // The keeper changes files on a confined program's behalf, so it must have no more rights.
  if (job.is_confined) drop_privileges();
  if (orders.library.empty()) return;
  folder_.emplace(orders.temporary_folder);
  ledger_.emplace(folder_->path() + "/ledger", job.limits.memory_bytes);
  if (preload_path() != orders.library) {
    std::filesystem::create_symlink(orders.library, preload_path());
  }
  if (!job.is_confined) return;
  or_throw(mkdir(home().c_str(), S_IRWXU), "cannot make '" + home() + "'");
  writable_.push_back(real_path(home()));
  for (const std::string& path : job.writable) writable_.push_back(real_path(path));
}

LedgerFile::Figures Launch::read_ledger() const {
  return ledger_ ? ledger_->read() : LedgerFile::Figures{};
}

std::string Launch::home() const { return folder_.value().path() + "/home"; }

// LD_PRELOAD has no way to quote its separators.
std::string Launch::preload_path() const {
  if (orders_.library.find_first_of(" :") == std::string::npos) return orders_.library;
  return folder_.value().path() + "/libstockade-malloc.so";
}

std::vector<std::string> Launch::environment() const {
  std::vector<std::string> settings = orders_.inherited_environment;
  if (orders_.job.is_confined) {
    settings = {"PATH=" + std::string(kSystemPath), "HOME=" + home(), "TMPDIR=" + home()};
  }
  if (ledger_) {
    std::string preload = std::string(kPreload) + preload_path();
    for (const std::string& setting : settings) {
      if (setting.starts_with(kPreload)) preload += ":" + setting.substr(kPreload.size());
    }
    set_variable(settings, preload);
    set_variable(settings, std::string(kLedgerVariable) + "=" + ledger_->path());
    // For a process that cannot open the ledger, such as a daemon that outlives the run.
    set_variable(settings, std::string(kMemoryVariable) + "=" +
                               std::to_string(orders_.job.limits.memory_bytes));
  }
  for (const std::string& setting : orders_.job.environment) set_variable(settings, setting);
  return settings;
}

void Launch::confine() const {
  const NativeJob& job = orders_.job;
  or_throw(setsid(), "cannot start a session");
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);

  Ruleset rules(orders_.landlock_version);
  rules.allow_reading(orders_.program);
  for (const std::string& path : with_bundled_libraries(orders_.library)) rules.allow_reading(path);
  rules.allow_writing(ledger_.value().path());
  for (const std::string& path : job.readable) rules.allow_reading(path);
  for (const std::string& path : writable_) rules.allow_writing(path);
  const std::string folder = job.working_folder.empty() ? home() : job.working_folder;
  or_throw(chdir(folder.c_str()), "cannot work in '" + folder + "'");
  rules.enforce();

  or_throw(close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC), "cannot close descriptors");
  cap_resource(RLIMIT_STACK, stack_limit_of(job) == 0 ? RLIM_INFINITY : stack_limit_of(job));
  cap_resource(RLIMIT_NOFILE, kOpenFiles);
  cap_resource(RLIMIT_CORE, kNoCoreDump);
  cap_resource(RLIMIT_SIGPENDING, kPendingSignals);
  cap_resource(RLIMIT_RTPRIO, 0);
  cap_resource(RLIMIT_NICE, 0);
  install_filter(kWatchedCalls);
  install_filter(kKnownCalls);
}

void Launch::become_program(const sigset_t& mask) const {
  const NativeJob& job = orders_.job;
  if (char word = 0; read(line_.get(), &word, 1) != 1) _exit(kCannotStart);
  try {
    if (job.file_bytes != 0) {
      cap_resource(RLIMIT_FSIZE, job.file_bytes);
      std::signal(SIGXFSZ, SIG_IGN);
    }
    sigset_t none;
    sigemptyset(&none);
    if (job.is_confined) confine();
    sigprocmask(SIG_SETMASK, job.is_confined ? &none : &mask, nullptr);
    // Like a shell, execvpe gives a script with no #! line to /bin/sh.
    or_throw(execvpe(orders_.program.c_str(), c_strings(job.arguments).data(),
                     c_strings(environment()).data()),
             "cannot run '" + orders_.program + "'");
  } catch (const std::exception& error) {
    const std::string_view complaint = error.what();
    send(line_.get(), complaint.data(), complaint.size(), MSG_NOSIGNAL);
  }
  _exit(kCannotStart);
}

pid_t Launch::fork_process(const sigset_t& mask) {
  int ends[2];
  or_throw(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "cannot make a channel");
  const pid_t id = or_throw(fork(), "cannot start a process");
  line_ = Descriptor(ends[id == 0 ? 1 : 0]);
  close(ends[id == 0 ? 0 : 1]);
  if (id == 0) become_program(mask);
  return id;
}

void Launch::release() { send(line_.get(), "", 1, MSG_NOSIGNAL); }

void Launch::check_started() const {
  char complaint[8192];
  const ssize_t size = recv(line_.get(), complaint, sizeof complaint, MSG_DONTWAIT);
  if (size > 0) throw std::runtime_error(std::string(complaint, size));
}

}  // namespace stockade::sandbox
