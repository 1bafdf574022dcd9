// The controller's side of a pooled worker's conversation.
#include "sandbox/pool/pooled_core.h"

#include <poll.h>

#include <algorithm>
#include <csignal>

namespace stockade::sandbox {
namespace {

using enum Operation;
using Clock = std::chrono::steady_clock;

CallStatus call_status_of(Status status) {
  switch (status) {
    case Status::kMemory:
      return CallStatus::kMemory;
    case Status::kCpu:
      return CallStatus::kCpu;
    case Status::kWall:
      return CallStatus::kTime;
    default:
      return CallStatus::kCrashed;
  }
}

void check_environment(const std::vector<std::string>& environment) {
  for (const std::string& entry : environment) {
    if (entry.starts_with('=') || !entry.contains('=') || entry.contains('\0')) {
      throw std::invalid_argument("'" + entry + "' is not NAME=VALUE");
    }
  }
}

}  // namespace

PooledCore::PooledCore(std::shared_ptr<Workers> workers, JailSettings settings,
                       const Margins& margins, const std::function<bool()>& keep_waiting)
    : JailCore(settings.limits, std::move(settings.objects)),
      workers_(std::move(workers)),
      patience_(margins.time),
      settings_{.output = [this](std::string_view bytes) { take_output(false, bytes); },
                .error = [this](std::string_view bytes) { take_output(true, bytes); },
                .policy = std::move(settings.policy)},
      setup_({settings.limits.memory_bytes, std::move(settings.environment),
              std::move(settings.search_path)}) {
  check_environment(setup_->environment);
  const auto quota = std::make_shared<Quota>(settings.file_bytes);
  for (const Mount& mount : settings.mounts) add_mount(tree_, mount, quota);
  memory_files_ = complete_tree(tree_, quota);

  worker_ = workers_->take(keep_waiting);
  process_id_ = worker_->process.id();
  if (worker_->jails_served == 0) worker_->process.channel().expect_message();
  worker_->supervisor.on_check([this] { watch_caller(); });
  session_.emplace(settings_, job_, tree_, worker_->supervisor, worker_->process.channel());
}

void PooledCore::retire() {
  session_.reset();
  worker_->supervisor.on_check(nullptr);
  workers_->give_back(std::move(worker_), !death_ && open_entries_ == 0);
}

void PooledCore::begin_call(const stockade::Entry& entry, std::optional<std::string_view> input,
                            uint64_t output_bytes) {
  if (input) settings_.input = std::string(*input);
  session_->begin_call(output_bytes, input.has_value());
  // The worker holds the entry's own bytes beside the jail's memory.
  const uint64_t memory = limits().memory_bytes;
  worker_->supervisor.begin_call(
      {memory == 0 ? 0 : std::max(memory, memory + entry.data.size()), entry.cpu, entry.time});
  worker_->process.channel().set_stop(false);
  refused_at_.reset();
}

void PooledCore::stop_entry() {
  worker_->process.channel().set_stop(true);
  kill(process_id_, kStopSignal);
}

void PooledCore::watch_caller() {
  check_on_caller();
  if (!is_refused()) return;
  if (!refused_at_) refused_at_ = Clock::now();
  if (Clock::now() - *refused_at_ > patience_) {
    worker_->supervisor.stop(Status::kCrashed,
                             "the worker was killed, as it did not stop when told to");
  }
}

void PooledCore::enter(const stockade::Entry& entry, Turn& turn) {
  ++open_entries_;
  send_record(kEnter, encode(entry, setup_ ? &*setup_ : nullptr));
  setup_.reset();
  while (!death_) {
    if (is_inherited()) throw std::logic_error("a child of fork() cannot finish its parent's call");
    const std::optional<Message> message = worker_->supervisor.next_message();
    if (!message) {
      note_death();
    } else if (handle(*message, turn)) {
      --open_entries_;
      return;
    }
  }
  turn = *death_;
}

bool PooledCore::handle(const Message& message, Turn& turn) {
  const auto [first, second, third] = message.numbers;
  switch (message.operation) {
    case kReturn:
      if (!decode_turn(std::string(message.strings[0]), turn)) {
        worker_->supervisor.stop(Status::kCrashed, "the worker sent a malformed ending");
        return false;
      }
      if (!turn.error) turn.value = whole_value({message.strings[1], first != 0});
      return true;
    case kMore:
      send_more(kMore);
      break;
    case kPart:
      take_part({message.strings[0], first != 0});
      reply(kPart);
      break;
    case kAsk:
      send_record(kAsk, encode(answer(static_cast<Action>(second), third,
                                      {message.strings[0], first != 0})));
      break;
    case kAwait:
      send_record(kAwait, encode(await_deferred(Duration(first))));
      break;
    case kAbandon:
      abandon_answer(first);
      reply(kAbandon);
      break;
    case kRelease:
      release_host_objects(std::string(message.strings[0]));
      reply(kRelease);
      break;
    default:
      session_->answer(message);
      if (session_->lost_output()) note_lost_output();
  }
  return false;
}

HostReply PooledCore::await_deferred(Duration longest) {
  HostReply reply = take_deferred();
  const Duration wait = std::min<Duration>(longest, std::chrono::days(1));
  if (reply.ticket != 0 || wait <= Duration()) return reply;
  const Clock::time_point end = Clock::now() + wait;
  while (reply.ticket == 0 &&
         worker_->supervisor.wait_at_most(deferred_descriptor(), POLLIN, end - Clock::now())) {
    reply = take_deferred();
  }
  return reply;
}

void PooledCore::reply(Operation operation, int64_t result, std::string_view data) {
  if (is_inherited()) return;
  // An entry brings no bill and no refusal: its call has yet to start.
  const Duration bill = operation == kEnter ? Duration() : worker_->supervisor.take_bill();
  worker_->process.channel().send(
      {operation,
       {result, bill.count(), is_refused() && operation != kEnter ? kOutputSpent : 0},
       {data}});
}

void PooledCore::send_record(Operation operation, std::string record) {
  outgoing_ = std::move(record);
  sent_ = 0;
  send_more(operation);
}

void PooledCore::send_more(Operation operation) {
  const std::string_view part = std::string_view(outgoing_).substr(sent_, kLargestPart);
  reply(operation, std::ssize(outgoing_), part);
  sent_ += part.size();
  if (sent_ == outgoing_.size() && sent_ > kLargestPart) {
    std::string().swap(outgoing_);
    sent_ = 0;
  }
}

void PooledCore::note_death() {
  const Stop& stop = worker_->supervisor.stopped().value();
  mark_dead("the worker was lost");  // first, since its id is about to be freed
  const WorkerExit exit = worker_->process.reap();
  const std::string reason = stop.reason.empty() ? cause_of_death(exit.wait_status) : stop.reason;
  mark_dead(reason);
  CallError error = failure(call_status_of(stop.status), reason);
  error.traceback.insert(0, exit.last_words);
  death_ = {.error = std::move(error), .killed = stop.status != Status::kCrashed};
}

}  // namespace stockade::sandbox
