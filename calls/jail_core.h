// JailCore: the host's side of a jail. A subclass carries each Entry to an interpreter, and brings
// what that asks back to the functions here.
//
// One thread at a time has the turn, and may take it again from within a host function. When the
// host will not let a call go on, the interpreter is only told to stop; the reason is kept here.
#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "calls/deferred_answers.h"
#include "calls/entry.h"

namespace stockade {

class JailCore {
 public:
  using HostFunction = std::function<Answer(HostRequest&)>;

  JailCore(const JailLimits& limits, std::shared_ptr<HostObjects> objects);
  JailCore(const JailCore&) = delete;
  virtual ~JailCore() = default;

  // Fills in the entry's limits and releases. Rethrows what one of the options' functions threw.
  Turn call(Entry entry, const CallOptions& options);

  // Any thread may call these.
  uint64_t add_function(HostFunction function);
  void release(uint64_t id);
  void cancel() { refuse(CallStatus::kCancelled); }
  void close();
  bool is_alive() const { return !is_inherited() && !is_closed_; }
  Usage usage() const;
  // Whether this process got it by fork(). Then none of its state may be touched.
  virtual bool is_inherited() const { return false; }

  // The right to use the jail. Whoever gives it up last after close() retires the jail.
  class Turnstile {
   public:
    // It gives up waiting if the options say to.
    explicit Turnstile(JailCore& core, const CallOptions& options = {});
    Turnstile(const Turnstile&) = delete;
    ~Turnstile();
    explicit operator bool() const { return is_held_; }

   private:
    JailCore& core_;
    bool is_held_;
  };

 protected:
  // Before the outermost entry of a call. Any earlier stop_entry() must be forgotten.
  virtual void begin_call(const Entry& entry, std::optional<std::string_view> input,
                          uint64_t output_bytes) = 0;
  virtual void enter(const Entry& entry, Turn& turn) = 0;
  // Makes the running entry stop soon. Any thread calls it, between begin_call() and the call's
  // end.
  virtual void stop_entry() = 0;
  // Frees the interpreter, once, with no call running.
  virtual void retire() = 0;

  const JailLimits& limits() const { return limits_; }
  bool is_refused() const { return refusal_ != CallStatus::kOk; }
  // From now on stop_entry() is not called, and each call fails with `reason`.
  void mark_dead(std::string reason);

  // What a running entry asks for. It chose every argument.
  void take_output(bool is_error, std::string_view bytes);
  void note_lost_output();
  void take_part(Tail part);
  std::string whole_value(Tail tail);
  HostReply answer(Action action, uint64_t id, Tail operands);
  void release_host_objects(std::string_view ids);
  // A deferred answer that has come, or no ticket.
  HostReply take_deferred();
  // Readable when one may have; negative if nothing is deferred.
  int deferred_descriptor() const { return deferred_ ? deferred_->descriptor() : -1; }
  void abandon_answer(uint64_t ticket);
  // For a subclass to call now and then while it waits.
  void check_on_caller();

 private:
  struct Running;
  class Request;

  Turn call_outermost(Entry& entry, const CallOptions& options);
  Turn enter_guarded(Entry& entry, const CallOptions& options);
  void explain_refusal(Turn& turn) const;
  Answer dispatch(Request& request);
  void refuse(CallStatus status, std::string_view message = {});
  std::string take_released();
  void retire_if_closed();
  template <class Work>
  void call_user(Work work);

  const JailLimits limits_;
  std::shared_ptr<HostObjects> objects_;
  std::atomic<bool> is_closed_ = false;
  std::atomic<CallStatus> refusal_ = CallStatus::kOk;

  // These belong to whoever has the turn.
  std::recursive_timed_mutex turn_;
  size_t turns_held_ = 0;
  size_t depth_ = 0;
  bool is_retired_ = false;
  bool is_answering_ = false;  // the interpreter is waiting in answer(), so it can be entered again
  Running* running_ = nullptr;
  std::string parts_;
  std::shared_ptr<DeferredAnswers> deferred_;
  uint64_t last_ticket_ = 0;

  // This lock is never held for long, nor while the host's code runs.
  mutable std::mutex mutex_;
  bool can_interrupt_ = false;
  std::string refusal_message_;
  std::string cause_of_death_;
  std::string released_;
  std::atomic<bool> has_released_ = false;
  std::vector<std::unique_ptr<const HostFunction>> functions_;
  Usage usage_;
};

// An error that the host found, with the type that goes with `status`.
CallError failure(CallStatus status, std::string message);

}  // namespace stockade
