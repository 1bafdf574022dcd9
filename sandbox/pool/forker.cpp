// The other side is worker/forking.cpp.
#include "sandbox/pool/forker.h"

#include <poll.h>
#include <sys/socket.h>

#include <cstring>
#include <optional>
#include <stdexcept>

namespace stockade::sandbox {
namespace {

constexpr int kPatienceMilliseconds = 60'000;

// A process id or -errno; nothing if the template is dead or stuck.
std::optional<pid_t> ask_for_worker(int socket, const WorkerEnds& ends) {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof ends)] = {};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  *header = {.cmsg_len = CMSG_LEN(sizeof ends), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &ends, sizeof ends);
  if (sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) != 1) return std::nullopt;

  pollfd watched{.fd = socket, .events = POLLIN};
  while (poll(&watched, 1, kPatienceMilliseconds) < 0 && errno == EINTR) {
  }
  pid_t id = 0;
  if (recv(socket, &id, sizeof id, MSG_DONTWAIT) != sizeof id) return std::nullopt;
  return id;
}

}  // namespace

std::unique_ptr<WorkerProcess> Forker::start_template() const {
  const char* kind = preloads_ ? kPreloadedTemplate : kBareTemplate;
  return std::make_unique<WorkerProcess>(
      [&](const WorkerEnds& ends) { return spawn_worker(program_, kind, ends); }, Message());
}

pid_t Forker::fork_worker(const WorkerEnds& ends) {
  const std::lock_guard lock(mutex_);
  if (is_closed_) throw std::runtime_error("the pool is closed");
  for (;;) {
    const bool is_new = !template_ && !successor_;
    if (!template_) {
      template_ = successor_ ? std::move(successor_) : start_template();
      made_ = 0;
    }
    if (share_ != 0 && made_ == share_ - share_ / 8) successor_ = start_template();
    const std::optional<pid_t> id = ask_for_worker(template_->channel().doorbell(), ends);
    if (id && *id < 0)
      throw std::system_error(-*id, std::generic_category(), "cannot fork a worker");
    if (id) {
      if (++made_ == share_) template_.reset();
      return *id;
    }
    const WorkerExit exit = std::exchange(template_, nullptr)->reap();
    if (is_new) throw cannot_start(exit);
  }
}

void Forker::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  template_.reset();
  successor_.reset();
}

}  // namespace stockade::sandbox
