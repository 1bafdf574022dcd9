// What passes between the host's side of a call and the interpreter's, in-process or in messages.
#pragma once

#include <cstdint>
#include <string_view>

#include "calls/host_objects.h"

namespace stockade {

// One way into a jail, with its limits settled. Zero is no limit.
struct Entry {
  enum class Kind : uint8_t {
    kRun,      // `data` is the inputs, or nothing
    kCompile,  // the same, for code that makes a function, which is the value
    kOperate,  // `data` is the operands
  };

  Kind kind = Kind::kRun;
  Action action{};
  bool wants_value = true;
  bool wants_text = false;
  uint64_t id = 0;
  Duration cpu{};
  Duration time{};
  std::string_view code;
  std::string_view data;
  std::string_view released;  // ids of guest references, 8 bytes each
};

// The end of an encoded value, whose earlier parts, if it has any, have been sent ahead.
struct Tail {
  std::string_view bytes;
  bool continues = false;
};

struct HostReply {
  uint64_t ticket = 0;  // of a pending answer, or of the deferred one that has come; otherwise 0
  Answer answer = Answer::pending();
  std::string released = {};  // as in Entry
};

// The largest part of a value that is sent at once.
inline constexpr size_t kLargestPart = 256 << 10;

}  // namespace stockade
