// The system calls behind a mount of the host's files.
#include "sandbox/vfs/host_file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <filesystem>

#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {
namespace {

constexpr int64_t kSecond = 1'000'000'000;
// Nothing that the program leaves behind is executable, set-id, or writable by other users.
constexpr uint32_t kFileBits = 0644;
constexpr uint32_t kFolderBits = 0755;
// Bounds the search for links in a folder that is being moved.
constexpr size_t kMostEntriesMoved = 4096;

int64_t nanoseconds_of(timespec time) {
  constexpr int64_t kMostSeconds = INT64_MAX / kSecond - 1;
  return std::clamp<int64_t>(time.tv_sec, -kMostSeconds, kMostSeconds) * kSecond + time.tv_nsec;
}

timespec timespec_of(int64_t nanoseconds) {
  const int64_t rest = nanoseconds % kSecond;
  return {nanoseconds / kSecond - (rest < 0 ? 1 : 0), rest < 0 ? rest + kSecond : rest};
}

Result<FileStatus> status_of(const Descriptor& descriptor) {
  struct stat status;
  OR_RETURN(succeeded(fstat(descriptor.get(), &status)));
  return FileStatus{.mode = status.st_mode,
                    .links = static_cast<uint32_t>(status.st_nlink),
                    .device = status.st_dev,
                    .inode = status.st_ino,
                    .size = status.st_size,
                    .accessed_ns = nanoseconds_of(status.st_atim),
                    .modified_ns = nanoseconds_of(status.st_mtim),
                    .changed_ns = nanoseconds_of(status.st_ctim)};
}

class HostFile : public File {
 public:
  HostFile(Descriptor descriptor, std::shared_ptr<Quota> quota)
      : descriptor_(std::move(descriptor)), quota_(std::move(quota)) {}

  Result<FileStatus> stat() override { return status_of(descriptor_); }

  Result<size_t> read(int64_t offset, Span<char> into) override {
    return checked(pread(descriptor_.get(), into.data(), into.size(), offset));
  }

  Result<size_t> write(int64_t offset, std::string_view bytes) override {
    const uint64_t hole = OR_RETURN(growth_to(offset));
    if (hole >= quota_->bytes_left()) return fail(ENOSPC);
    bytes = bytes.substr(0, quota_->bytes_left() - hole);
    OR_RETURN(quota_->charge(hole + bytes.size()));
    return checked(pwrite(descriptor_.get(), bytes.data(), bytes.size(), offset));
  }

  Result<> truncate(int64_t size) override {
    const uint64_t growth = OR_RETURN(growth_to(size));
    OR_RETURN(quota_->charge(growth));
    return succeeded(ftruncate(descriptor_.get(), size));
  }

 private:
  Result<uint64_t> growth_to(int64_t size) {
    const FileStatus status = OR_RETURN(stat());
    return std::max<int64_t>(0, size - status.size);
  }

  Descriptor descriptor_;
  std::shared_ptr<Quota> quota_;
};

class HostFileSystem : public FileSystem {
 public:
  // A single file is reached through its folder, by `only_name`.
  HostFileSystem(Descriptor folder, std::string only_name, std::shared_ptr<Quota> quota)
      : folder_(std::move(folder)), only_name_(std::move(only_name)), quota_(std::move(quota)) {}

  Result<FileStatus> stat(Path path) override {
    return status_of(OR_RETURN(open_beneath(path, O_PATH)));
  }

  Result<std::shared_ptr<File>> open(Path path, int access) override {
    if (access != O_RDONLY && !quota_) return fail(EROFS);
    // O_NONBLOCK, in case the name has become a FIFO since the tree looked.
    Descriptor descriptor = OR_RETURN(open_beneath(path, access | O_NONBLOCK | O_NOCTTY));
    const FileStatus status = OR_RETURN(status_of(descriptor));
    if (!S_ISREG(status.mode)) return fail(EACCES);
    // The kernel would let root keep these bits on a file whose content the program chose.
    if (access != O_RDONLY && (status.mode & (S_ISUID | S_ISGID)) != 0) return fail(EPERM);
    return std::make_shared<HostFile>(std::move(descriptor), quota_);
  }

  Result<std::vector<std::string>> list(Path path) override {
    Descriptor descriptor = OR_RETURN(open_beneath(path, O_RDONLY | O_DIRECTORY));
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(fdopendir(descriptor.get()), closedir);
    if (!folder) return fail(errno);
    descriptor.release();
    std::vector<std::string> names;
    while (const dirent* entry = readdir(folder.get())) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    return names;
  }

  Result<std::string> read_link(Path path) override {
    const Descriptor link = OR_RETURN(open_beneath(path, O_PATH));
    char target[kLongestPath];
    const ssize_t size = OR_RETURN(checked(readlinkat(link.get(), "", target, sizeof target)));
    return std::string(target, size);
  }

  bool is_writable() const override { return quota_ != nullptr; }

