// FileBudget: how much a confined tree has added to files, all together.
//
// It keeps hold of each file that the tree opens for writing, and adds up their growth. Nothing is
// given back for a file that shrinks or is removed. The kernel holds each one file to the limit at
// once; when the sum passes it, the kernel is told to refuse every further write.
#pragma once

#include <sys/stat.h>

#include <map>

#include "sandbox/native/keeper/tasks.h"
#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {

class FileBudget {
 public:
  FileBudget(uint64_t limit, const Tasks& tasks);

  // Follows the file that `path` leads to, if it is a regular one.
  void follow(const std::string& path);
  void refresh();
  bool has_room_for(uint64_t bytes) const;

  // Empty files, folders and links take room too, so there is a cap on their number.
  bool has_room_for_name() const;
  void count_name() { ++names_; }

 private:
  using Identity = std::pair<dev_t, ino_t>;
  struct Followed {
    Descriptor file;
    off_t size;
  };

  void add_up_growth();
  void let_go_of_the_closed();

  uint64_t limit_;
  const Tasks& tasks_;
  uint64_t bytes_ = 0;
  uint64_t names_ = 0;
  bool has_lost_track_ = false;
  std::map<Identity, Followed> followed_;
  size_t most_followed_;
};

}  // namespace stockade::sandbox
