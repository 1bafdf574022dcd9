// Limits and Ctrl-C both arrive as signals. Every wait blocks them while it tests the Interrupt and
// lets ppoll unblock them, so that none can slip in between the test and the sleep.
#include "sandbox/worker/link.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <stdexcept>

#include "limits/watchdog.h"

namespace stockade::sandbox {
namespace {

// Ctrl-C is kept in the spare until a guest is attached.
Interrupt spare_interrupt;
std::atomic<Interrupt*> keyboard_target = &spare_interrupt;

void on_keyboard_signal(int signal) { keyboard_target.load()->raise(Interrupt::kKeyboard); }

const Channel* stoppable = nullptr;

// It may come late, during a later call.
void on_stop_signal(int signal) {
  Interrupt* target = keyboard_target.load();
  if (target != &spare_interrupt && stoppable->stop_requested()) target->raise(Interrupt::kOutput);
}

void listen_for(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
  sigaddset(&action.sa_mask, signal);
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
}

class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
  }
  ~SignalsHeld() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

  // Until `descriptor` is readable, which gives true, or a signal or the timeout.
  bool wait(int descriptor, const timespec* timeout) const {
    pollfd watched{.fd = descriptor, .events = POLLIN};
    return ppoll(&watched, 1, timeout, &before_) > 0;
  }

 private:
  sigset_t before_;
};

}  // namespace

Link::Link() : channel_(Channel::kWorker, kMailboxDescriptor, kDoorbellDescriptor) {
  close(kMailboxDescriptor);
  listen_for(kKeyboardSignal, on_keyboard_signal);
  const Message start = await_message();
  if (start.operation != Operation::kStart || start.numbers[0] != kProtocolVersion) {
    throw std::runtime_error("it speaks protocol " + std::to_string(kProtocolVersion) +
                             ", and its controller " + std::to_string(start.numbers[0]));
  }
  std::optional<Job> job = decode_job(start.strings[0]);
  if (!job) throw std::runtime_error("its job is malformed");
  job_ = *std::move(job);
  has_terminal_input_ = start.numbers[1] != 0;
}

void Link::attach(Interrupt* interrupt) {
  interrupt_ = interrupt;
  Interrupt* target = interrupt != nullptr ? interrupt : &spare_interrupt;
  keyboard_target = target;
  target->raise(spare_interrupt.pending());
  spare_interrupt.clear(Interrupt::kKeyboard);
}

void Link::listen_for_stop() {
  stoppable = &channel_;
  listen_for(kStopSignal, on_stop_signal);
}

void Link::renew_stop() {
  interrupt_->clear(Interrupt::kOutput);
  on_stop_signal(kStopSignal);
}

bool Link::is_interrupted() const {
  return interrupt_ != nullptr && (interrupt_->pending() & Interrupt::kEndsWaiting) != 0;
}

Message Link::await_message() {
  if (!channel_.spin_for_message()) {
    const SignalsHeld signals;
    while (channel_.prepare_to_sleep()) {
      if (is_interrupted() && !channel_.cancel_requested()) channel_.request_cancel();
      if (!signals.wait(channel_.doorbell(), nullptr)) continue;
      if (!channel_.answer_doorbell()) _exit(EXIT_FAILURE);
      if (channel_.has_message()) break;
      // It was a nudge, so one will come soon.
      channel_.expect_message();
      channel_.spin_for_message();
    }
  }
  const std::optional<Message> message = channel_.receive();
  CHECK(message.has_value());
  return *message;
}

Link::Reply Link::call(const Message& request) {
  if (request.strings[0].size() + request.strings[1].size() > kPayloadCapacity) {
    return {.result = -ENAMETOOLONG};
  }
  channel_.send(request);
  const Message reply = await_message();
  const auto [result, controller_cpu, flags] = reply.numbers;
  if (controller_cpu > 0) Watchdog::add_cpu(controller_cpu);
  if ((flags & kOutputSpent) != 0 && interrupt_ != nullptr) interrupt_->raise(Interrupt::kOutput);
  return {result, reply.strings[0], reply.operation};
}

int64_t Link::fetch(const Message& request, Span<uint8_t> into) {
  const Reply reply = call(request);
  if (reply.result < 0) return reply.result;
  if (reply.data.size() > into.size()) return -ERANGE;
  if (!reply.data.empty()) std::memcpy(into.data(), reply.data.data(), reply.data.size());
  return std::ssize(reply.data);
}

int64_t Link::fetch_from_person(const Message& request, Span<uint8_t> into) {
  Watchdog::pause_thread();
  const int64_t result = fetch(request, into);
  Watchdog::resume_thread();
  return result;
}

int64_t Link::read(int descriptor, Span<uint8_t> into) {
  const Message request{Operation::kRead, {descriptor, std::ssize(into)}};
  const bool waits_for_person =
      has_terminal_input_ && call({Operation::kIsTerminal, {descriptor}}).result == 1;
  return waits_for_person ? fetch_from_person(request, into) : fetch(request, into);
}

int64_t Link::write(int descriptor, std::string_view bytes) {
  return call({Operation::kWrite, {descriptor}, {bytes.substr(0, kLargestTransfer)}}).result;
}

int64_t Link::sleep(int64_t nanoseconds) {
  const Nanoseconds end = monotonic_time() + std::max<int64_t>(nanoseconds, 0);
  const SignalsHeld signals;
  for (Nanoseconds now = monotonic_time(); now < end; now = monotonic_time()) {
    if (is_interrupted()) return -EINTR;
    const timespec left = to_timespec(end - now);
    signals.wait(-1, &left);
  }
  return 0;
}

int64_t Link::read_line(std::string_view prompt, std::string_view notice, Span<uint8_t> into) {
  const Message request{
      Operation::kReadLine, {std::ssize(into)}, {prompt, notice.substr(0, kLongestErrorText)}};
  return has_terminal_input_ ? fetch_from_person(request, into) : fetch(request, into);
}

void Link::send_sample(const Sample& sample) { call({Operation::kSample, {}, {encode(sample)}}); }

void Link::finish(const Ending& ending) {
  channel_.send({Operation::kFinish, {}, {encode(ending)}});
  _exit(EXIT_SUCCESS);
}

}  // namespace stockade::sandbox
