// The event is set and cleared under the lock, so it is set exactly while arrivals wait.
#include "calls/deferred_answers.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace stockade {

DeferredAnswers::DeferredAnswers() : event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (event_ < 0) throw std::system_error(errno, std::generic_category(), "cannot make an event");
}

DeferredAnswers::~DeferredAnswers() { ::close(event_); }

Completion DeferredAnswers::add(uint64_t ticket, size_t bytes, std::function<void()> abandon) {
  if (open_.insert({ticket, Open{bytes, std::move(abandon)}}).second) bytes_ += bytes;
  return [weak = weak_from_this(), ticket](Answer answer) {
    const std::shared_ptr<DeferredAnswers> self = weak.lock();
    if (!self || answer.kind == Answer::Kind::kPending) return;
    const std::lock_guard lock(self->mutex_);
    if (self->arrivals_.empty()) eventfd_write(self->event_, 1);
    self->arrivals_.push_back({ticket, std::move(answer)});
  };
}

std::optional<DeferredAnswers::Arrival> DeferredAnswers::take() {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (arrivals_.empty()) return std::nullopt;
    Arrival arrival = std::move(arrivals_.front());
    arrivals_.pop_front();
    if (eventfd_t count = 0; arrivals_.empty()) eventfd_read(event_, &count);
    lock.unlock();
    if (close(arrival.ticket)) return arrival;
  }
}

std::optional<DeferredAnswers::Open> DeferredAnswers::close(uint64_t ticket) {
  auto found = open_.extract(ticket);
  if (found.empty()) return std::nullopt;
  bytes_ -= found.mapped().bytes;
  return std::move(found.mapped());
}

void DeferredAnswers::abandon(uint64_t ticket) {
  if (const std::optional<Open> open = close(ticket); open && open->abandon) open->abandon();
}

void DeferredAnswers::abandon_all() {
  while (!open_.empty()) abandon(open_.begin()->first);
}

}  // namespace stockade
