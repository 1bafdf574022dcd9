// What a controller needs to know about the Python worker.
#pragma once

namespace stockade::sandbox {

// It is installed beside the stockade command.
inline constexpr char kPythonWorkerName[] = "stockade-python";
// The native function beneath which Python frames run; see Profile.
inline constexpr char kPythonInterpreterEntry[] = "stockade::py::run";

}  // namespace stockade::sandbox
