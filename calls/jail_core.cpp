// A call from start to end: the turn, the limits, and the reasons for stopping it.
#include "calls/jail_core.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace stockade {
namespace {

using namespace std::chrono_literals;

constexpr Duration kDefaultCpu = 10s;
constexpr Duration kDefaultTime = 60s;
constexpr uint64_t kDefaultOutput = 64 << 20;
constexpr auto kPatience = 50ms;
constexpr size_t kDeepestCallback = 50;
constexpr size_t kMostDeferred = 100'000;

// The limit of one call, and whether it is what the jail's life has left.
struct Allowance {
  Duration amount;
  bool is_from_life;
};

Allowance allowance(std::optional<Duration> wanted, std::optional<Duration> per_call,
                    std::optional<Duration> life, Duration used, Duration fallback) {
  const Duration own = wanted.value_or(per_call.value_or(life ? 0ns : fallback));
  if (own < 0ns || life.value_or(0ns) < 0ns) throw std::invalid_argument("a limit is negative");
  if (life.value_or(0ns) == 0ns || (own != 0ns && own < *life - used)) return {own, false};
  return {*life - used, true};
}

std::string life_overrun(Duration used, const char* what, Duration limit) {
  using Seconds = std::chrono::duration<double>;
  char text[128];
  std::snprintf(text, sizeof text, "used %.3f s of %s in all; the jail's limit is %g s",
                Seconds(used).count(), what, Seconds(limit).count());
  return text;
}

// Keeps the frames of the jail's traceback, whose last line is the error that it knew of.
void replace_error(Turn& turn, CallStatus status, std::string message) {
  CallError error = failure(status, std::move(message));
  if (turn.error && turn.error->status > CallStatus::kMemory) {
    const std::string& traceback = turn.error->traceback;
    error.traceback.insert(0, traceback, 0, traceback.rfind('\n', traceback.size() - 2) + 1);
  }
  turn.error = std::move(error);
  turn.value.clear();
  turn.text.clear();
}

}  // namespace

CallError failure(CallStatus status, std::string message) {
  constexpr std::pair<const char*, const char*> kTypes[] = {
      {"", ""},
      {"RecursionError", "RecursionError"},
      {"MemoryError", "MemoryError"},
      {"CPULimitError", "CPULimitError"},
      {"TimeLimitError", "TimeLimitError"},
      {"OutputLimitError", "OutputLimitError"},
      {"CallLimitError", "LimitError"},
      {"CancelledError", "BaseException"},
      {"CrashedError", "Exception"},
  };
  const auto [type, base] = kTypes[static_cast<size_t>(status)];
  std::string line = type + (": " + message) + "\n";
  return {status, type, base, std::move(message), std::move(line)};
}

// The outermost call's state. Calls from within a host function share it.
struct JailCore::Running {
  const CallOptions& options;
  uint64_t output_bytes;
  uint64_t max_calls;
  uint64_t host_calls = 0;
  std::string output = {};
  std::string error_output = {};
  std::exception_ptr thrown = {};
};

class JailCore::Request final : public HostRequest {
 public:
  explicit Request(JailCore& core) : core_(core) {}

  Completion defer(std::function<void()> abandon) override {
    if (!core_.deferred_) core_.deferred_ = std::make_shared<DeferredAnswers>();
    if (ticket == 0) ticket = ++core_.last_ticket_;
    return core_.deferred_->add(ticket, operands.size(), std::move(abandon));
  }

  uint64_t ticket = 0;

 private:
  JailCore& core_;
};

JailCore::Turnstile::Turnstile(JailCore& core, const CallOptions& options)
    : core_(core), is_held_(core.turn_.try_lock()) {
  while (!is_held_) {
    if (options.stop.stop_requested() || (options.keep_waiting && !options.keep_waiting())) return;
    is_held_ = core.turn_.try_lock_for(kPatience);
  }
  ++core.turns_held_;
}

JailCore::Turnstile::~Turnstile() {
  if (!is_held_ || core_.is_inherited()) return;
  --core_.turns_held_;
  core_.turn_.unlock();
  core_.retire_if_closed();
}

JailCore::JailCore(const JailLimits& limits, std::shared_ptr<HostObjects> objects)
    : limits_(limits), objects_(std::move(objects)) {}

void JailCore::retire_if_closed() {
  if (!is_closed_) return;
  const std::unique_lock lock(turn_, std::try_to_lock);
  if (lock && turns_held_ == 0 && !std::exchange(is_retired_, true)) retire();
}

void JailCore::close() {
  if (is_inherited() || is_closed_.exchange(true)) return;
  cancel();
  retire_if_closed();
}

void JailCore::mark_dead(std::string reason) {
  const std::lock_guard lock(mutex_);
  can_interrupt_ = false;
  cause_of_death_ = std::move(reason);
  is_closed_ = true;
}

