// A request is one byte on the doorbell with three descriptors. The reply is a process id or
// -errno.
#include "sandbox/worker/forking.h"

#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "sandbox/protocol/message.h"

namespace stockade::sandbox {
namespace {

using Ends = std::array<int, 3>;  // lifeline, doorbell, mailbox

Ends receive_ends() {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(Ends))];
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  ssize_t count = 0;
  while ((count = recvmsg(kDoorbellDescriptor, &message, 0)) < 0 && errno == EINTR) {
  }
  const cmsghdr* header = count == 1 ? CMSG_FIRSTHDR(&message) : nullptr;
  if (header == nullptr || header->cmsg_len != CMSG_LEN(sizeof(Ends))) _exit(EXIT_SUCCESS);
  Ends ends;
  std::memcpy(ends.data(), CMSG_DATA(header), sizeof ends);
  return ends;
}

void take_places(const Ends& ends) {
  const auto [lifeline, doorbell, mailbox] = ends;
  int number = 0;
  for (const int end : {lifeline, lifeline, lifeline, doorbell, mailbox}) {
    if (dup2(end, number++) < 0) _exit(kCannotStart);
  }
}

}  // namespace

void fork_workers() {
  // Descriptor 4 stays open, so that what is received has higher numbers than a worker's own.
  for (;;) {
    const Ends ends = receive_ends();
    // The worker is the controller's child, so that only the controller can free its id.
    auto id = static_cast<pid_t>(syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0));
    if (id < 0) id = -errno;
    if (id == 0) take_places(ends);
    for (const int end : ends) close(end);
    if (id == 0) return;
    send(kDoorbellDescriptor, &id, sizeof id, MSG_NOSIGNAL);
  }
}

}  // namespace stockade::sandbox
