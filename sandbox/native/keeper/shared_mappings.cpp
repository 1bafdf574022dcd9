// /proc shows each such mapping as a deleted /dev/zero with an inode of its own.
#include "sandbox/native/keeper/shared_mappings.h"

#include <sstream>

#include "sandbox/native/keeper/proc_files.h"

namespace stockade::sandbox {
namespace {

// The inode at each address where one starts.
std::map<uint64_t, uint64_t> shared_mappings_of(pid_t task) {
  std::map<uint64_t, uint64_t> inodes;
  std::istringstream lines(read_proc_file(task, "maps"));
  for (std::string line; std::getline(lines, line);) {
    if (!line.ends_with(" /dev/zero (deleted)")) continue;
    uint64_t start = 0;
    std::string skipped;
    std::istringstream fields(line);
    fields >> std::hex >> start >> skipped >> skipped >> skipped >> skipped;
    fields >> std::dec >> inodes[start];
  }
  return inodes;
}

}  // namespace

bool SharedMappings::has_room_for(uint64_t bytes) {
  if (limit_ == 0) return true;
  if (bytes > limit_) return false;
  if (total_ > limit_ - bytes) forget_the_unmapped();
  return total_ <= limit_ - bytes;
}

void SharedMappings::add(pid_t task, uint64_t address, uint64_t bytes) {
  if (limit_ == 0) return;
  // One that is not found goes under inode 0, and is never forgotten.
  sizes_[shared_mappings_of(task)[address]] += bytes;
  total_ += bytes;
}

void SharedMappings::forget_the_unmapped() {
  std::set<uint64_t> mapped = {0};
  for (const pid_t task : tasks_.memory_holders()) {
    for (const auto& [_, inode] : shared_mappings_of(task)) mapped.insert(inode);
  }
  std::erase_if(sizes_, [&](const auto& entry) { return !mapped.contains(entry.first); });
  total_ = 0;
  for (const auto& [_, bytes] : sizes_) total_ += bytes;
}

}  // namespace stockade::sandbox
