// The tree that a Python program gets: the host's mounts, /tmp and /dev/null.
#pragma once

#include <memory>
#include <string>

#include "sandbox/vfs/quota.h"
#include "sandbox/vfs/tree.h"

namespace stockade::sandbox {

struct Mount {
  enum class Mode : uint8_t { kReadOnly, kReadWrite, kOverlay };

  std::string host;
  std::string guest;
  Mode mode = Mode::kReadOnly;
};

// Each throws std::exception with the cause.
void add_mount(Tree& tree, const Mount& mount, const std::shared_ptr<Quota>& quota);
// Adds what the mounts have not supplied, and goes to /tmp. Gives that if it is in memory.
std::shared_ptr<FileSystem> complete_tree(Tree& tree, const std::shared_ptr<Quota>& quota);

}  // namespace stockade::sandbox
