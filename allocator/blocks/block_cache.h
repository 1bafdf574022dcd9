// BlockCache: one thread's way to allocate and free hardened blocks. It charges nothing itself.
//
// A freed cell is zeroed, waits its turn in a queue, and then waits in a lottery until it is drawn.
// An allocation checks that its cell is still zero. So a dangling pointer reads no secrets, a write
// through one is reported, and when its cell will be reused is hard to arrange.
//
// Cells from a slab come in address order, from a random start. Shuffling them would double the
// time of a program that walks its objects in the order that it made them, as CPython's collector
// does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "allocator/blocks/block.h"
#include "allocator/blocks/block_store.h"

namespace stockade {

class BlockCache {
 public:
  explicit BlockCache(BlockStore& store);

  // Zeroed, or null if no pages are to be had. `growing` leaves a large block room to grow in
  // place.
  [[gnu::always_inline]] void* allocate(const BlockPlan& plan, bool growing = false) {
    if (plan.is_large()) [[unlikely]]
      return allocate_large(plan.size, plan.alignment, growing);
    Counts& counts = counts_[plan.size_class];
    if (counts.ready == 0 && !refill(plan.size_class)) [[unlikely]]
      return nullptr;
    CellRef cell = ready_[plan.size_class][--counts.ready];
    Block block(cell.slab(), cell.index(), secret_);
    if (block.is_large()) std::unreachable();
    unpoison(block.start(), plan.cost);
    if (!is_all_zero(block.start(), plan.cost)) [[unlikely]]
      report_write_after_free(block.start());
    block.seal(plan.size);
    block.mark_live();
    return block.start();
  }

  // Reports a fault unless `address` is the start of a live block.
  [[gnu::always_inline]] Block find(void* address) const {
    return Block::at(space_, address, secret_);
  }

  // Returns the block's cost. `claimed` is the size that the caller says it has, if it says.
  static constexpr size_t kAnySize = SIZE_MAX;
  [[gnu::always_inline]] size_t free(void* address, size_t claimed = kAnySize) {
    __builtin_prefetch(address, 1);  // while the metadata is being fetched
    Block block = find(address);
    if (block.is_large()) [[unlikely]]
      return free_large(address, claimed);
    check_and_mark_freed(block, claimed);
    size_t cost = block.cost();
    unpoison(address, cost);
    fill_with_zeros(block.start(), cost);
    poison(address, cost);
    delay(block.size_class(), CellRef(block.slab(), block.index()));
    return cost;
  }

  static bool may_resize(const Block& block, const BlockPlan& plan) {
    const Slab& slab = block.slab();
    return slab.size_class == plan.size_class &&
           (plan.cost == block.cost() || !slab.pages.in_chunk);
  }
  // If may_resize: changes the size of a block, now `size`, to the plan's unless it would have to
  // move.
  bool resize(const Block& block, size_t size, const BlockPlan& plan);
  // Returns every cell to the store.
  void drain();
  void reseed() { random_state_ = random_word(); }

 private:
  static constexpr size_t kMostReady = 64;
  static constexpr size_t kMostDelayed = 8;

  struct Counts {
    uint32_t ready;
    uint32_t most_ready;
    uint32_t next_queued;
    uint32_t delay_mask;  // one less than the length of the queue, and of the lottery
  };
  struct Delayed {
    CellRef queue[kMostDelayed];
    CellRef lottery[kMostDelayed];
  };

  size_t random_bits() {
    random_state_ = random_state_ * 6364136223846793005 + 1442695040888963407;
    return random_state_ >> 48;
  }

  [[gnu::always_inline]] static void check_and_mark_freed(const Block& block, size_t claimed) {
    size_t size = block.checked_size();
    if (claimed != kAnySize && claimed != size) [[unlikely]] {
      report_size_mismatch(block.start(), size, claimed);
    }
    block.mark_freed();
  }

  [[gnu::always_inline]] void delay(size_t size_class, CellRef cell) {
    Counts& counts = counts_[size_class];
    Delayed& delayed = delayed_[size_class];
    size_t mask = counts.delay_mask;
    cell = std::exchange(delayed.queue[counts.next_queued++ & mask], cell);
    cell = std::exchange(delayed.lottery[random_bits() & mask], cell);
    if (!cell) [[unlikely]]
      return;
    ready_[size_class][counts.ready] = cell;
    if (++counts.ready == counts.most_ready) [[unlikely]]
      spill(size_class);
  }

  void* allocate_large(size_t size, size_t alignment, bool growing);
  size_t free_large(void* address, size_t claimed);
  bool refill(size_t size_class);
  void spill(size_t size_class);

  BlockStore& store_;
  const SlabSpace& space_;
  uint64_t secret_;
  uint64_t random_state_;
  Counts counts_[kSizeClassCount];
  Delayed delayed_[kSizeClassCount] = {};
  CellRef ready_[kSizeClassCount][kMostReady];
};

}  // namespace stockade
