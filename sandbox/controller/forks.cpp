// One lock, held across fork(), guards the set of descriptors that the child closes.
#include "sandbox/controller/forks.h"

#include <pthread.h>

#include <set>

namespace stockade::sandbox {
namespace {

struct Registry {
  std::mutex mutex;
  std::set<int> descriptors;
  uint64_t forks = 0;  // changes only in a new child, which has one thread
};

// Never destroyed, as a pool's thread may outlast the program's statics.
Registry& registry() {
  static Registry* const only = [] {
    pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                   [] {
                     for (const int descriptor : registry().descriptors) close(descriptor);
                     registry().descriptors.clear();
                     ++registry().forks;
                     registry().mutex.unlock();
                   });
    return new Registry;
  }();
  return *only;
}

}  // namespace

std::unique_lock<std::mutex> hold_off_forks() { return std::unique_lock(registry().mutex); }

Birthplace::Birthplace() : forks_(registry().forks) {}

bool Birthplace::is_inherited() const { return forks_ != registry().forks; }

void UnsharedDescriptor::adopt(Descriptor descriptor) {
  registry().descriptors.insert(descriptor.get());
  number_ = descriptor.release();
}

UnsharedDescriptor::~UnsharedDescriptor() {
  if (number_ < 0 || birthplace_.is_inherited()) return;
  const std::unique_lock no_forks = hold_off_forks();
  registry().descriptors.erase(number_);
  close(number_);
}

}  // namespace stockade::sandbox
