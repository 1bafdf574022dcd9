// Host: the interpreter's only way to the world.
//
// Calls mirror Linux: the same flags (O_*, SEEK_*, S_IF*, R_OK), and a result that is not negative
// or else -errno. Descriptors are the host's own numbers; 0, 1 and 2 are the standard streams.
// No call allocates for the caller, keeps a pointer, throws, or runs Python code.
//
// A call that has to wait returns -EINTR once interrupted() is true: poll, then try again.
// A call that need not wait goes ahead regardless, so buffers can be flushed after a limit.
// Every default refuses, so an embedder overrides only what it gives.
#pragma once

#include <cerrno>
#include <cstdint>
#include <string_view>

#include "base/span.h"
#include "limits/interrupt.h"

namespace stockade::py {

struct FileStatus {
  uint32_t mode = 0;  // S_IF* and permission bits
  uint32_t links = 1;
  uint64_t device = 0;
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t accessed_ns = 0;  // since the Unix epoch
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;
};

struct DirectoryEntry {
  uint64_t inode = 0;
  uint32_t type = 0;  // the S_IF* bits of the entry itself, links not followed
  uint32_t name_size = 0;
  char name[256];
};

class Host {
 public:
  using Path = std::string_view;  // bytes; relative to the working directory unless it starts at /
  using Buffer = Span<uint8_t>;

  static constexpr int64_t kRefused = -ENOSYS;       // shown as "not available in the jail"
  static constexpr int64_t kOutsideJail = -EREMOTE;  // raised as JailError
  static constexpr size_t kLongestPath = 4096;
  // The buffer size that pays best: a call may be a message to another process.
  static constexpr size_t kPreferredTransfer = 64 << 10;

  virtual ~Host() = default;

  // The interpreter calls this before anything else, and with null when the jail ends.
  virtual void attach(Interrupt* interrupt) { interrupt_ = interrupt; }

  // Descriptors. read and write may be short at any size.
  virtual int64_t open(Path path, int flags, uint32_t mode) { return -ENOENT; }
  virtual int64_t close(int fd) { return -EBADF; }
  virtual int64_t read(int fd, Buffer into) { return -EBADF; }
  // Past the output limit: writes what fits, and after that raises Interrupt::kOutput and
  // returns -EINTR.
  virtual int64_t write(int fd, ByteView bytes) { return -EBADF; }
  virtual int64_t seek(int fd, int64_t offset, int whence) { return -ESPIPE; }
  virtual int64_t truncate(int fd, int64_t size) { return -EINVAL; }
  // dup2 onto `target`, or dup if that is negative.
  virtual int64_t dup(int fd, int target) { return kRefused; }
  virtual bool isatty(int fd) { return false; }
  virtual int64_t fstat(int fd, FileStatus& status) { return -EBADF; }
  // The next entry of a descriptor opened with O_DIRECTORY, never "." or "..": 1, or 0 at the end.
  virtual int64_t read_directory(int fd, DirectoryEntry& entry) { return -EBADF; }

  // Paths.
  virtual int64_t stat(Path path, bool follow_link, FileStatus& status) { return -ENOENT; }
  virtual int64_t access(Path path, int mode) { return -ENOENT; }
  virtual int64_t mkdir(Path path, uint32_t mode) { return kRefused; }
  virtual int64_t rmdir(Path path) { return kRefused; }
  virtual int64_t unlink(Path path) { return kRefused; }
  virtual int64_t rename(Path from, Path to) { return kRefused; }
  virtual int64_t chmod(Path path, uint32_t mode) { return kRefused; }
  virtual int64_t utime(Path path, int64_t accessed_ns, int64_t modified_ns) { return kRefused; }
  virtual int64_t symlink(Path target, Path link) { return kRefused; }
  virtual int64_t chdir(Path path) { return kRefused; }
  // These two give the length of the text, which has no terminator.
  virtual int64_t readlink(Path path, Buffer into) { return -ENOENT; }
  virtual int64_t getcwd(Buffer into) { return kRefused; }

  // Fills all of `into` with unpredictable bytes.
  virtual int64_t random(Buffer into) { return kRefused; }
  // 0 once the whole time has passed.
  virtual int64_t sleep(int64_t nanoseconds) { return kRefused; }
  // Shows `prompt` and lets a person edit one line. Gives its length with the newline, or 0 at
  // the end of input. When refused, the caller uses the standard streams instead.
  virtual int64_t read_line(std::string_view prompt, Buffer into) { return kRefused; }

 protected:
  Interrupt& interrupt() const { return *interrupt_; }
  bool interrupted() const {
    return interrupt_ != nullptr && (interrupt_->pending() & Interrupt::kEndsWaiting) != 0;
  }

 private:
  Interrupt* interrupt_ = nullptr;
};

}  // namespace stockade::py
