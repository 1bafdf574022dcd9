// stockade-keeper: the parent of one native program, between it and the host that asked for it.
//
// It is a process of its own so that it can adopt orphans, wait for any child, and clean up after
// a host that was killed. Its one argument is the number of its channel (sandbox/native/orders.h),
// and its standard streams are the program's.
#include <fcntl.h>
#include <sys/prctl.h>

#include <memory>

#include "sandbox/native/keeper/free_tree.h"
#include "sandbox/native/keeper/traced_tree.h"
#include "sandbox/native/keeper/watch.h"
#include "sandbox/protocol/message.h"

namespace stockade::sandbox {
namespace {

// So that a pipe closes when the program closes it.
void let_go_of_streams() {
  const Descriptor nothing(or_throw(open("/dev/null", O_RDWR), "cannot open /dev/null"));
  dup2(nothing.get(), STDIN_FILENO);
  dup2(nothing.get(), STDOUT_FILENO);
  dup2(nothing.get(), STDERR_FILENO);
}

Verdict keep(const Orders& orders, int channel, const sigset_t& original_mask) {
  or_throw(prctl(PR_SET_CHILD_SUBREAPER, 1), "cannot adopt orphans");
  or_throw(access("/proc/self/status", R_OK), "cannot measure a program without /proc");
  Launch launch(orders);
  const pid_t first = launch.fork_process(original_mask);
  let_go_of_streams();
  std::unique_ptr<ProcessTree> tree;
  if (orders.job.is_confined) {
    tree = std::make_unique<TracedTree>(first, orders.job, launch.writable());
  } else {
    tree = std::make_unique<FreeTree>(first);
  }
  Watch watch(orders, launch, *tree, channel);
  launch.release();
  return watch.run();
}

}  // namespace
}  // namespace stockade::sandbox

int main(int count, char** arguments) {
  using namespace stockade::sandbox;
  sigset_t all;
  sigset_t original_mask;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &original_mask);
  std::signal(SIGCHLD, SIG_DFL);  // an inherited SIG_IGN would lose the program's exit status

  const int channel = count == 2 ? static_cast<int>(std::strtol(arguments[1], nullptr, 10)) : -1;
  const std::optional<Orders> orders = receive_orders(channel);
  if (!orders || fcntl(channel, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("stockade-keeper: only stockade can start this program\n", stderr);
    return kCannotStart;
  }
  try {
    send_verdict(channel, keep(*orders, channel, original_mask));
  } catch (const std::exception& error) {
    send_verdict(channel, {.failure = error.what()});
  }
}
