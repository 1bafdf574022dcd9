// FileSystem and File: what can be mounted in the virtual tree. The defaults are read-only.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/span.h"
#include "sandbox/protocol/message.h"
#include "sandbox/vfs/result.h"

namespace stockade::sandbox {

// An open file. Its caller keeps the position, and has checked the access mode.
class File {
 public:
  virtual ~File() = default;

  virtual Result<FileStatus> stat() = 0;
  virtual Result<size_t> read(int64_t offset, Span<char> into) = 0;
  virtual Result<size_t> write(int64_t offset, std::string_view bytes) { return fail(EROFS); }
  virtual Result<> truncate(int64_t size) { return fail(EROFS); }

  // A stream has no position, and ignores offsets.
  virtual bool is_stream() const { return false; }
  virtual bool is_terminal() const { return false; }
};

// Paths are relative to the file system's root, which is "". The tree has resolved them: they hold
// no ".", ".." or symbolic link except as the last name, which is never followed. The tree has also
// checked what Linux would (existence, type, permission bits), so a file system only acts.
class FileSystem {
 public:
  using Path = const std::string&;

  virtual ~FileSystem() = default;

  virtual Result<FileStatus> stat(Path path) = 0;
  // Opens a regular file. `access` is O_RDONLY, O_WRONLY or O_RDWR.
  virtual Result<std::shared_ptr<File>> open(Path path, int access) = 0;
  virtual Result<std::vector<std::string>> list(Path path) { return fail(ENOTDIR); }
  virtual Result<std::string> read_link(Path path) { return fail(EINVAL); }

  virtual bool is_writable() const { return false; }
  virtual Result<std::shared_ptr<File>> create(Path path, uint32_t mode) { return fail(EPERM); }
  virtual Result<> make_directory(Path path, uint32_t mode) { return fail(EPERM); }
  virtual Result<> make_link(Path path, const std::string& target) { return fail(EPERM); }
  virtual Result<> remove(Path path, bool is_directory) { return fail(EPERM); }
  virtual Result<> rename(Path from, Path to) { return fail(EPERM); }
  virtual Result<> change_mode(Path path, uint32_t mode) { return fail(EPERM); }
  virtual Result<> change_times(Path path, int64_t accessed_ns, int64_t modified_ns) {
    return fail(EPERM);
  }
};

// `name` inside `folder`, for the tree's paths and a file system's alike.
inline std::string join(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && path.back() != '/') path += '/';
  return path += name;
}

struct SplitPath {
  std::string folder;
  std::string name;
};

// The inverse of join.
inline SplitPath split(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {"", std::string(path)};
  return {std::string(path.substr(0, slash == 0 ? 1 : slash)), std::string(path.substr(slash + 1))};
}

// Takes the first name off `path`, with the slashes around it.
inline std::string_view take_name(std::string_view& path) {
  const auto skip_slashes = [&] {
    while (path.starts_with('/')) path.remove_prefix(1);
  };
  skip_slashes();
  const std::string_view name = path.substr(0, path.find('/'));
  path.remove_prefix(name.size());
  skip_slashes();
  return name;
}

}  // namespace stockade::sandbox
