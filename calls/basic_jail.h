// BasicJail: the calls that an in-process jail and a pooled one share.
#pragma once

#include <memory>
#include <string_view>

#include "calls/call.h"
#include "calls/host_objects.h"

namespace stockade {

class BasicJail {
 public:
  virtual ~BasicJail() = default;

  // Binds `inputs`, an encoded dict or nothing, and runs `code` in `__main__`, whose names last.
  // The value is that of a final expression. `await` may stand at the top level.
  Turn run(std::string_view code, std::string_view inputs = {}, const CallOptions& options = {});

  // Acts on the object of a guest reference. A coroutine that a call gives is run to its end.
  Turn operate(Action action, uint64_t id, std::string_view operands,
               const CallOptions& options = {});
  // Each guest reference that is decoded has an id of its own, which keeps its object alive until
  // this is called. It never waits, and is safe from any thread at any time.
  void release(uint64_t id);

  // Ends the running call, if there is one, as kCancelled. Safe from any thread.
  void cancel();

  // Summed over the jail's life.
  Usage usage() const;
};

}  // namespace stockade
