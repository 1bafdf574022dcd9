// SharedMappings: holds a tree's anonymous shared mappings, in full, to the memory limit.
//
// Their pages stay in memory while any part of the mapping is left, without showing as resident
// in any process, so measuring would not find them.
#pragma once

#include <map>

#include "sandbox/native/keeper/tasks.h"

namespace stockade::sandbox {

class SharedMappings {
 public:
  SharedMappings(uint64_t limit, const Tasks& tasks) : limit_(limit), tasks_(tasks) {}

  bool has_room_for(uint64_t bytes);
  void add(pid_t task, uint64_t address, uint64_t bytes);

 private:
  void forget_the_unmapped();

  uint64_t limit_;
  const Tasks& tasks_;
  std::map<uint64_t, uint64_t> sizes_;  // by inode
  uint64_t total_ = 0;
};

}  // namespace stockade::sandbox
