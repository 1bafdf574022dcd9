// Builds the virtual tree from `stockade run`'s options. Each function throws std::exception.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sandbox/vfs/tree.h"

namespace stockade::cli {

struct MountOptions {
  std::vector<std::string> mounts;  // HOST:GUEST[:MODE]
  std::string tmp;
};

// Mounts what the options name and /tmp, which becomes the working directory.
void build_tree(sandbox::Tree& tree, const MountOptions& options, uint64_t file_bytes);

// The path in the tree of the script that the user named. A host file is mounted for the purpose.
std::string place_script(sandbox::Tree& tree, const std::string& script);

}  // namespace stockade::cli
