// HostObjects: the host's objects that a jail holds references to.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "calls/call.h"

namespace stockade {

struct Answer {
  enum class Kind : uint8_t { kValue, kError, kPending };

  static Answer of(std::string encoded) { return {Kind::kValue, std::move(encoded)}; }
  // The jail raises the builtin class `type`, or else a new class of that name under `base`.
  static Answer error(std::string_view type, std::string_view message,
                      std::string_view base = "Exception");
  // The jail gets an awaitable. Only for Action::kCall, after HostRequest::defer().
  static Answer pending() { return {Kind::kPending, {}}; }

  Kind kind = Kind::kValue;
  std::string encoded;
};

// Gives a deferred request its answer, once, from any thread. It does nothing if that comes too
// late, even after the jail has gone.
using Completion = std::function<void(Answer)>;

class HostRequest {
 public:
  // The jail chose all three, and may be hostile. `operands` lasts until operate() returns.
  Action action{};
  uint64_t id = 0;
  std::string_view operands;

  // `abandon` is called, on the jail's calling thread, if nobody will use the answer: the program
  // has cancelled its wait, or the call has ended.
  virtual Completion defer(std::function<void()> abandon) = 0;

 protected:
  ~HostRequest() = default;
};

// Called on the thread that is calling the jail. It may call that jail again from operate().
class HostObjects {
 public:
  // Ids from here up belong to BasicJail::define.
  static constexpr uint64_t kFirstReservedId = uint64_t{1} << 40;

  virtual ~HostObjects() = default;

  // A std::exception reaches the program as a RuntimeError with its what().
  virtual Answer operate(HostRequest& request) = 0;
  // The jail has dropped `count` of the references to `id` that it was sent. It may lie, and it
  // says nothing of what it holds when it ends.
  virtual void release(uint64_t id, uint64_t count) {}
};

}  // namespace stockade
