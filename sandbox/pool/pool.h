// Pool: workers forked ahead of need from a template that has imported the common modules.
//
// Safe from any thread. In a child of fork() it starts afresh. Its jails may outlive it.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "sandbox/controller/supervisor.h"
#include "sandbox/pool/jail.h"

namespace stockade::sandbox {

struct PoolSettings {
  std::string worker;      // the path of stockade-python
  size_t max_workers = 0;  // in use or ready; 0 for any number
  // How long jail() waits for one to come free. Unset, it waits for ever.
  std::optional<Duration> wait = {};
  size_t ready_workers = 4;  // kept forked ahead
  // Above 1, a worker serves so many jails, one after another. That is faster, but a program that
  // broke the interpreter could then reach later jails. Such workers import nothing ahead.
  size_t jails_per_worker = 1;
  // Siblings share an address layout and a hash seed, so a template makes only so many.
  size_t workers_per_template = 1000;
  Margins margins = {};
};

// No worker came free in time, or `keep_waiting` said to stop.
class PoolExhausted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Workers;

class Pool {
 public:
  explicit Pool(PoolSettings settings);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  // Throws PoolExhausted, or another std::exception if a mount is bad, a worker cannot start or the
  // pool is closed. `keep_waiting` is as in CallOptions.
  Jail jail(JailSettings settings = {}, const std::function<bool()>& keep_waiting = {});

  // Ends the idle workers and makes no more. Open jails go on.
  void close();

  struct Counts {
    size_t open_jails = 0;
    size_t ready_workers = 0;
  };
  Counts counts() const;

 private:
  // This process's own.
  std::shared_ptr<Workers> workers() const;

  const PoolSettings settings_;
  mutable std::shared_ptr<Workers> workers_;
  bool is_closed_ = false;
};

}  // namespace stockade::sandbox
