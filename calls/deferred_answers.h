// DeferredAnswers: the requests of one call that the host has yet to answer, by ticket.
//
// Any thread may complete one. The rest is for the thread that is calling the jail.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "calls/host_objects.h"

namespace stockade {

class DeferredAnswers : public std::enable_shared_from_this<DeferredAnswers> {
 public:
  struct Arrival {
    uint64_t ticket;
    Answer answer;
  };

  // Throws std::system_error if it can get no descriptor.
  DeferredAnswers();
  DeferredAnswers(const DeferredAnswers&) = delete;
  ~DeferredAnswers();

  // Readable when take() may have something.
  int descriptor() const { return event_; }
  // Of those not yet taken: how many there are, and the size of their operands.
  size_t count() const { return open_.size(); }
  size_t bytes() const { return bytes_; }

  Completion add(uint64_t ticket, size_t bytes, std::function<void()> abandon);
  std::optional<Arrival> take();
  void abandon(uint64_t ticket);
  void abandon_all();

 private:
  struct Open {
    size_t bytes;
    std::function<void()> abandon;
  };

  std::optional<Open> close(uint64_t ticket);

  std::map<uint64_t, Open> open_;
  size_t bytes_ = 0;
  int event_;
  std::mutex mutex_;
  std::deque<Arrival> arrivals_;
};

}  // namespace stockade
