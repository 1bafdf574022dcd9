// The checks that Linux makes on each call, in its order, before a file system is asked to act.
#include "sandbox/vfs/tree.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace stockade::sandbox {
namespace {

constexpr uint32_t kCreationBits = 0755;
constexpr size_t kMostNamesHeld = 1 << 16;

// `mode` is a set of R_OK, W_OK and X_OK.
Result<> check_access(const Location& location, int mode) {
  const FileStatus status = OR_RETURN(location.status);
  if ((mode & W_OK) != 0 && !location.is_writable()) return fail(EROFS);
  const uint32_t owner_bits = status.mode >> 6;
  if ((mode & ~owner_bits) != 0) return fail(EACCES);
  return {};
}

bool is_folder(const Location& location) { return S_ISDIR(location.status.value().mode); }

bool ends_in_dots(std::string_view path) {
  std::string_view name;
  while (!path.empty()) name = take_name(path);
  return name == "." || name == "..";
}

// What a descriptor of a folder refers to.
class Folder : public File {
 public:
  Folder(Location location, std::shared_ptr<size_t> names_held)
      : location_(std::move(location)), names_held_(std::move(names_held)) {}
  ~Folder() override { *names_held_ -= names_.size(); }

  Result<FileStatus> stat() override { return location_.status; }
  Result<size_t> read(int64_t offset, Span<char> into) override { return fail(EISDIR); }

  Result<Tree::Entry> next(const MountTable& mounts) {
    if (!is_listed_) {
      if (*names_held_ > kMostNamesHeld) return fail(ENOMEM);
      names_ = OR_RETURN(mounts.list(location_));
      *names_held_ += names_.size();
      is_listed_ = true;
    }
    while (position_ < names_.size()) {
      std::string& name = names_[position_++];
      const Location entry = mounts.locate(join(location_.path, name));
      if (entry.status) return Tree::Entry{std::move(name), *entry.status};
      if (entry.status.error() != ENOENT) return Tree::Entry{std::move(name)};
    }
    *names_held_ -= std::exchange(names_, {}).size();
    return Tree::Entry{};
  }

 private:
  Location location_;
  std::shared_ptr<size_t> names_held_;
  std::vector<std::string> names_;
  size_t position_ = 0;
  bool is_listed_ = false;
};

}  // namespace

Result<Location> Tree::resolve(Path path, Follow follow) const {
  return mounts_.resolve(working_directory_, path, follow);
}

Result<Location> Tree::find(Path path, Follow follow) const {
  Location location = OR_RETURN(resolve(path, follow));
  OR_RETURN(location.status);
  return location;
}

Result<std::string> Tree::canonical(Path path, Follow follow) const {
  const Location location =
      OR_RETURN(mounts_.resolve(working_directory_, path, follow, MountTable::Missing::kAnyName));
  return location.wants_directory ? join(location.path, "") : location.path;
}

Result<> Tree::check_can_change_name(const Location& location) const {
  OR_RETURN(check_access(mounts_.locate(split(location.path).folder), W_OK));
  if (location.is_fixed) return fail(EBUSY);
  return {};
}

Result<> Tree::check_can_create(const Location& location) const {
  if (location.status) return fail(EEXIST);
  if (location.status.error() != ENOENT) return fail(location.status.error());
  return check_can_change_name(location);
}

Result<std::shared_ptr<OpenFile>> Tree::open(Path path, int flags, uint32_t mode) {
  const int access = flags & O_ACCMODE;
  if (access == O_ACCMODE) return fail(EINVAL);
  if ((flags & O_TMPFILE) == O_TMPFILE) return fail(EOPNOTSUPP);
  const bool creates = (flags & O_CREAT) != 0;
  const bool must_create = creates && (flags & O_EXCL) != 0;
  const bool follows = !must_create && (flags & O_NOFOLLOW) == 0;
  const Location location =
      OR_RETURN(resolve(path, follows ? Follow::kAllLinks : Follow::kAllButLast));

  if (must_create || (creates && !location.status)) {
    if (location.wants_directory) return fail(EISDIR);
    OR_RETURN(check_can_create(location));
    auto file = OR_RETURN(location.file_system->create(location.inner_path, mode & kCreationBits));
    return std::make_shared<OpenFile>(std::move(file), flags);
  }

  const FileStatus status = OR_RETURN(location.status);
  const bool truncates = (flags & O_TRUNC) != 0;
  const bool writes = access != O_RDONLY || truncates;
  if (S_ISLNK(status.mode)) return fail(ELOOP);
  if (S_ISDIR(status.mode)) {
    if (writes || creates) return fail(EISDIR);
    OR_RETURN(check_access(location, R_OK));
    return std::make_shared<OpenFile>(std::make_shared<Folder>(location, names_held_), flags);
  }
  if ((flags & O_DIRECTORY) != 0) return fail(ENOTDIR);
  if (!S_ISREG(status.mode)) return fail(EACCES);  // a device, FIFO or socket
  OR_RETURN(check_access(location, (access != O_WRONLY ? R_OK : 0) | (writes ? W_OK : 0)));
  const int real_access = writes && access == O_RDONLY ? O_RDWR : access;
  auto file = OR_RETURN(location.file_system->open(location.inner_path, real_access));
  if (truncates) OR_RETURN(file->truncate(0));
  return std::make_shared<OpenFile>(std::move(file), flags);
}

