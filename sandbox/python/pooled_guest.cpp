// A template runs only our own code, so it needs no confinement. Each worker confines itself before
// it says that it is ready.
#include "sandbox/python/pooled_guest.h"

#include <unistd.h>

#include <cstdio>
#include <map>

#include "allocator/pages/faults.h"
#include "calls/convert.h"
#include "interp/embed/interpreter.h"
#include "interp/host/stream_host.h"
#include "interp/vm/runtime.h"
#include "sandbox/protocol/calls.h"
#include "sandbox/python/controller_host.h"
#include "sandbox/worker/confinement.h"
#include "sandbox/worker/forking.h"
#include "sandbox/worker/worker.h"

namespace stockade::sandbox {
namespace {

using enum Operation;
using namespace std::chrono_literals;

// It passes through much of what a first call needs, and leaves no name behind.
constexpr std::string_view kRehearsal = R"(
def _(x):
    return [x * 2, {"a": f"{x}", "b": (x + 0.5, None)}, sum(i for i in range(3) if i < x)]
_(1 + 1), len(globals().pop("_").__name__)
)";

class PooledGuest final : public Guest, private py::Port {
 public:
  void preload() {
    make_interpreter();
    interpreter_->preload();
    rehearse();
  }

  void prepare(Link& link) override {
    link_ = &link;
    host_.emplace(link);
    link.listen_for_stop();
    if (!interpreter_) make_interpreter();
    interpreter_->refresh();
    confine_fault_reports();
  }

  Ending run(Link& link) override {
    // After a fork each page faults at its first use. Better now than in the first call.
    rehearse();
    for (;;) {
      CHECK(exchange({kReady}).operation == kReset);
      make_interpreter();
    }
  }

 private:
  void make_interpreter() { interpreter_.emplace(idle_host_, py::InterpreterSettings()); }

  void rehearse() {
    const Duration limit = link_ != nullptr ? Duration(1h) : 0ns;  // a template must have no timer
    const std::string inputs = to_encoded(std::map<std::string, int>{{"_", 0}});
    const Setup none;
    std::optional<Setup> setup;
    const std::string record =
        encode({.wants_text = true, .cpu = limit, .code = kRehearsal, .data = inputs}, &none);
    const stockade::Entry entry = decode_entry(record, setup);
    interpreter_->configure(host_ ? static_cast<py::Host&>(*host_) : idle_host_, {});
    const std::string ending = perform(entry).first;
    CHECK(!ending.empty());
  }

  // The record of how it ended, and the tail of its value.
  std::pair<std::string, Tail> perform(const stockade::Entry& entry) {
    py::Returned returned = interpreter_->call(entry, *this);
    const py::Ending& ending = returned.ending;
    const Usage usage{Duration(ending.cpu), Duration(ending.time), ending.peak_memory};
    const Tail value = returned.value;
    std::string text = std::move(returned.text);
    return {
        encode(Turn{.error = std::move(returned).error(), .text = std::move(text), .usage = usage}),
        value};
  }

  // Sends a request, and runs each entry that comes in place of its reply.
  Link::Reply exchange(const Message& request) {
    Link::Reply reply = link_->call(request);
    while (reply.operation == kEnter) {
      const auto [ending, value] = run_entry(receive_record(reply), request.operation == kReady);
      reply = link_->call({kReturn, {value.continues}, {ending, value.bytes}});
    }
    return reply;
  }

  std::pair<std::string, Tail> run_entry(const std::string& record, bool is_outermost) {
    std::optional<Setup> setup;
    const stockade::Entry entry = decode_entry(record, setup);
    if (setup) {
      interpreter_->configure(*host_, {.memory_limit = setup->memory_bytes,
                                       .path = std::move(setup->search_path),
                                       .environment = std::move(setup->environment)});
    }
    if (is_outermost) link_->renew_stop();
    return perform(entry);
  }

  // The result is the size of the whole, and the data its first part.
  std::string receive_record(const Link::Reply& first) {
    std::string record;
    record.reserve(first.result);
    record += first.data;
    while (std::ssize(record) < first.result) record += link_->call({kMore}).data;
    return record;
  }

  HostReply receive_reply(const Link::Reply& first) {
    return first.result == std::ssize(first.data) ? decode_host_reply(first.data)
                                                  : decode_host_reply(receive_record(first));
  }

  void send_part(Tail part) override { link_->call({kPart, {part.continues}, {part.bytes}}); }
  HostReply ask(Action action, uint64_t id, Tail operands) override {
    return receive_reply(
        exchange({kAsk,
                  {operands.continues, static_cast<int64_t>(action), static_cast<int64_t>(id)},
                  {operands.bytes}}));
  }
  HostReply await(Duration longest) override {
    return receive_reply(link_->call({kAwait, {longest.count()}}));
  }
  void abandon(uint64_t ticket) override {
    link_->call({kAbandon, {static_cast<int64_t>(ticket)}});
  }
  void release(std::string_view ids) override { link_->call({kRelease, {}, {ids}}); }

  // Until a jail's first entry. A worker uses it only for random bytes.
  class IdleHost final : public py::StreamHost {
    bool isatty(int fd) override { return false; }
  } idle_host_;
  Link* link_ = nullptr;
  std::optional<ControllerHost> host_;
  std::optional<py::Interpreter> interpreter_;
};

}  // namespace

void template_main(std::string_view kind) {
  PooledGuest guest;
  try {
    if (kind != kPreloadedTemplate && kind != kBareTemplate) {
      throw std::invalid_argument("this program is started by a controller");
    }
    tie_to_controller();
    py::Runtime::prepare_thread();
    if (kind == kPreloadedTemplate) guest.preload();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    _exit(kCannotStart);
  }
  fork_workers();
  worker_main(guest);
}

}  // namespace stockade::sandbox
