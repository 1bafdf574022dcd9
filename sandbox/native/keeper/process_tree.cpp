// What both kinds of tree share.
#include "sandbox/native/keeper/process_tree.h"

#include <sys/resource.h>
#include <sys/wait.h>

namespace stockade::sandbox {

int ProcessTree::collect(pid_t task) {
  int status = 0;
  rusage usage{};
  wait4(task, &status, __WALL, &usage);
  findings_.peak_resident_bytes =
      std::max(findings_.peak_resident_bytes, static_cast<uint64_t>(usage.ru_maxrss) << 10);
  return status;
}

}  // namespace stockade::sandbox
