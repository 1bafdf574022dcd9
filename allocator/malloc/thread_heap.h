// ThreadHeap: a thread's cache of blocks, and its credit from the quota.
//
// The process has one slab space and one BlockStore, made at the first allocation. A thread's heap
// is drained when the thread exits, and kept for the next.
#pragma once

#include <cstddef>

#include "allocator/blocks/charged.h"

namespace stockade {

class ThreadHeap {
 public:
  // Calls use(heap) with this thread's heap.
  template <class Use>
  [[gnu::always_inline]] static auto with(Use use) {
    if (ThreadHeap* heap = current_; heap != nullptr) [[likely]]
      return use(*heap);
    return with_new(use);
  }

  // As a BlockPayer. A refusal sets errno.
  [[gnu::always_inline]] bool can_pay(size_t bytes) {
    return bytes <= credit_ || draw_credit(bytes);
  }
  void pay(size_t bytes) { credit_ -= bytes; }
  [[gnu::always_inline]] void refund(size_t bytes) {
    credit_ += bytes;
    if (credit_ > most_credit_) [[unlikely]]
      return_credit(most_credit_ / 2);
  }
  void note_no_pages();

  BlockCache& cache() { return cache_; }

 private:
  // Gives the thread a heap: to keep, or for one call if the thread is already exiting.
  class Lease {
   public:
    Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();
  };
  friend class ProcessHeap;

  explicit ThreadHeap(BlockStore& store);

  template <class Use>
  [[gnu::noinline]] static auto with_new(Use use) {
    Lease lease;
    return use(*current_);
  }

  bool draw_credit(size_t bytes);
  void return_credit(size_t keep);

  [[gnu::tls_model("initial-exec")]] static constinit inline thread_local ThreadHeap* current_ =
      nullptr;

  size_t credit_ = 0;
  size_t most_credit_;
  ThreadHeap* next_idle_ = nullptr;
  BlockCache cache_;
};

}  // namespace stockade
