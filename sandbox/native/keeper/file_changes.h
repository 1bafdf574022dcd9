// The changes to a file that Landlock does not govern: its mode, owner and times, and on older
// kernels its length.
//
// The program never makes these calls. The keeper opens the file that it means, checks where that
// very file lies, and changes it through the same descriptor, so there is nothing to swap between.
#pragma once

#include "sandbox/native/keeper/file_budget.h"

namespace stockade::sandbox {

// The outcome of the call, or nothing if it is not one of these.
std::optional<Result<>> change_file(pid_t task, const SystemCall& call,
                                    const std::vector<std::string>& writable, FileBudget& budget);

}  // namespace stockade::sandbox
