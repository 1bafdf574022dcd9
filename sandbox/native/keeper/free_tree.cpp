// Members are found by following the parent of every process on the machine.
#include "sandbox/native/keeper/free_tree.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <map>
#include <sstream>
#include <thread>

#include "limits/clock.h"
#include "sandbox/native/keeper/proc_files.h"

namespace stockade::sandbox {
namespace {

using namespace std::chrono_literals;

constexpr auto kSearchPeriod = 20ms;
constexpr int kRestPerSearch = 25;  // among many processes, searching takes 4% of a core

// From /proc/PID/stat.
struct Facts {
  char state = 'X';
  pid_t parent = 0;
  int64_t ticks_of_reaped = 0;
  uint64_t stack_start = 0;

  bool is_alive() const { return state != 'X' && state != 'Z'; }
};

Facts facts_of(pid_t process) {
  const std::string text = read_proc_file(process, "stat");
  std::istringstream line(text.substr(text.rfind(')') + 1));
  std::vector<std::string> fields(3);  // so that they are numbered as in proc(5)
  for (std::string field; line >> field;) fields.push_back(field);
  if (fields.size() <= 28) return {};
  return {.state = fields[3][0],
          .parent = std::stoi(fields[4]),
          .ticks_of_reaped = std::stoll(fields[16]) + std::stoll(fields[17]),
          .stack_start = std::stoull(fields[28])};
}

// A child of vfork uses the memory of its parent, which waits in state D.
bool borrows_memory(pid_t process) {
  const Facts own = facts_of(process);
  const Facts parents = facts_of(own.parent);
  return parents.state == 'D' && parents.stack_start == own.stack_start;
}

}  // namespace

bool FreeTree::handle_event() {
  siginfo_t event{};
  if (waitid(P_ALL, 0, &event, WEXITED | WNOHANG | WNOWAIT) != 0 || event.si_pid == 0) return false;
  const int status = collect(event.si_pid);
  if (event.si_pid == first_ && !findings_.wait_status) findings_.wait_status = status;
  return true;
}

void FreeTree::refresh() {
  const auto start = std::chrono::steady_clock::now();
  if (start < next_search_) return;
  const Nanoseconds cpu_before = thread_cpu_time();
  find_members();
  const std::chrono::nanoseconds cost(thread_cpu_time() - cpu_before);
  next_search_ = start + kSearchPeriod + cost * kRestPerSearch;
}

void FreeTree::find_members() {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t process : numbered_entries("/proc")) {
    children.emplace(facts_of(process).parent, process);
  }
  members_ = {getpid()};
  for (size_t next = 0; next < members_.size(); ++next) {
    while (auto child = children.extract(members_[next])) members_.push_back(child.mapped());
  }
  members_.erase(members_.begin());
}

std::vector<pid_t> FreeTree::memory_holders() const {
  std::vector<pid_t> holders = members_;
  if (holders.size() > 1) std::erase_if(holders, borrows_memory);
  return holders;
}

// Parents are read first, so a child that is reaped meanwhile is never counted twice.
std::chrono::nanoseconds FreeTree::cpu_used() const {
  rusage reaped{};
  getrusage(RUSAGE_CHILDREN, &reaped);
  std::chrono::nanoseconds total = (reaped.ru_utime.tv_sec + reaped.ru_stime.tv_sec) * 1s +
                                   (reaped.ru_utime.tv_usec + reaped.ru_stime.tv_usec) * 1us;
  const auto tick = std::chrono::nanoseconds(1s) / sysconf(_SC_CLK_TCK);
  for (const pid_t process : members_) {
    total += cpu_of_process(process) + facts_of(process).ticks_of_reaped * tick;
  }
  return total;
}

void FreeTree::send_signal(int signal) const { kill(first_, signal); }

void FreeTree::kill_all() {
  for (bool any_alive = true; any_alive;) {
    any_alive = false;
    find_members();
    // A process that has become another user's cannot be killed, so is not waited for.
    for (const pid_t process : members_) {
      const bool was_alive = facts_of(process).is_alive();
      if (kill(process, SIGKILL) == 0 && was_alive) any_alive = true;
    }
    std::this_thread::sleep_for(1ms);
    while (handle_event()) {
    }
  }
}

}  // namespace stockade::sandbox
