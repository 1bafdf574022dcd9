// SharedLedger: one memory budget for a tree of processes, kept in a file that they all map.
//
// A supervisor sizes a file to sizeof(SharedLedger), maps it shared, calls initialize(), and starts
// the program with libstockade-malloc.so preloaded and the file's path in STOCKADE_LEDGER. It is a
// path because programs close the descriptors that they inherit; /proc/PID/fd/N of a memfd will do.
// Without it, STOCKADE_MEMORY gives the limit of one process and its forks.
//
// The program can write to the whole file. So a supervisor only reads the figures, as hints, and
// enforces the limit on programs that lie by other means.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace stockade {

inline constexpr char kLedgerVariable[] = "STOCKADE_LEDGER";
inline constexpr char kMemoryVariable[] = "STOCKADE_MEMORY";

class SharedLedger {
 public:
  // One process's part of the usage, which is refunded once that process exits or calls exec.
  struct Share {
    pthread_mutex_t held_while_alive;  // robust, so the kernel tells when its owner is gone
    std::atomic<uint64_t> bytes;
  };

  // The memory must be all zeros. A limit of zero is no limit.
  void initialize(uint64_t limit);
  bool is_initialized() const { return magic_ == kMagic; }

  uint64_t limit() const { return limit_; }
  uint64_t usage() const { return usage_.load(); }
  uint64_t peak() const { return peak_.load(); }
  // How many allocations have failed because of the limit, in any process of the tree.
  uint64_t refusals() const { return refusals_.load(); }

  // The rest is for the processes of the tree, each of which joins once.
  Share& join();
  [[nodiscard]] bool try_charge(Share& share, uint64_t bytes, uint64_t reserve = 0);
  // Charges whatever the limit says, for memory that is already in use.
  void record(Share& share, uint64_t bytes);
  // At most the share's own charge: a forked child also frees blocks that its parent paid for.
  void refund(Share& share, uint64_t bytes);
  // Whether try_charge would succeed.
  bool has_room_for(uint64_t bytes);
  void count_refusal() { ++refusals_; }

 private:
  static constexpr uint64_t kMagic = 0x3165'6764'656c'6b73;
  static constexpr uint32_t kShares = 1024;

  void refund_the_dead();
  void raise_peak(uint64_t usage);

  uint64_t magic_;
  uint64_t limit_;
  std::atomic<uint64_t> usage_;
  std::atomic<uint64_t> peak_;
  std::atomic<uint64_t> refusals_;
  std::atomic<uint32_t> shares_used_;
  Share overflow_;  // for the processes that find every other share taken
  Share shares_[kShares];
};

}  // namespace stockade
