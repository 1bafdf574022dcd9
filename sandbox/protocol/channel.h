// Channel: one end of the link between a worker and its controller.
//
// The two sides take turns to put one message in a mailbox of shared memory. A side that waits
// spins briefly, then sleeps on a socket, the doorbell, which the other side rings.
//
// The peer can rewrite the mailbox at any moment. So receive() copies the header once and checks
// the copy, and whoever interprets a string must copy it first.
#pragma once

#include <cstdint>
#include <optional>

#include "base/span.h"
#include "sandbox/protocol/message.h"

namespace stockade::sandbox {

struct Mailbox {
  struct Header {
    uint32_t operation;
    uint32_t sizes[2];
    uint32_t reserved;
    int64_t numbers[3];
  };

  uint32_t sent[2];    // by side: how many messages it has sent
  uint32_t asleep[2];  // by side: whether it needs the doorbell
  uint32_t cancel;     // the worker would like the request it is waiting on to give up
  uint32_t stop;       // the controller wants the running call of a pooled worker to end
  Header header;
  char payload[kPayloadCapacity];
};
static_assert(sizeof(Mailbox) == 64 + kPayloadCapacity);

class Channel {
 public:
  enum Side : uint8_t { kWorker, kController };

  // Maps the memory file `mailbox`. Both descriptors stay the caller's to close.
  Channel(Side side, int mailbox, int doorbell);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  int doorbell() const { return doorbell_; }
  // A first string that is built here is sent without a copy.
  Span<char> payload() const { return {mailbox_->payload, kPayloadCapacity}; }

  void send(const Message& message);
  // The waiting message, or nothing if it is malformed. Its strings last until the next send.
  std::optional<Message> receive();

  bool has_message() const;
  // Whether a message came within some microseconds. It tries less often when that does not pay.
  bool spin_for_message();
  // False if a message came meanwhile. Otherwise the peer will ring: poll the doorbell.
  bool prepare_to_sleep();
  // To be called once the doorbell is readable. False if the peer has gone.
  bool answer_doorbell();

  void request_cancel();
  bool cancel_requested() const;
  void set_stop(bool stop);
  bool stop_requested() const;

  // Wakes the peer, so that it is spinning when a message comes. False if it has gone.
  bool nudge();
  // The next spin takes place, and lasts long enough for a sleeping peer to wake.
  void expect_message();

 private:
  Side peer() const { return side_ == kWorker ? kController : kWorker; }
  bool ring() const;

  Mailbox* mailbox_;
  Side side_;
  int doorbell_;
  uint32_t sent_ = 0;
  uint32_t received_ = 0;
  uint32_t spins_to_skip_ = 1;  // the first message waits for a process to start
  uint32_t skip_after_miss_ = 1;
  bool is_expecting_ = false;
};

}  // namespace stockade::sandbox
