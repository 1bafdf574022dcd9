// Link: a worker's calls to its controller. One to a process.
//
// Results are not negative, or else -errno. A call that the controller has to wait for fails with
// EINTR once a limit or Ctrl-C is pending in the attached Interrupt.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/span.h"
#include "limits/interrupt.h"
#include "sandbox/protocol/channel.h"
#include "sandbox/protocol/job.h"

namespace stockade::sandbox {

class Link {
 public:
  struct Reply {
    int64_t result;
    std::string_view data;  // until the next call
    Operation operation{};  // the request's, unless a pooled worker is being entered or reset
  };

  // Takes over the descriptors that the worker was started with, and waits for the job.
  Link();

  const Job& job() const { return job_; }
  // Where Ctrl-C and the output limit are raised. Null detaches.
  void attach(Interrupt* interrupt);

  // From now on the controller's kStopSignal raises Interrupt::kOutput.
  void listen_for_stop();
  // For the start of a call: forgets the last one's stop, but not this one's.
  void renew_stop();

  Reply call(const Message& request);
  // As call, for a reply whose data belongs in `into`.
  int64_t fetch(const Message& request, Span<uint8_t> into);

  int64_t read(int descriptor, Span<uint8_t> into);
  int64_t write(int descriptor, std::string_view bytes);
  int64_t sleep(int64_t nanoseconds);
  // Shows `notice` on standard error, outside the output limit, and then reads a line.
  int64_t read_line(std::string_view prompt, std::string_view notice, Span<uint8_t> into);
  void send_sample(const Sample& sample);
  [[noreturn]] void finish(const Ending& ending);

 private:
  bool is_interrupted() const;
  Message await_message();
  int64_t fetch_from_person(const Message& request, Span<uint8_t> into);

  Channel channel_;
  Job job_;
  Interrupt* interrupt_ = nullptr;
  bool has_terminal_input_ = false;
};

}  // namespace stockade::sandbox
