// Port: the interpreter's way to the host's objects, as Host is its way to files.
//
// A port that will not go on raises Interrupt::kOutput, whatever its reason, and the call ends.
#pragma once

#include <cstdint>
#include <string_view>

#include "calls/entry.h"

namespace stockade::py {

class Port {
 public:
  // A part of the value that the next ask(), or the end of the call, completes.
  virtual void send_part(Tail part) = 0;
  // The host may call the interpreter again meanwhile. Pending with no ticket is a refusal.
  virtual HostReply ask(Action action, uint64_t id, Tail operands) = 0;
  // The next pending answer to come, or no ticket on an interrupt or after so long.
  virtual HostReply await(Duration longest) = 0;
  virtual void abandon(uint64_t ticket) = 0;
  // Ids of host references, 8 bytes each.
  virtual void release(std::string_view ids) = 0;

 protected:
  ~Port() = default;
};

}  // namespace stockade::py
