// What a worker does to itself before it runs anything. None of it needs privileges.
// Each function throws std::system_error if the kernel refuses.
#pragma once

#include <cstdint>

namespace stockade::sandbox {

// Stands for the worker's process id in the compiled filter. No real id is so large.
inline constexpr uint32_t kOwnProcessMark = 0x7a11'0c8d;

// From here on, the process is killed as soon as its controller is gone.
void tie_to_controller();

// Forbids core dumps and installs the system-call filter, for every thread and for good.
void confine_process();

}  // namespace stockade::sandbox
