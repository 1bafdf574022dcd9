// Allocation and reallocation of blocks that someone pays for.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstring>

#include "allocator/blocks/block_cache.h"

namespace stockade {

// can_pay is asked before any more memory is touched. pay follows
// only if the pages were to be had, and note_no_pages otherwise.
template <class T>
concept BlockPayer = requires(T payer, size_t bytes) {
  { payer.can_pay(bytes) } -> std::same_as<bool>;
  payer.pay(bytes);
  payer.refund(bytes);
  payer.note_no_pages();
};

[[gnu::always_inline]] inline void* allocate_block(BlockCache& cache, BlockPayer auto& payer,
                                                   const BlockPlan& plan, bool growing = false) {
  if (!payer.can_pay(plan.cost)) [[unlikely]]
    return nullptr;
  void* block = cache.allocate(plan, growing);
  if (block == nullptr) [[unlikely]] {
    payer.note_no_pages();
  } else {
    payer.pay(plan.cost);
  }
  return block;
}

// On null the old block is untouched.
void* reallocate_block(BlockCache& cache, BlockPayer auto& payer, void* address, size_t new_size) {
  Block block = cache.find(address);
  size_t size = block.checked_size();
  size_t cost = block.cost();
  BlockPlan plan = BlockPlan::of(new_size, kCellAlignment);
  if (BlockCache::may_resize(block, plan)) {
    if (plan.cost > cost && !payer.can_pay(plan.cost - cost)) return nullptr;
    if (cache.resize(block, size, plan)) {
      if (plan.cost > cost) payer.pay(plan.cost - cost);
      if (plan.cost < cost) payer.refund(cost - plan.cost);
      return address;
    }
  }
  void* moved = allocate_block(cache, payer, plan, new_size > size);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, address, std::min(size, new_size));
  payer.refund(cache.free(address));
  return moved;
}

}  // namespace stockade
