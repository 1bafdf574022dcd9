// Looks into, and changes, a task that is in a ptrace stop.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <string>

#include "sandbox/vfs/result.h"

namespace stockade::sandbox {

struct SystemCall {
  int64_t number = -1;
  std::array<uint64_t, 6> arguments{};

  // As the kernel reads an argument that is an int.
  int integer(size_t index) const { return static_cast<int>(arguments.at(index)); }
};

// Where the filter has stopped it.
SystemCall pending_call(pid_t task);
// Where the filter has stopped it: the call is not made, and returns `result`.
void skip_call(pid_t task, int64_t result);

// Of the call that has just returned. An error is a negative errno.
int64_t result_of_call(pid_t task);
void set_result_of_call(pid_t task, int64_t result);

uint64_t stack_pointer(pid_t task);

// Another thread can change these bytes at once, so only ever act on the copy.
Result<std::string> read_memory(pid_t task, uint64_t address, size_t size);
Result<std::string> read_path(pid_t task, uint64_t address);

}  // namespace stockade::sandbox
