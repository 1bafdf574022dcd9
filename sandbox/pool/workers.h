// Workers: a pool's processes. A thread of its own, the keeper, forks them ahead of need and reaps
// the used ones, so that neither is on a caller's path.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "sandbox/pool/forker.h"
#include "sandbox/pool/pool.h"

namespace stockade::sandbox {

struct PooledWorker {
  PooledWorker(Forker& forker, const Margins& margins);

  // Waits until it has said that it is ready, and wakes it. False if it is dead.
  bool rouse();
  bool await_ready();

  WorkerProcess process;
  Supervisor supervisor;
  size_t jails_served = 0;
  bool is_ready = false;
};

class Workers {
 public:
  explicit Workers(const PoolSettings& settings);
  Workers(const Workers&) = delete;
  ~Workers() { close(); }

  bool is_inherited() const { return birthplace_.is_inherited(); }
  Pool::Counts counts() const;

  std::unique_ptr<PooledWorker> take(const std::function<bool()>& keep_waiting);
  // `is_sound` says that it is alive and between calls.
  void give_back(std::unique_ptr<PooledWorker> worker, bool is_sound);
  void close();

 private:
  bool has_room() const;
  bool wants_more() const;
  void wait_for_room(std::unique_lock<std::mutex>& lock, const std::function<bool()>& keep_waiting);
  std::unique_ptr<PooledWorker> make_worker();
  void keep();
  bool add_ready_worker(std::unique_lock<std::mutex>& lock);

  const PoolSettings settings_;
  const Birthplace birthplace_;
  Forker forker_;

  mutable std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_changed_;
  std::vector<std::unique_ptr<PooledWorker>> ready_;
  std::vector<std::unique_ptr<PooledWorker>> used_;  // for the keeper to end
  size_t taken_ = 0;
  size_t coming_ = 0;  // that the keeper is making
  bool is_closed_ = false;
  std::thread keeper_;
};

}  // namespace stockade::sandbox