Turn JailCore::call(Entry entry, const CallOptions& options) {
  if (is_inherited()) {
    return {.error = failure(CallStatus::kCrashed,
                             "the jail belongs to the process that forked this one")};
  }
  const Turnstile turn(*this, options);
  if (!turn || options.stop.stop_requested()) {
    return {.error = failure(CallStatus::kCancelled, "the call was cancelled")};
  }
  if (is_closed_) {
    return {.error = failure(CallStatus::kCrashed, cause_of_death_.empty()
                                                       ? "the jail is closed"
                                                       : "the jail is dead: " + cause_of_death_)};
  }
  // Even its encoding would not fit.
  const size_t size = entry.code.size() + entry.data.size();
  if (limits_.memory_bytes != 0 && size > std::max<uint64_t>(limits_.memory_bytes, kLargestPart)) {
    return {.error = failure(CallStatus::kMemory,
                             "the code and inputs are larger than the memory limit")};
  }
  if (depth_ == 0) return call_outermost(entry, options);
  if (!is_answering_)
    throw std::logic_error("during a call, only a host function may call the jail");
  if (depth_ == kDeepestCallback) {
    return {.error =
                failure(CallStatus::kError, "the host and the jail call each other too deeply")};
  }
  return enter_guarded(entry, options);
}

Turn JailCore::call_outermost(Entry& entry, const CallOptions& options) {
  const CallLimits& wanted = options.limits;
  const CallLimits& usual = limits_.per_call;
  const Allowance cpu = allowance(wanted.cpu, usual.cpu, limits_.cpu, usage_.cpu, kDefaultCpu);
  const Allowance time =
      allowance(wanted.time, usual.time, limits_.time, usage_.time, kDefaultTime);
  const auto blame_life = [&](Turn& turn, CallStatus status) {
    if (status == CallStatus::kCpu && cpu.is_from_life) {
      replace_error(turn, status, life_overrun(usage_.cpu, "CPU", *limits_.cpu));
    } else if (status == CallStatus::kTime && time.is_from_life) {
      replace_error(turn, status, life_overrun(usage_.time, "real time", *limits_.time));
    }
  };
  if ((cpu.is_from_life && cpu.amount <= 0ns) || (time.is_from_life && time.amount <= 0ns)) {
    Turn turn;
    blame_life(turn, cpu.is_from_life && cpu.amount <= 0ns ? CallStatus::kCpu : CallStatus::kTime);
    return turn;
  }
  entry.cpu = cpu.amount;
  entry.time = time.amount;

  Running running{options,
                  wanted.output_bytes.value_or(usual.output_bytes.value_or(kDefaultOutput)),
                  wanted.max_calls.value_or(usual.max_calls.value_or(0))};
  running_ = &running;
  begin_call(entry, options.input, running.output_bytes);
  {
    const std::lock_guard lock(mutex_);
    refusal_ = CallStatus::kOk;
    can_interrupt_ = true;
  }
  if (is_closed_) cancel();
  Turn turn = [&] {
    const std::stop_callback on_stop(options.stop, [this] { cancel(); });
    return enter_guarded(entry, options);
  }();
  if (is_inherited()) return turn;
  turn.usage.host_calls = running.host_calls;
  turn.output = std::move(running.output);
  turn.error_output = std::move(running.error_output);
  {
    const std::lock_guard lock(mutex_);
    can_interrupt_ = false;
    usage_ = {usage_.cpu + turn.usage.cpu, usage_.time + turn.usage.time,
              std::max(usage_.peak_memory_bytes, turn.usage.peak_memory_bytes),
              usage_.host_calls + running.host_calls};
  }
  if (deferred_) call_user([&] { std::exchange(deferred_, nullptr)->abandon_all(); });
  running_ = nullptr;
  if (running.thrown) std::rethrow_exception(running.thrown);
  if (!turn.killed) blame_life(turn, turn.status());
  return turn;
}

Turn JailCore::enter_guarded(Entry& entry, const CallOptions& options) {
  const std::string released = take_released();
  entry.released = released;
  entry.wants_value = entry.wants_value && options.wants_value;
  entry.wants_text = options.wants_text;
  Turn turn;
  ++depth_;
  const bool was_answering = std::exchange(is_answering_, false);
  try {
    enter(entry, turn);
  } catch (const std::exception& error) {
    // The conversation has lost its place.
    mark_dead(error.what());
    turn.error = failure(CallStatus::kCrashed, error.what());
    running_->thrown = std::current_exception();
  }
  is_answering_ = was_answering;
  --depth_;
  if (!parts_.empty()) parts_ = std::string();
  explain_refusal(turn);
  return turn;
}

void JailCore::explain_refusal(Turn& turn) const {
  const CallStatus status = refusal_;
  if (status == CallStatus::kOk || turn.status() == CallStatus::kCrashed) return;
  // A call that finished first was not cancelled.
  if (status == CallStatus::kCancelled && turn.status() != CallStatus::kOutput) return;
  replace_error(turn, status,
                status == CallStatus::kCancelled ? "the call was cancelled" : refusal_message_);
}

void JailCore::refuse(CallStatus status, std::string_view message) {
  if (is_inherited()) return;
  const std::lock_guard lock(mutex_);
  if (!can_interrupt_ || is_refused()) return;
  refusal_message_ = message;
  refusal_ = status;
  stop_entry();
}

