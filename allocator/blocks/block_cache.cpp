// Batches to and from the store, and large blocks, which no cache holds.
#include "allocator/blocks/block_cache.h"

#include <algorithm>
#include <bit>

namespace stockade {
namespace {

// What one size class may keep in one thread.
constexpr size_t kReadyBytes = 32 * kKiB;
constexpr size_t kDelayedBytes = 8 * kKiB;

}  // namespace

BlockCache::BlockCache(BlockStore& store)
    : store_(store), space_(store.space()), secret_(store.secret()), random_state_(random_word()) {
  for (size_t index = 0; index < kSizeClassCount; ++index) {
    size_t size = kSizeClasses[index].size;
    size_t ready = std::clamp<size_t>(kReadyBytes / size, 4, kMostReady);
    size_t delayed = std::bit_floor(std::clamp<size_t>(kDelayedBytes / size, 2, kMostDelayed));
    counts_[index] = {.most_ready = static_cast<uint32_t>(ready),
                      .delay_mask = static_cast<uint32_t>(delayed - 1)};
  }
}

bool BlockCache::refill(size_t size_class) {
  Counts& counts = counts_[size_class];
  Span<CellRef> batch(ready_[size_class], counts.most_ready / 2U);
  size_t count = store_.take_cells(size_class, batch, random_bits());
  if (count == 0) {
    drain();
    count = store_.take_cells(size_class, batch, random_bits());
  }
  std::ranges::reverse(batch.first(count));  // so that the lowest address is next
  counts.ready = static_cast<uint32_t>(count);
  return count != 0;
}

void BlockCache::spill(size_t size_class) {
  Counts& counts = counts_[size_class];
  CellRef* ready = ready_[size_class];
  size_t older = counts.ready / 2U;
  store_.return_cells(size_class, {ready, older});
  std::copy(ready + older, ready + counts.ready, ready);
  counts.ready -= static_cast<uint32_t>(older);
}

void BlockCache::drain() {
  for (size_t size_class = 0; size_class < kSizeClassCount; ++size_class) {
    Delayed delayed = std::exchange(delayed_[size_class], {});
    for (size_t index = 0; index < kMostDelayed; ++index) {
      for (CellRef cell : {delayed.queue[index], delayed.lottery[index]}) {
        if (cell) store_.return_cells(size_class, {cell});
      }
    }
    size_t ready = std::exchange(counts_[size_class].ready, 0);
    if (ready != 0) store_.return_cells(size_class, {ready_[size_class], ready});
  }
}

void* BlockCache::allocate_large(size_t size, size_t alignment, bool growing) {
  BlockPlan plan = BlockPlan::large(size, alignment);
  size_t pages = plan.cost / kPageSize;
  PageRequest request{
      .count = pages, .alignment = plan.alignment, .room_to_grow = growing ? 7 * pages : 0};
  Slab* slab = store_.take_large(request);
  if (slab == nullptr) {
    drain();
    slab = store_.take_large(request);
    if (slab == nullptr) return nullptr;
  }
  Block block(*slab, 0, secret_);
  block.seal(plan.size);
  block.mark_live();
  return block.start();
}

size_t BlockCache::free_large(void* address, size_t claimed) {
  Block block = find(address);
  check_and_mark_freed(block, claimed);
  size_t cost = block.cost();
  store_.return_large(block.slab());
  return cost;
}

bool BlockCache::resize(const Block& block, size_t size, const BlockPlan& plan) {
  block.erase_canary(size);
  bool resized =
      plan.cost == block.cost() || store_.resize_large(block.slab(), plan.cost / kPageSize);
  block.seal(resized ? plan.size : size);
  return resized;
}

}  // namespace stockade
