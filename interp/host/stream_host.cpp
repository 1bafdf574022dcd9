// StreamHost's calls. Nothing wakes a thread when its Interrupt is raised, so waits are sliced.
#include "interp/host/stream_host.h"

#include <poll.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace stockade::py {
namespace {

constexpr std::chrono::milliseconds kSlice{1};

int64_t result_or_errno(int64_t result) { return result < 0 ? -errno : result; }

}  // namespace

int StreamHost::real_descriptor(int fd) const {
  const int descriptors[] = {streams_.input, streams_.output, streams_.error};
  return fd >= 0 && fd <= STDERR_FILENO ? descriptors[fd] : -1;
}

bool StreamHost::wait_until_ready(int descriptor, short events) const {
  pollfd watched{.fd = descriptor, .events = events};
  while (::poll(&watched, 1, static_cast<int>(kSlice.count())) <= 0) {
    if (interrupted()) return false;
  }
  return true;
}

int64_t StreamHost::close(int fd) { return real_descriptor(fd) < 0 ? -EBADF : 0; }

int64_t StreamHost::read(int fd, Buffer into) {
  if (fd != STDIN_FILENO || streams_.input < 0) return -EBADF;
  if (!wait_until_ready(streams_.input, POLLIN)) return -EINTR;
  return result_or_errno(::read(streams_.input, into.data(), into.size()));
}

int64_t StreamHost::write(int fd, ByteView bytes) {
  const int descriptor = real_descriptor(fd);
  if (fd == STDIN_FILENO || descriptor < 0) return -EBADF;
  if (bytes.empty()) return 0;
  if (output_left_ == 0) {
    interrupt().raise(Interrupt::kOutput);
    return -EINTR;
  }
  if (!wait_until_ready(descriptor, POLLOUT)) return -EINTR;
  const auto size = std::min<uint64_t>({bytes.size(), output_left_, kPreferredTransfer});
  const int64_t written = result_or_errno(::write(descriptor, bytes.data(), size));
  if (written > 0) output_left_ -= static_cast<uint64_t>(written);
  return written;
}

bool StreamHost::isatty(int fd) { return ::isatty(real_descriptor(fd)) == 1; }

int64_t StreamHost::fstat(int fd, FileStatus& status) {
  if (real_descriptor(fd) < 0) return -EBADF;
  status = {.mode = (isatty(fd) ? S_IFCHR : S_IFIFO) | 0600U};
  return 0;
}

int64_t StreamHost::random(Buffer into) {
  for (Buffer rest = into; !rest.empty();) {
    const int64_t count = result_or_errno(::getrandom(rest.data(), rest.size(), 0));
    if (count < 0 && count != -EINTR) return count;
    if (count > 0) rest = rest.from(static_cast<size_t>(count));
  }
  return static_cast<int64_t>(into.size());
}

int64_t StreamHost::sleep(int64_t nanoseconds) {
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    const std::chrono::nanoseconds left =
        std::chrono::nanoseconds(nanoseconds) - (std::chrono::steady_clock::now() - start);
    if (left.count() <= 0) return 0;
    if (interrupted()) return -EINTR;
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(left, kSlice));
  }
}

}  // namespace stockade::py
