// ControllerHost: the interpreter's Host in a worker. Each call is a message to the controller.
#pragma once

#include "interp/host/host.h"
#include "sandbox/worker/link.h"

namespace stockade::sandbox {

class ControllerHost final : public py::Host {
 public:
  explicit ControllerHost(Link& link) : link_(link) {}

  void attach(Interrupt* interrupt) override;

  int64_t open(Path path, int flags, uint32_t mode) override;
  int64_t close(int fd) override;
  int64_t read(int fd, Buffer into) override;
  int64_t write(int fd, ByteView bytes) override;
  int64_t seek(int fd, int64_t offset, int whence) override;
  int64_t truncate(int fd, int64_t size) override;
  int64_t dup(int fd, int target) override;
  bool isatty(int fd) override;
  int64_t fstat(int fd, py::FileStatus& status) override;
  int64_t read_directory(int fd, py::DirectoryEntry& entry) override;

  int64_t stat(Path path, bool follow_link, py::FileStatus& status) override;
  int64_t access(Path path, int mode) override;
  int64_t mkdir(Path path, uint32_t mode) override;
  int64_t rmdir(Path path) override;
  int64_t unlink(Path path) override;
  int64_t rename(Path from, Path to) override;
  int64_t chmod(Path path, uint32_t mode) override;
  int64_t utime(Path path, int64_t accessed_ns, int64_t modified_ns) override;
  int64_t symlink(Path target, Path link) override;
  int64_t chdir(Path path) override;
  int64_t readlink(Path path, Buffer into) override;
  int64_t getcwd(Buffer into) override;

  int64_t random(Buffer into) override;
  int64_t sleep(int64_t nanoseconds) override;
  int64_t read_line(std::string_view prompt, Buffer into) override;

 private:
  int64_t ask(const Message& request) { return link_.call(request).result; }
  int64_t ask_for_status(const Message& request, py::FileStatus& status);

  Link& link_;
};

}  // namespace stockade::sandbox