  Result<std::shared_ptr<File>> create(Path path, uint32_t mode) override {
    OR_RETURN(quota_->charge(0, 1));
    Descriptor file = OR_RETURN(open_beneath(path, O_RDWR | O_CREAT | O_EXCL, mode & kFileBits));
    return std::make_shared<HostFile>(std::move(file), quota_);
  }

  Result<> make_directory(Path path, uint32_t mode) override {
    const Place place = OR_RETURN(place_of(path));
    OR_RETURN(quota_->charge(0, 1));
    return succeeded(mkdirat(place.folder.get(), place.name.c_str(), mode & kFolderBits));
  }

  Result<> remove(Path path, bool is_directory) override {
    const Place place = OR_RETURN(place_of(path));
    const int flags = is_directory ? AT_REMOVEDIR : 0;
    return succeeded(unlinkat(place.folder.get(), place.name.c_str(), flags));
  }

  Result<> rename(Path from, Path to) override {
    const Place source = OR_RETURN(place_of(from));
    const Place target = OR_RETURN(place_of(to));
    OR_RETURN(check_holds_no_link(from));
    return succeeded(renameat(source.folder.get(), source.name.c_str(), target.folder.get(),
                              target.name.c_str()));
  }

  Result<> change_mode(Path path, uint32_t mode) override {
    const FileStatus status = OR_RETURN(stat(path));
    if (!S_ISREG(status.mode) && !S_ISDIR(status.mode)) return fail(EPERM);
    const uint32_t allowed = (S_ISDIR(status.mode) ? kFolderBits : kFileBits) | status.mode;
    const Place place = OR_RETURN(place_of(path));
    return succeeded(fchmodat(place.folder.get(), place.name.c_str(), mode & allowed & 0777,
                              AT_SYMLINK_NOFOLLOW));
  }

  Result<> change_times(Path path, int64_t accessed_ns, int64_t modified_ns) override {
    const Place place = OR_RETURN(place_of(path));
    const timespec times[] = {timespec_of(accessed_ns), timespec_of(modified_ns)};
    return succeeded(utimensat(place.folder.get(), place.name.c_str(), times, AT_SYMLINK_NOFOLLOW));
  }

 private:
  struct Place {
    Descriptor folder;
    std::string name;
  };

  std::string real_path(Path path) const {
    if (!only_name_.empty()) return only_name_;
    return path.empty() ? "." : path;
  }

  Result<Descriptor> open_real(const std::string& path, int flags, uint32_t mode = 0) const {
    open_how how{.flags = static_cast<uint64_t>(flags | O_CLOEXEC | O_NOFOLLOW),
                 .mode = mode,
                 .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
    const long number =
        OR_RETURN(checked(syscall(SYS_openat2, folder_.get(), path.c_str(), &how, sizeof how)));
    return Descriptor(static_cast<int>(number));
  }

  Result<Descriptor> open_beneath(Path path, int flags, uint32_t mode = 0) const {
    return open_real(real_path(path), flags, mode);
  }

  Result<Place> place_of(Path path) const {
    SplitPath parts = split(real_path(path));
    Descriptor folder =
        OR_RETURN(open_real(parts.folder.empty() ? "." : parts.folder, O_PATH | O_DIRECTORY));
    return Place{std::move(folder), std::move(parts.name)};
  }

  // A link that is moved, alone or in a folder, gets a name and a target of the program's choice.
  Result<> check_holds_no_link(Path path) {
    std::vector<std::string> found{path};
    for (size_t i = 0; i < found.size(); ++i) {
      if (found.size() > kMostEntriesMoved) return fail(EXDEV);  // which tells a mover to copy
      const FileStatus status = OR_RETURN(stat(found[i]));
      if (S_ISLNK(status.mode)) return fail(EPERM);
      if (!S_ISDIR(status.mode)) continue;
      const std::vector<std::string> names = OR_RETURN(list(found[i]));
      for (const std::string& name : names) found.push_back(join(found[i], name));
    }
    return {};
  }

  Descriptor folder_;
  std::string only_name_;
  std::shared_ptr<Quota> quota_;
};

}  // namespace

std::shared_ptr<FileSystem> host_file_system(const std::string& path,
                                             std::shared_ptr<Quota> quota) {
  const std::string what = "cannot open '" + path + "'";
  struct stat status;
  or_throw(stat(path.c_str(), &status), what);
  SplitPath parts{path, ""};
  if (S_ISREG(status.st_mode)) {
    parts = split(std::filesystem::canonical(path).native());
  } else if (!S_ISDIR(status.st_mode)) {
    throw std::system_error(EINVAL, std::generic_category(), what + " as a folder or regular file");
  }
  Descriptor folder(or_throw(open(parts.folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), what));
  return std::make_shared<HostFileSystem>(std::move(folder), parts.name, std::move(quota));
}

}  // namespace stockade::sandbox
