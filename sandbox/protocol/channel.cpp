// The mailbox's turn-taking. A sender stores `sent` and then loads `asleep`, a sleeper does the
// reverse, and all four are sequentially consistent, so no wake-up is lost.
#include "sandbox/protocol/channel.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <system_error>
#include <utility>

namespace stockade::sandbox {
namespace {

constexpr std::chrono::microseconds kSpin{40};
constexpr std::chrono::microseconds kLongSpin{200};
constexpr uint32_t kMostSkippedSpins = 256;

std::atomic_ref<uint32_t> shared(uint32_t& word) { return std::atomic_ref(word); }

}  // namespace

Channel::Channel(Side side, int mailbox, int doorbell) : side_(side), doorbell_(doorbell) {
  void* memory = mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, mailbox, 0);
  if (memory == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot map the mailbox");
  }
  mailbox_ = static_cast<Mailbox*>(memory);
}

Channel::~Channel() { munmap(mailbox_, sizeof(Mailbox)); }

void Channel::send(const Message& message) {
  Mailbox::Header header{.operation = static_cast<uint32_t>(message.operation)};
  std::ranges::copy(message.numbers, header.numbers);
  size_t offset = 0;
  for (size_t i = 0; i < message.strings.size(); ++i) {
    const std::string_view text = message.strings[i];
    char* place = payload().window(offset, text.size()).data();
    if (!text.empty() && text.data() != place) std::memmove(place, text.data(), text.size());
    header.sizes[i] = static_cast<uint32_t>(text.size());
    offset += text.size();
  }
  mailbox_->header = header;
  if (side_ == kWorker) shared(mailbox_->cancel).store(0, std::memory_order_relaxed);
  shared(mailbox_->sent[side_]).store(++sent_);
  if (shared(mailbox_->asleep[peer()]).exchange(0) != 0) ring();
}

std::optional<Message> Channel::receive() {
  if (shared(mailbox_->sent[peer()]).load() != ++received_) return std::nullopt;
  Mailbox::Header header = mailbox_->header;
  asm volatile("" : "+m"(header));  // the compiler must not go back to the shared original
  if (header.operation >= std::size(kOperations) ||
      uint64_t{header.sizes[0]} + header.sizes[1] > kPayloadCapacity) {
    return std::nullopt;
  }
  return Message{
      .operation = static_cast<Operation>(header.operation),
      .numbers = std::to_array(header.numbers),
      .strings = {std::string_view(mailbox_->payload, header.sizes[0]),
                  std::string_view(mailbox_->payload + header.sizes[0], header.sizes[1])}};
}

bool Channel::has_message() const { return shared(mailbox_->sent[peer()]).load() != received_; }

bool Channel::spin_for_message() {
  if (spins_to_skip_ > 0) {
    --spins_to_skip_;
    return has_message();
  }
  const auto end =
      std::chrono::steady_clock::now() + (std::exchange(is_expecting_, false) ? kLongSpin : kSpin);
  while (!has_message()) {
    if (std::chrono::steady_clock::now() > end) {
      spins_to_skip_ = skip_after_miss_;
      skip_after_miss_ = std::min(skip_after_miss_ * 2, kMostSkippedSpins);
      return false;
    }
  }
  skip_after_miss_ = 1;
  return true;
}

bool Channel::prepare_to_sleep() {
  shared(mailbox_->asleep[side_]).store(1);
  return !has_message();
}

bool Channel::answer_doorbell() {
  char rings[256];
  const ssize_t count = recv(doorbell_, rings, sizeof rings, MSG_DONTWAIT);
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

void Channel::request_cancel() {
  shared(mailbox_->cancel).store(1);
  ring();
}

bool Channel::cancel_requested() const { return shared(mailbox_->cancel).load() != 0; }

void Channel::set_stop(bool stop) {
  if (stop != stop_requested()) shared(mailbox_->stop).store(stop ? 1 : 0);
}

bool Channel::stop_requested() const { return shared(mailbox_->stop).load() != 0; }

bool Channel::nudge() {
  return shared(mailbox_->asleep[peer()]).load() != 0 ? ring() : answer_doorbell();
}

void Channel::expect_message() {
  spins_to_skip_ = 0;
  is_expecting_ = true;
}

// A failure needs no handling: a full socket is already ringing, and a closed one shows in poll.
bool Channel::ring() const {
  return ::send(doorbell_, "!", 1, MSG_DONTWAIT | MSG_NOSIGNAL) > 0 || errno != EPIPE;
}

}  // namespace stockade::sandbox
