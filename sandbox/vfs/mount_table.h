// MountTable: which file system answers for each path, and how a path is resolved.
//
// The table follows ".." and symbolic links itself, one name at a time, so a link in a host folder
// means a place in the virtual tree and can name nothing of the host's. Folders that exist only to
// lead to a mount are empty and read-only.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/vfs/file_system.h"

namespace stockade::sandbox {

// Where a path leads.
struct Location {
  std::string path;  // absolute, and free of ".", ".." and links but for the last name
  FileSystem* file_system = nullptr;  // null if no mount holds it
  std::string inner_path;
  Result<FileStatus> status;
  bool is_fixed = false;         // a mount point, or on the way to one
  bool wants_directory = false;  // it was written with a final slash

  bool is_writable() const { return file_system != nullptr && file_system->is_writable(); }
};

class MountTable {
 public:
  enum class Follow : uint8_t { kAllLinks, kAllButLast };
  enum class Missing : uint8_t { kOnlyLast, kAnyName };
  // An unlisted mount adds no name to a folder that belongs to another mount, and a hidden
  // one adds none to any folder.
  enum class Listing : uint8_t { kListed, kUnlisted, kHidden };

  // Throws std::invalid_argument if `path` is not absolute, or is taken.
  void mount(std::string_view path, std::shared_ptr<FileSystem> file_system,
             Listing listing = Listing::kListed);
  bool is_mount_point(const std::string& path) const { return mounts_.contains(path); }

  // `start` is where a relative path begins: a path as in Location.
  Result<Location> resolve(const std::string& start, std::string_view path, Follow follow,
                           Missing missing = Missing::kOnlyLast) const;
  // `path` is as in Location.
  Location locate(std::string path) const;
  // The names in a folder, sorted.
  Result<std::vector<std::string>> list(const Location& folder) const;

 private:
  struct Waypoint {
    uint64_t inode = 0;
    Listing listing = Listing::kHidden;
  };

  std::map<std::string, std::shared_ptr<FileSystem>, std::less<>> mounts_;
  std::map<std::string, Waypoint, std::less<>> waypoints_{{"/", {.inode = 1}}};
};

// Whether `path` is strictly inside `folder`.
bool is_inside(std::string_view path, std::string_view folder);

}  // namespace stockade::sandbox