Result<FileStatus> Tree::stat(Path path, Follow follow) const {
  if (path.ends_with('/')) follow = Follow::kAllLinks;
  return OR_RETURN(resolve(path, follow)).status;
}

Result<> Tree::access(Path path, int mode) const {
  if ((mode & ~(R_OK | W_OK | X_OK)) != 0) return fail(EINVAL);
  const Location location = OR_RETURN(find(path, Follow::kAllLinks));
  return check_access(location, mode);
}

Result<std::string> Tree::read_link(Path path) const {
  const Location link = OR_RETURN(find(path, Follow::kAllButLast));
  if (!S_ISLNK(link.status->mode)) return fail(EINVAL);
  return link.file_system->read_link(link.inner_path);
}

Result<> Tree::make_directory(Path path, uint32_t mode) {
  const Location location = OR_RETURN(resolve(path, Follow::kAllButLast));
  OR_RETURN(check_can_create(location));
  return location.file_system->make_directory(location.inner_path, mode & kCreationBits);
}

Result<> Tree::make_link(Path target, Path path) {
  if (target.empty()) return fail(ENOENT);
  if (target.size() >= kLongestPath) return fail(ENAMETOOLONG);
  if (target.contains('\0')) return fail(EINVAL);
  const Location location = OR_RETURN(resolve(path, Follow::kAllButLast));
  OR_RETURN(check_can_create(location));
  if (location.wants_directory) return fail(ENOENT);
  return location.file_system->make_link(location.inner_path, std::string(target));
}

Result<> Tree::remove_directory(Path path) {
  const Location location = OR_RETURN(find(path, Follow::kAllButLast));
  if (ends_in_dots(path)) return fail(EINVAL);
  OR_RETURN(check_can_change_name(location));
  if (!is_folder(location)) return fail(ENOTDIR);
  return location.file_system->remove(location.inner_path, true);
}

Result<> Tree::unlink(Path path) {
  const Location location = OR_RETURN(find(path, Follow::kAllButLast));
  OR_RETURN(check_can_change_name(location));
  if (is_folder(location)) return fail(EISDIR);
  return location.file_system->remove(location.inner_path, false);
}

Result<> Tree::rename(Path from, Path to) {
  const Location source = OR_RETURN(find(from, Follow::kAllButLast));
  const Location target = OR_RETURN(resolve(to, Follow::kAllButLast));
  if (source.file_system != target.file_system) return fail(EXDEV);
  if (ends_in_dots(from) || ends_in_dots(to)) return fail(EBUSY);
  OR_RETURN(check_can_change_name(source));
  OR_RETURN(check_can_change_name(target));
  if (source.path == target.path) return {};
  if (is_inside(target.path, source.path)) return fail(EINVAL);
  if (is_inside(source.path, target.path)) return fail(ENOTEMPTY);
  if (target.wants_directory && !is_folder(source)) return fail(ENOTDIR);
  if (target.status && is_folder(source) != is_folder(target)) {
    return fail(is_folder(source) ? ENOTDIR : EISDIR);
  }
  OR_RETURN(source.file_system->rename(source.inner_path, target.inner_path));
  if (working_directory_ == source.path || is_inside(working_directory_, source.path)) {
    working_directory_.replace(0, source.path.size(), target.path);
  }
  return {};
}

Result<> Tree::change_mode(Path path, uint32_t mode) {
  const Location location = OR_RETURN(find(path, Follow::kAllLinks));
  if (!location.is_writable()) return fail(EROFS);
  return location.file_system->change_mode(location.inner_path, mode & 07777);
}

Result<> Tree::change_times(Path path, int64_t accessed_ns, int64_t modified_ns) {
  const Location location = OR_RETURN(find(path, Follow::kAllLinks));
  if (!location.is_writable()) return fail(EROFS);
  return location.file_system->change_times(location.inner_path, accessed_ns, modified_ns);
}

Result<> Tree::change_directory(Path path) {
  Location location = OR_RETURN(find(path, Follow::kAllLinks));
  if (!is_folder(location)) return fail(ENOTDIR);
  OR_RETURN(check_access(location, X_OK));
  working_directory_ = std::move(location.path);
  return {};
}

Result<Tree::Entry> Tree::read_directory(OpenFile& folder) {
  auto* listing = dynamic_cast<Folder*>(&folder.file());
  if (listing == nullptr) return fail(ENOTDIR);
  return listing->next(mounts_);
}

}  // namespace stockade::sandbox
