// The space that was returned last is taken first, while its pages are still in the cache.
#include "allocator/pool.h"

#include <algorithm>
#include <mutex>

#include "allocator/slabs/slab_space.h"

namespace stockade {
namespace {

constexpr size_t kMostIdle = 32;  // each keeps up to 1.25 MiB resident
constexpr size_t kSmallestCapacity = 4 * kGiB;
constexpr size_t kUnlimitedCapacity = 64 * kGiB;
constexpr size_t kLargestCapacity = 4096 * kGiB;

constinit std::mutex pool_lock;
SlabSpace* idle[kMostIdle];
size_t idle_count = 0;

// Free addresses fragment as pages do, and cost nothing.
size_t capacity_for(size_t limit) {
  if (limit == 0) return kUnlimitedCapacity;
  return std::clamp(limit, kSmallestCapacity / 4, kLargestCapacity / 4) * 4;
}

SlabSpace* take_idle(size_t capacity) {
  std::scoped_lock lock(pool_lock);
  for (size_t index = idle_count; index-- > 0;) {
    SlabSpace* space = idle[index];
    if (space->capacity() < capacity) continue;
    idle[index] = idle[--idle_count];
    return space;
  }
  return nullptr;
}

bool keep_idle(SlabSpace& space) {
  std::scoped_lock lock(pool_lock);
  if (idle_count == kMostIdle) return false;
  idle[idle_count++] = &space;
  return true;
}

}  // namespace

SlabSpace* take_pooled_space(size_t limit) {
  size_t capacity = capacity_for(limit);
  SlabSpace* space = take_idle(capacity);
  return space != nullptr ? space : SlabSpace::create(capacity);
}

void return_pooled_space(SlabSpace& space) {
  space.reset();
  if (!keep_idle(space)) space.destroy();
}

}  // namespace stockade
