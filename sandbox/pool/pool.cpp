// In a child of fork() the parent's workers are left alone, and new ones are made at first need.
#include "sandbox/pool/pool.h"

#include "sandbox/pool/pooled_core.h"

namespace stockade::sandbox {

Pool::Pool(PoolSettings settings)
    : settings_(std::move(settings)), workers_(make_uninherited<Workers>(settings_)) {}

Pool::~Pool() { close(); }

std::shared_ptr<Workers> Pool::workers() const {
  const std::unique_lock no_forks = hold_off_forks();
  if (workers_->is_inherited()) {
    if (is_closed_) throw std::runtime_error("the pool is closed");
    workers_ = make_uninherited<Workers>(settings_);
  }
  return workers_;
}

Jail Pool::jail(JailSettings settings, const std::function<bool()>& keep_waiting) {
  return Jail(make_uninherited<PooledCore>(workers(), std::move(settings), settings_.margins,
                                           keep_waiting));
}

void Pool::close() {
  std::unique_lock no_forks = hold_off_forks();
  is_closed_ = true;
  const std::shared_ptr<Workers> workers = workers_;
  no_forks.unlock();
  if (!workers->is_inherited()) workers->close();
}

Pool::Counts Pool::counts() const { return workers()->counts(); }

}  // namespace stockade::sandbox
