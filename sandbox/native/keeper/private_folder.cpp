// The program picks the depth and the permissions of what it leaves, so removal uses no recursion,
// no long paths and one descriptor.
#include "sandbox/native/keeper/private_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <vector>

#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {
namespace {

constexpr int kFolderFlags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

// Removes all but the folders, and names those.
std::vector<std::string> remove_files(const Descriptor& folder) {
  std::vector<std::string> folders;
  DIR* listing = fdopendir(openat(folder.get(), ".", kFolderFlags));
  if (listing == nullptr) return folders;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    if (unlinkat(folder.get(), entry->d_name, 0) != 0 && errno == EISDIR) {
      folders.emplace_back(name);
    }
  }
  closedir(listing);
  return folders;
}

void remove_contents(const std::string& path) {
  Descriptor folder(open(path.c_str(), kFolderFlags));
  // For each level down to `folder`, the folders that are left there.
  std::vector<std::vector<std::string>> levels = {remove_files(folder)};
  while (folder) {
    if (!levels.back().empty()) {
      const char* name = levels.back().back().c_str();
      fchmodat(folder.get(), name, S_IRWXU, 0);
      folder = Descriptor(openat(folder.get(), name, kFolderFlags));
      levels.push_back(remove_files(folder));
      continue;
    }
    levels.pop_back();
    if (levels.empty()) return;
    folder = Descriptor(openat(folder.get(), "..", kFolderFlags));
    unlinkat(folder.get(), levels.back().back().c_str(), AT_REMOVEDIR);
    levels.back().pop_back();
  }
}

}  // namespace

PrivateFolder::PrivateFolder(const std::string& parent) : path_(parent + "/stockade-XXXXXX") {
  or_throw(mkdtemp(path_.data()) == nullptr ? -1 : 0, "cannot make a folder in '" + parent + "'");
}

PrivateFolder::~PrivateFolder() {
  remove_contents(path_);
  rmdir(path_.c_str());
}

}  // namespace stockade::sandbox
