// Invariant: taken_ + coming_ + ready_.size() <= max_workers.
#include "sandbox/pool/workers.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>

namespace stockade::sandbox {
namespace {

using namespace std::chrono_literals;

constexpr Limits kStartingLimits{.memory_bytes = 0, .cpu = 0s, .time = 60s};
constexpr auto kPatience = 50ms;
// How long the keeper leaves the cores to a jail that has only just been taken.
constexpr auto kCourtesy = 300us;
// More than this many, and whoever returns a worker ends it too, or keeps it from being reused.
constexpr size_t kMostUsed = 16;
constexpr size_t kMostSpare = 32;

Message start_message() {
  static const auto* const job = new std::string(encode(Job{.entry = Entry::kCalls}));
  return {Operation::kStart, {kProtocolVersion}, {*job}};
}

}  // namespace

PooledWorker::PooledWorker(Forker& forker, const Margins& margins)
    : process([&](const WorkerEnds& ends) { return forker.fork_worker(ends); }, start_message()),
      supervisor(process, kStartingLimits, margins) {}

bool PooledWorker::await_ready() {
  if (is_ready) return true;
  supervisor.begin_call(kStartingLimits);
  const std::optional<Message> message = supervisor.next_message();
  is_ready = message && message->operation == Operation::kReady;
  return is_ready;
}

bool PooledWorker::rouse() { return await_ready() && process.channel().nudge(); }

Workers::Workers(const PoolSettings& settings)
    : settings_(settings),
      forker_(settings.worker, settings.jails_per_worker <= 1, settings.workers_per_template),
      keeper_([this] { keep(); }) {}

Pool::Counts Workers::counts() const {
  const std::lock_guard lock(mutex_);
  return {taken_, ready_.size()};
}

bool Workers::has_room() const {
  return settings_.max_workers == 0 || taken_ + coming_ + ready_.size() < settings_.max_workers;
}

// A worker that is to be reused counts as ready while it is out.
bool Workers::wants_more() const {
  const size_t expected = settings_.jails_per_worker > 1 ? taken_ : 0;
  return ready_.size() + expected < settings_.ready_workers && has_room();
}

void Workers::wait_for_room(std::unique_lock<std::mutex>& lock,
                            const std::function<bool()>& keep_waiting) {
  using Clock = std::chrono::steady_clock;
  std::optional<Clock::time_point> start;
  while (!is_closed_ && ready_.empty() && !has_room()) {
    if (!start) start = Clock::now();
    // One that is on its way is nobody's yet, so waiting for it does not count.
    const Duration left =
        settings_.wait && coming_ == 0 ? *settings_.wait - (Clock::now() - *start) : kPatience;
    if (left <= 0ns) {
      throw PoolExhausted("all " + std::to_string(settings_.max_workers) +
                          " of the pool's workers are in use");
    }
    has_changed_.wait_for(lock, std::min<Duration>(left, kPatience));
    if (!keep_waiting) continue;
    lock.unlock();
    if (!keep_waiting()) throw PoolExhausted("the wait for a worker was cancelled");
    lock.lock();
  }
  if (is_closed_) throw std::runtime_error("the pool is closed");
}

std::unique_ptr<PooledWorker> Workers::take(const std::function<bool()>& keep_waiting) {
  for (;;) {
    std::unique_lock lock(mutex_);
    wait_for_room(lock, keep_waiting);
    ++taken_;
    std::unique_ptr<PooledWorker> worker;
    if (!ready_.empty()) {
      worker = std::move(ready_.back());
      ready_.pop_back();
    }
    // Otherwise the keeper sleeps on until the worker comes back.
    const bool is_running_low = wants_more() && ready_.size() <= settings_.ready_workers / 2;
    lock.unlock();
    if (is_running_low) has_work_.notify_one();
    try {
      if (!worker) return make_worker();
      if (worker->rouse()) return worker;
    } catch (...) {
      give_back(std::move(worker), false);
      throw;
    }
    give_back(std::move(worker), false);
  }
}

std::unique_ptr<PooledWorker> Workers::make_worker() {
  auto worker = std::make_unique<PooledWorker>(forker_, settings_.margins);
  if (!worker->await_ready()) throw cannot_start(worker->process.reap());
  return worker;
}

void Workers::give_back(std::unique_ptr<PooledWorker> worker, bool is_sound) {
  const bool is_reused = is_sound && ++worker->jails_served < settings_.jails_per_worker;
  if (is_reused) {
    worker->is_ready = false;
    worker->process.channel().send({Operation::kReset});
  }
  std::unique_lock lock(mutex_);
  --taken_;
  if (worker && !is_closed_) {
    if (is_reused && ready_.size() < std::max(settings_.ready_workers, kMostSpare)) {
      ready_.push_back(std::move(worker));
    } else if (used_.size() < kMostUsed) {
      used_.push_back(std::move(worker));
    }
  }
  const bool has_work = !used_.empty() || wants_more();
  lock.unlock();
  has_changed_.notify_one();
  if (has_work) has_work_.notify_one();
}

void Workers::keep() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);  // the host's signals are for the host's threads
  std::unique_lock lock(mutex_);
  while (!is_closed_) {
    if (!used_.empty()) {
      std::vector used = std::exchange(used_, {});
      lock.unlock();
      used.clear();
      lock.lock();
    } else if (!wants_more() || !add_ready_worker(lock)) {
      if (is_closed_ || !used_.empty()) continue;
      has_work_.wait(lock);
      if (is_closed_ || ready_.empty()) continue;
      lock.unlock();
      std::this_thread::sleep_for(kCourtesy);
      lock.lock();
    }
  }
}

// If it fails, so will whoever next needs a worker, who can be told why.
bool Workers::add_ready_worker(std::unique_lock<std::mutex>& lock) {
  ++coming_;
  lock.unlock();
  std::unique_ptr<PooledWorker> worker;
  try {
    worker = make_worker();
  } catch (const std::exception&) {
    worker = nullptr;
  }
  lock.lock();
  --coming_;
  has_changed_.notify_all();
  if (!worker) return false;
  ready_.push_back(std::move(worker));
  return true;
}

void Workers::close() {
  std::unique_lock lock(mutex_);
  if (std::exchange(is_closed_, true)) return;
  lock.unlock();
  has_work_.notify_all();
  has_changed_.notify_all();
  keeper_.join();
  forker_.close();
  lock.lock();
  ready_.clear();
  used_.clear();
}

}  // namespace stockade::sandbox
