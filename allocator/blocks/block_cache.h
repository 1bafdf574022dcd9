// BlockCache: one thread's way to allocate and free hardened blocks. It charges nothing itself.
//
// A freed cell is zeroed, waits in a queue, and then joins the ready cells, of which each
// allocation picks one at random and checks that it is still zero. So a dangling pointer reads no
// secrets, a write through one is reported, and the next block's address is hard to arrange.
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
      return allocate_large(plan, growing);
    Counts& counts = counts_[plan.size_class];
    if (counts.ready == 0 && !refill(plan.size_class)) [[unlikely]]
      return nullptr;
    CellRef* ready = ready_[plan.size_class];
    size_t pick = random_below(counts.ready);
    CellRef cell = std::exchange(ready[pick], ready[--counts.ready]);
    Block block(cell.slab(), cell.index(), secret_);
    if (cell.slab().is_large()) std::unreachable();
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
    Block block = find(address);
    size_t cost = block.cost();
    size_t size_class = block.slab().size_class;
    size_t size = block.checked_size();
    if (claimed != kAnySize && claimed != size) [[unlikely]] {
      report_size_mismatch(address, size, claimed);
    }
    block.mark_freed();
    if (size_class == Slab::kLarge) [[unlikely]] {
      store_.return_large(block.slab());
      return cost;
    }
    unpoison(address, cost);
    std::memset(address, 0, cost);
    poison(address, cost);
    delay(size_class, CellRef(block.slab(), block.index()));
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
  static constexpr size_t kMostDelayed = 16;

  struct Counts {
    uint16_t ready;
    uint16_t most_ready;
    uint16_t next_delayed;
    uint16_t delayed_mask;
  };

  size_t random_below(size_t bound) {
    random_state_ = random_state_ * 6364136223846793005 + 1442695040888963407;
    return (random_state_ >> 32) * bound >> 32;
  }

  [[gnu::always_inline]] void delay(size_t size_class, CellRef cell) {
    Counts& counts = counts_[size_class];
    CellRef oldest =
        std::exchange(delayed_[size_class][counts.next_delayed++ & counts.delayed_mask], cell);
    if (!oldest) [[unlikely]]
      return;
    ready_[size_class][counts.ready] = oldest;
    if (++counts.ready == counts.most_ready) [[unlikely]]
      spill(size_class);
  }

  void* allocate_large(BlockPlan plan, bool growing);
  bool refill(size_t size_class);
  void spill(size_t size_class);

  BlockStore& store_;
  const SlabSpace& space_;
  uint64_t secret_;
  uint64_t random_state_;
  Counts counts_[kSizeClassCount];
  CellRef delayed_[kSizeClassCount][kMostDelayed] = {};
  CellRef ready_[kSizeClassCount][kMostReady];
};

}  // namespace stockade
