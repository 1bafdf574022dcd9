// Call: one wait in C++ on behalf of Python, and the ways back into Python during it.
//
// No C++ jail holds a Python object, so cycles through host functions can be collected. A jail's
// requests find their Host through the thread's innermost Call.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <stop_token>

#include "calls/host_objects.h"
#include "python/native/bridge.h"

namespace stockade::python {

// Cancels calls from any thread.
struct Stop {
  std::stop_source source;
};

// What Host.operate gives when the answer will come later. Host.start then gets the Reply.
struct Pending {
  uint64_t ticket;
};

// The answer to a call of an async host function.
class Reply {
 public:
  Reply(Completion completion, uint64_t id) : completion_(std::move(completion)), id_(id) {}

  // Sends what `produce()` returns or raises.
  void send(nb::handle host, nb::handle produce);

 private:
  Completion completion_;
  uint64_t id_;
};

class Call {
 public:
  // `abort` must end the work soon. It is called if Python raises what the jail may not catch.
  Call(nb::handle host, const Stop* stop, std::function<void()> abort = {})
      : host_(host), stop_(stop), abort_(std::move(abort)) {}

  // Runs `work` without the GIL. An exception from Python's side takes the place of its outcome.
  void run(const std::function<void()>& work);

  // The rest is for use during run().

  // Runs signal handlers. False if the call should end.
  bool keep_waiting();
  // Passes each piece to `write`, as bytes.
  std::function<void(std::string_view)> sink(nb::handle write);

  static std::shared_ptr<HostObjects> objects();

 private:
  class Objects;

  void enter_python(const auto& work);
  Answer answer(HostRequest& request);
  Answer defer(HostRequest& request, uint64_t ticket);

  nb::handle host_;
  const Stop* stop_;
  std::function<void()> abort_;
  Unlocked* unlocked_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace stockade::python
