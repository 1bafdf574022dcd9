// The core of an in-process jail is also its interpreter's Host and Port.
#include "interp/embed/jail.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "calls/jail_core.h"
#include "interp/embed/interpreter.h"
#include "interp/host/stream_host.h"

namespace stockade::interp {
namespace {

class LocalCore final : public JailCore, private py::StreamHost, private py::Port {
 public:
  explicit LocalCore(JailSettings settings)
      : JailCore(settings.limits, std::move(settings.objects)) {
    interpreter_.emplace(static_cast<Host&>(*this),
                         py::InterpreterSettings{.memory_limit = settings.limits.memory_bytes,
                                                 .environment = std::move(settings.environment)});
  }

 private:
  void begin_call(const Entry& entry, std::optional<std::string_view> input,
                  uint64_t output_bytes) override {
    interpreter_->interrupt().clear(Interrupt::kOutput);
    output_left_ = output_bytes == 0 ? UINT64_MAX : output_bytes;
    if (!input) return;
    input_ = *input;
    input_position_ = 0;
  }

  void enter(const Entry& entry, Turn& turn) override {
    py::Returned returned = interpreter_->call(entry, *this);
    const py::Ending& ending = returned.ending;
    turn.usage = {Duration(ending.cpu), Duration(ending.time), ending.peak_memory};
    if (ending.error) {
      turn.error = std::move(returned).error();
    } else {
      turn.value = whole_value(returned.value);
      turn.text = std::move(returned.text);
    }
  }

  void stop_entry() override { interpreter_->interrupt().raise(Interrupt::kOutput); }
  void retire() override { interpreter_.reset(); }

  int64_t read(int fd, Buffer into) override {
    if (fd != STDIN_FILENO) return -EBADF;
    const size_t count =
        input_.copy(reinterpret_cast<char*>(into.data()), into.size(), input_position_);
    input_position_ += count;
    return static_cast<int64_t>(count);
  }

  int64_t write(int fd, ByteView bytes) override {
    if (fd != STDOUT_FILENO && fd != STDERR_FILENO) return -EBADF;
    if (output_left_ == 0 && !bytes.empty()) {
      note_lost_output();
      return -EINTR;
    }
    const size_t size = std::min<uint64_t>({bytes.size(), output_left_, kLargestPart});
    output_left_ -= size;
    take_output(fd == STDERR_FILENO, {reinterpret_cast<const char*>(bytes.data()), size});
    return static_cast<int64_t>(size);
  }

  bool isatty(int fd) override { return false; }

  void send_part(Tail part) override { take_part(part); }
  HostReply ask(Action action, uint64_t id, Tail operands) override {
    return answer(action, id, operands);
  }
  void abandon(uint64_t ticket) override { abandon_answer(ticket); }
  void release(std::string_view ids) override { release_host_objects(ids); }

  // Nothing wakes a thread when its Interrupt is raised, so the wait is sliced.
  HostReply await(Duration longest) override {
    const auto end = std::chrono::steady_clock::now() + longest;
    for (;;) {
      if (HostReply reply = take_deferred(); reply.ticket != 0) return reply;
      if (interrupted() || std::chrono::steady_clock::now() >= end) return {};
      pollfd watched{.fd = deferred_descriptor(), .events = POLLIN};
      poll(&watched, 1, 1);
    }
  }

  std::string input_;
  size_t input_position_ = 0;
  uint64_t output_left_ = 0;
  std::optional<py::Interpreter> interpreter_;
};

}  // namespace

Jail::Jail(JailSettings settings) : BasicJail(std::make_shared<LocalCore>(std::move(settings))) {}

}  // namespace stockade::interp
