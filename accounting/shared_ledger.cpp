// A process that is killed refunds nothing, so the living do it whenever the sum matters.
#include "accounting/shared_ledger.h"

#include <algorithm>
#include <cerrno>

namespace stockade {
namespace {

constexpr unsigned kPeakStepBits = 20;  // the dead are looked for once per MiB of new peak

// Takes the share if no living process has it.
bool try_claim(SharedLedger::Share& share) {
  int error = pthread_mutex_trylock(&share.held_while_alive);
  if (error == EOWNERDEAD) error = pthread_mutex_consistent(&share.held_while_alive);
  return error == 0;
}

template <class T>
void raise_to(std::atomic<T>& maximum, T value) {
  T seen = maximum.load();
  while (seen < value && !maximum.compare_exchange_weak(seen, value)) {
  }
}

}  // namespace

void SharedLedger::initialize(uint64_t limit) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  for (Share& share : shares_) pthread_mutex_init(&share.held_while_alive, &attributes);
  pthread_mutexattr_destroy(&attributes);
  limit_ = limit;
  magic_ = kMagic;
}

SharedLedger::Share& SharedLedger::join() {
  for (uint32_t index = 0; index < kShares; ++index) {
    Share& share = shares_[index];
    if (!try_claim(share)) continue;
    usage_ -= share.bytes.exchange(0);
    raise_to(shares_used_, index + 1);
    return share;
  }
  return overflow_;
}

bool SharedLedger::try_charge(Share& share, uint64_t bytes, uint64_t reserve) {
  uint64_t ceiling = limit_ == 0 ? UINT64_MAX : limit_ + std::min(reserve, UINT64_MAX - limit_);
  if (bytes > ceiling) return false;
  uint64_t before = usage_.load();
  do {
    if (before > ceiling - bytes) {
      refund_the_dead();
      before = usage_.load();
      if (before > ceiling - bytes) return false;
    }
  } while (!usage_.compare_exchange_weak(before, before + bytes));
  share.bytes += bytes;
  raise_peak(before + bytes);
  return true;
}

void SharedLedger::record(Share& share, uint64_t bytes) {
  uint64_t usage = usage_ += bytes;
  share.bytes += bytes;
  raise_peak(usage);
}

void SharedLedger::refund(Share& share, uint64_t bytes) {
  uint64_t owed = share.bytes.load();
  while (!share.bytes.compare_exchange_weak(owed, owed - std::min(owed, bytes))) {
  }
  usage_ -= std::min(owed, bytes);
}

bool SharedLedger::has_room_for(uint64_t bytes) {
  if (limit_ == 0) return true;
  refund_the_dead();
  return bytes <= limit_ && usage() <= limit_ - bytes;
}

void SharedLedger::refund_the_dead() {
  uint32_t used = std::min(shares_used_.load(), kShares);
  for (uint32_t index = 0; index < used; ++index) {
    Share& share = shares_[index];
    if (share.bytes.load() == 0 || !try_claim(share)) continue;
    usage_ -= share.bytes.exchange(0);
    pthread_mutex_unlock(&share.held_while_alive);
  }
}

void SharedLedger::raise_peak(uint64_t usage) {
  if (usage >> kPeakStepBits > peak() >> kPeakStepBits) {
    refund_the_dead();
    usage = usage_.load();
  }
  raise_to(peak_, usage);
}

}  // namespace stockade
