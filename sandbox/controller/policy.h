// Policy: the host's say in each operation that a worker asks for.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "sandbox/protocol/message.h"

namespace stockade::sandbox {

// The controller's own copy of a message. docs/protocol.md gives each operation's fields.
struct Request {
  Operation operation{};
  std::array<int64_t, 3> numbers{};
  std::array<std::string, 2> strings{};
};

struct Reply {
  int64_t result = 0;  // or -errno
  std::string data;
};

inline Reply refuse(int error) { return {.result = -error}; }

// Returns a reply to answer in the controller's place, or nothing to let the request go ahead with
// whatever changes it has made. Paths reach it absolute and free of ".", ".." and links, so a rule
// about a path holds however the program spells it.
using Policy = std::function<std::optional<Reply>(Request&)>;

// One line for a person, such as `open("/tmp/a", 0o0, 0o666) = 3`. It is plain ASCII.
std::string describe(const Request& request, int64_t result);

}  // namespace stockade::sandbox
