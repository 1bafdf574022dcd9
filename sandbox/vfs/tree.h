// Tree: the virtual file system as a program sees it, with Linux's rules and error numbers.
//
// The program is the owner of every file: the owner's permission bits apply, and the umask is 022.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sandbox/vfs/mount_table.h"
#include "sandbox/vfs/open_file.h"

namespace stockade::sandbox {

class Tree {
 public:
  using Path = std::string_view;
  using Follow = MountTable::Follow;

  MountTable& mounts() { return mounts_; }
  const std::string& working_directory() const { return working_directory_; }
  // The path without ".", ".." or links, as far as it exists.
  Result<std::string> canonical(Path path, Follow follow) const;

  Result<std::shared_ptr<OpenFile>> open(Path path, int flags, uint32_t mode = 0666);
  Result<FileStatus> stat(Path path, Follow follow = Follow::kAllLinks) const;
  Result<> access(Path path, int mode) const;
  Result<std::string> read_link(Path path) const;
  Result<> make_directory(Path path, uint32_t mode = 0777);
  Result<> make_link(Path target, Path path);
  Result<> remove_directory(Path path);
  Result<> unlink(Path path);
  Result<> rename(Path from, Path to);
  Result<> change_mode(Path path, uint32_t mode);
  Result<> change_times(Path path, int64_t accessed_ns, int64_t modified_ns);
  Result<> change_directory(Path path);

  struct Entry {
    std::string name;
    FileStatus status;
  };
  // The next entry of an open folder; one with no name at the end.
  Result<Entry> read_directory(OpenFile& folder);

 private:
  Result<Location> resolve(Path path, Follow follow) const;
  // As resolve, but the last name must exist too.
  Result<Location> find(Path path, Follow follow) const;
  Result<> check_can_change_name(const Location& location) const;
  Result<> check_can_create(const Location& location) const;

  MountTable mounts_;
  std::string working_directory_ = "/";
  // Names that open folders have yet to give. It bounds what many descriptors can hold together.
  std::shared_ptr<size_t> names_held_ = std::make_shared<size_t>(0);
};

}  // namespace stockade::sandbox