template <class Work>
void JailCore::call_user(Work work) {
  try {
    work();
  } catch (...) {
    if (!running_->thrown) running_->thrown = std::current_exception();
    cancel();
  }
}

void JailCore::check_on_caller() {
  if (running_ == nullptr || !running_->options.keep_waiting || is_refused()) return;
  call_user([&] {
    if (!running_->options.keep_waiting()) cancel();
  });
}

void JailCore::take_output(bool is_error, std::string_view bytes) {
  const auto& sink = is_error ? running_->options.on_error_output : running_->options.on_output;
  if (sink) return call_user([&] { sink(bytes); });
  (is_error ? running_->error_output : running_->output) += bytes;
}

void JailCore::note_lost_output() {
  refuse(CallStatus::kOutput,
         "wrote more than the limit of " + std::to_string(running_->output_bytes) + " bytes");
}

void JailCore::take_part(Tail part) {
  if (!part.continues) parts_.clear();
  if (limits_.value_bytes == 0 || parts_.size() + part.bytes.size() <= limits_.value_bytes) {
    parts_ += part.bytes;
  } else {
    refuse(CallStatus::kOutput,
           "a value is larger than the limit of " + std::to_string(limits_.value_bytes) + " bytes");
  }
}

std::string JailCore::whole_value(Tail tail) {
  take_part(tail);
  return std::exchange(parts_, {});
}

HostReply JailCore::answer(Action action, uint64_t id, Tail operands) {
  const std::string whole = whole_value(operands);
  if (running_->max_calls != 0 && running_->host_calls == running_->max_calls) {
    refuse(CallStatus::kCalls, "called the host more than the limit of " +
                                   std::to_string(running_->max_calls) + " times");
  }
  if (is_refused()) return {};
  ++running_->host_calls;
  // Taken first, since the answer may name an object that the host drops straight after.
  HostReply reply{.released = take_released()};
  Request request(*this);
  request.action = action;
  request.id = id;
  request.operands = whole;
  is_answering_ = true;
  reply.answer = dispatch(request);
  is_answering_ = false;
  const bool is_pending = reply.answer.kind == Answer::Kind::kPending;
  if (is_pending && (request.ticket == 0 || action != Action::kCall)) {
    reply.answer = Answer::error("SystemError", "the host gave no answer");
  } else if (is_pending) {
    reply.ticket = request.ticket;
  }
  if (request.ticket != reply.ticket) abandon_answer(request.ticket);
  return reply;
}

Answer JailCore::dispatch(Request& request) {
  if (deferred_ && (deferred_->count() >= kMostDeferred ||
                    (limits_.value_bytes != 0 && deferred_->bytes() > limits_.value_bytes))) {
    return Answer::error("RuntimeError", "too many calls to the host are under way");
  }
  try {
    if (request.id < HostObjects::kFirstReservedId && objects_ &&
        request.action <= Action::kCompare) {
      return objects_->operate(request);
    }
    std::unique_lock lock(mutex_);
    const uint64_t index = request.id - HostObjects::kFirstReservedId;
    if (index >= functions_.size() || request.action != Action::kCall) {
      return Answer::error("JailError", "tried to access an object outside of the jail");
    }
    const HostFunction& function = *functions_[index];
    lock.unlock();
    return function(request);
  } catch (const std::exception& error) {
    return Answer::error("RuntimeError", error.what());
  } catch (...) {
    running_->thrown = std::current_exception();
    cancel();
    return Answer::error("RuntimeError", "the host function failed");
  }
}

HostReply JailCore::take_deferred() {
  std::optional<DeferredAnswers::Arrival> arrival = deferred_ ? deferred_->take() : std::nullopt;
  return arrival ? HostReply{arrival->ticket, std::move(arrival->answer)} : HostReply();
}

void JailCore::abandon_answer(uint64_t ticket) {
  if (deferred_) call_user([&] { deferred_->abandon(ticket); });
}

void JailCore::release_host_objects(std::string_view ids) {
  for (uint64_t id = 0; objects_ && ids.size() >= sizeof id; ids.remove_prefix(sizeof id)) {
    std::memcpy(&id, ids.data(), sizeof id);
    if (id < HostObjects::kFirstReservedId) call_user([&] { objects_->release(id, 1); });
  }
}

uint64_t JailCore::add_function(HostFunction function) {
  if (is_inherited()) return 0;
  const std::lock_guard lock(mutex_);
  functions_.push_back(std::make_unique<const HostFunction>(std::move(function)));
  return HostObjects::kFirstReservedId + functions_.size() - 1;
}

void JailCore::release(uint64_t id) {
  if (!is_alive()) return;
  const std::lock_guard lock(mutex_);
  released_.append(reinterpret_cast<const char*>(&id), sizeof id);
  has_released_ = true;
}

// A deferred answer may name one of them, and must get there first.
std::string JailCore::take_released() {
  if (!has_released_ || (deferred_ && deferred_->count() != 0)) return {};
  const std::lock_guard lock(mutex_);
  has_released_ = false;
  return std::exchange(released_, {});
}

Usage JailCore::usage() const {
  if (is_inherited()) return {};
  const std::lock_guard lock(mutex_);
  return usage_;
}

}  // namespace stockade
