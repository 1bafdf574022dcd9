// The tracer hears of a death before the real parent does, and never of the parent's wait.
#include "sandbox/native/keeper/tasks.h"

#include <algorithm>
#include <csignal>

#include "sandbox/native/keeper/proc_files.h"

namespace stockade::sandbox {

Task& Tasks::operator[](pid_t id) {
  const auto [place, is_new] = living_.try_emplace(id);
  if (is_new) {
    zombies_.erase(id);
    place->second.process =
        static_cast<pid_t>(labelled_number(read_proc_file(id, "status"), "Tgid").value_or(id));
  }
  return place->second;
}

void Tasks::remove(pid_t id) {
  const auto removed = living_.extract(id);
  if (removed && removed.mapped().process == id) zombies_.insert(id);
  end_loans_from(id);
  forget_the_reaped();
}

void Tasks::note_exec(pid_t former, pid_t process) {
  living_.erase(former);
  living_[process] = {.process = process};
  end_loans_from(process);
}

void Tasks::end_loans_from(pid_t id) {
  for (auto& [_, task] : living_) {
    if (task.lender == id) task.lender = 0;
  }
}

void Tasks::forget_the_reaped() {
  std::erase_if(zombies_, [](pid_t id) { return kill(id, 0) != 0; });
}

bool Tasks::contains(pid_t id) {
  if (living_.contains(id)) return true;
  forget_the_reaped();
  // Another process may have got the id since, but its parent would not be one of ours.
  const auto parent =
      static_cast<pid_t>(labelled_number(read_proc_file(id, "status"), "PPid").value_or(0));
  return zombies_.contains(id) && (living_.contains(parent) || parent == getpid());
}

// The tree's sessions are its own, so a group with one member inside has them all inside.
bool Tasks::contains_group(pid_t group) const {
  return std::ranges::any_of(processes(), [&](pid_t id) { return getpgid(id) == group; });
}

size_t Tasks::count() {
  forget_the_reaped();
  return living_.size() + zombies_.size() +
         std::ranges::count_if(living_, [](const auto& entry) { return entry.second.is_cloning; });
}

std::vector<pid_t> Tasks::processes() const {
  std::vector<pid_t> ids;
  for (const auto& [id, task] : living_) {
    if (id == task.process) ids.push_back(id);
  }
  return ids;
}

// A thread that has exited shows no memory, even if it leads a process that lives on.
std::vector<pid_t> Tasks::memory_holders() const {
  std::set<pid_t> seen;
  std::vector<pid_t> holders;
  for (const auto& [id, task] : living_) {
    const bool borrows = task.lender != 0 && !living_.at(task.lender).is_exiting;
    if (!task.is_exiting && !borrows && seen.insert(task.process).second) holders.push_back(id);
  }
  return holders;
}

}  // namespace stockade::sandbox
