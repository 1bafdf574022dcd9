// From the Host's calls to the protocol's operations.
#include "sandbox/python/controller_host.h"

#include <sys/stat.h>

#include <cstring>

namespace stockade::sandbox {
namespace {

using enum Operation;

// False if `data` is too short, as a policy's own reply can be.
bool read_status(std::string_view data, py::FileStatus& into) {
  FileStatus status;
  if (data.size() < sizeof status) return false;
  std::memcpy(&status, data.data(), sizeof status);
  into = {status.mode, status.links,       status.device,      status.inode,
          status.size, status.accessed_ns, status.modified_ns, status.changed_ns};
  return true;
}

}  // namespace

void ControllerHost::attach(Interrupt* interrupt) {
  Host::attach(interrupt);
  link_.attach(interrupt);
}

int64_t ControllerHost::open(Path path, int flags, uint32_t mode) {
  return ask({kOpen, {flags, mode}, {path}});
}

int64_t ControllerHost::close(int fd) { return ask({kClose, {fd}}); }

int64_t ControllerHost::read(int fd, Buffer into) { return link_.read(fd, into); }

int64_t ControllerHost::write(int fd, ByteView bytes) {
  return link_.write(fd, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

int64_t ControllerHost::seek(int fd, int64_t offset, int whence) {
  return ask({kSeek, {fd, offset, whence}});
}

int64_t ControllerHost::truncate(int fd, int64_t size) { return ask({kTruncate, {fd, size}}); }

int64_t ControllerHost::dup(int fd, int target) { return ask({kDup, {fd, target}}); }

bool ControllerHost::isatty(int fd) { return ask({kIsTerminal, {fd}}) == 1; }

int64_t ControllerHost::ask_for_status(const Message& request, py::FileStatus& status) {
  const Link::Reply reply = link_.call(request);
  if (reply.result < 0) return reply.result;
  return read_status(reply.data, status) ? 0 : -EIO;
}

int64_t ControllerHost::fstat(int fd, py::FileStatus& status) {
  return ask_for_status({kFileStat, {fd}}, status);
}

int64_t ControllerHost::stat(Path path, bool follow_link, py::FileStatus& status) {
  return ask_for_status({follow_link ? kStat : kLinkStat, {}, {path}}, status);
}

int64_t ControllerHost::read_directory(int fd, py::DirectoryEntry& entry) {
  const Link::Reply reply = link_.call({kReadDirectory, {fd}});
  if (reply.result <= 0) return reply.result;
  py::FileStatus status;
  if (!read_status(reply.data, status)) return -EIO;
  entry.inode = status.inode;
  entry.type = status.mode & S_IFMT;
  entry.name_size = reply.data.copy(entry.name, sizeof entry.name, sizeof(FileStatus));
  return 1;
}

int64_t ControllerHost::access(Path path, int mode) { return ask({kAccess, {mode}, {path}}); }

int64_t ControllerHost::mkdir(Path path, uint32_t mode) {
  return ask({kMakeDirectory, {mode}, {path}});
}

int64_t ControllerHost::rmdir(Path path) { return ask({kRemoveDirectory, {}, {path}}); }

int64_t ControllerHost::unlink(Path path) { return ask({kUnlink, {}, {path}}); }

int64_t ControllerHost::rename(Path from, Path to) { return ask({kRename, {}, {from, to}}); }

int64_t ControllerHost::chmod(Path path, uint32_t mode) {
  return ask({kChangeMode, {mode}, {path}});
}

int64_t ControllerHost::utime(Path path, int64_t accessed_ns, int64_t modified_ns) {
  return ask({kChangeTimes, {accessed_ns, modified_ns}, {path}});
}

int64_t ControllerHost::symlink(Path target, Path link) {
  return ask({kSymlink, {}, {target, link}});
}

int64_t ControllerHost::chdir(Path path) { return ask({kChangeDirectory, {}, {path}}); }

int64_t ControllerHost::readlink(Path path, Buffer into) {
  return link_.fetch({kReadLink, {}, {path}}, into);
}

int64_t ControllerHost::getcwd(Buffer into) { return link_.fetch({kWorkingDirectory}, into); }

int64_t ControllerHost::random(Buffer into) {
  for (Buffer rest = into; !rest.empty();) {
    if (rest.size() > kLargestTransfer && interrupted()) return -EINTR;
    const int64_t count = link_.fetch({kRandom, {std::ssize(rest)}}, rest);
    if (count <= 0) return count == 0 ? -EIO : count;
    rest = rest.from(count);
  }
  return std::ssize(into);
}

int64_t ControllerHost::sleep(int64_t nanoseconds) { return link_.sleep(nanoseconds); }

int64_t ControllerHost::read_line(std::string_view prompt, Buffer into) {
  return link_.job().entry == Entry::kPrompt ? link_.read_line(prompt, {}, into) : kRefused;
}

}  // namespace stockade::sandbox
