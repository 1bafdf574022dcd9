#include "sandbox/vfs/standard_tree.h"

#include <stdexcept>

#include "sandbox/vfs/callback_file.h"
#include "sandbox/vfs/host_file_system.h"
#include "sandbox/vfs/memory_file_system.h"

namespace stockade::sandbox {

void add_mount(Tree& tree, const Mount& mount, const std::shared_ptr<Quota>& quota) {
  auto files =
      host_file_system(mount.host, mount.mode == Mount::Mode::kReadWrite ? quota : nullptr);
  if (mount.mode == Mount::Mode::kOverlay) files = overlay_file_system(std::move(files), quota);
  tree.mounts().mount(mount.guest, std::move(files));
}

std::shared_ptr<FileSystem> complete_tree(Tree& tree, const std::shared_ptr<Quota>& quota) {
  std::shared_ptr<FileSystem> in_memory;
  if (!tree.mounts().is_mount_point("/tmp")) {
    in_memory = memory_file_system(quota);
    tree.mounts().mount("/tmp", in_memory);
  }
  if (!tree.stat("/dev")) {
    tree.mounts().mount("/dev/null",
                        callback_file({.write = [](std::string_view) { return Result<>(); }}),
                        MountTable::Listing::kHidden);
  }
  if (!tree.change_directory("/tmp")) {
    throw std::invalid_argument("/tmp is the working directory, so it must be a folder");
  }
  return in_memory;
}

}  // namespace stockade::sandbox
