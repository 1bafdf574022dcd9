// The two operations that malloc and operator new have in common.
#pragma once

#include <cstddef>

#include "allocator/malloc/thread_heap.h"

namespace stockade {

// Zeroed, or null with errno set. `alignment` is a power of two.
[[gnu::always_inline]] inline void* allocate(size_t size, size_t alignment = kCellAlignment) {
  return ThreadHeap::with([=] [[gnu::always_inline]] (ThreadHeap & heap) {
    return allocate_block(heap.cache(), heap, BlockPlan::of(size, alignment));
  });
}

[[gnu::always_inline]] inline void deallocate(void* block, size_t size = BlockCache::kAnySize) {
  if (block == nullptr) return;
  ThreadHeap::with([=] [[gnu::always_inline]] (ThreadHeap & heap) {
    heap.refund(heap.cache().free(block, size));
  });
}

}  // namespace stockade
