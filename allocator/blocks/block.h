// Block: a cell that is handed out until it is freed, and the canary that follows its bytes.
//
//   small:  | requested bytes | canary (6) | zeros | slack (2) |
//   large:  | requested bytes | canary (up to 6) | zeros |  and, outside a chunk, a guard page
//
// The canary starts at the first byte past the request, so an overflow by one is seen. It is keyed
// by a secret and the address, and has no zero or ASCII byte. `slack` is the cell's size less the
// request; a large block's request is kept in its slab instead. A wrong slack points at a wrong
// canary, and is never trusted to lie within the cell.
#pragma once

#include <sys/single_threaded.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "allocator/pages/faults.h"
#include "allocator/slabs/slab_space.h"

namespace stockade {

// Where a request will go, and what it will be charged.
struct BlockPlan {
  static constexpr size_t kOverhead = 8;

  // `alignment` is a power of two.
  [[gnu::always_inline]] static BlockPlan of(size_t size, size_t alignment) {
    if (size <= kLargestCell - kOverhead && alignment <= kPageSize) [[likely]] {
      size_t index = size_class_for(size + kOverhead);
      while (alignment > kCellAlignment && kSizeClasses[index].size % alignment != 0) ++index;
      return {size, alignment, index, kSizeClasses[index].size};
    }
    return large(size, alignment);
  }

  static BlockPlan large(size_t size, size_t alignment) {
    // Where no guard page follows, there must be room for the canary.
    bool guarded = size > PageStore::kLongestInChunk * kPageSize;
    size_t bytes = std::min(guarded ? size : size + kOverhead, SIZE_MAX / 2);
    return {size, std::max(alignment, kPageSize), Slab::kLarge, pages_for(bytes) * kPageSize};
  }

  bool is_large() const { return size_class == Slab::kLarge; }

  size_t size;
  size_t alignment;
  size_t size_class;
  size_t cost;
};

class Block {
 public:
  Block(Slab& slab, size_t index, uint64_t secret)
      : slab_(slab),
        index_(index),
        start_(slab.cell(index)),
        cell_size_(slab.cell_size),
        size_class_(slab.size_class),
        secret_(secret) {}

  // The live block that starts at `address`. Anything else is a fault.
  [[gnu::always_inline]] static Block at(const SlabSpace& space, void* address, uint64_t secret) {
    SlabTable table = space.table();
    if (!table.covers(address_of(address))) [[unlikely]]
      report_invalid_free(address);
    Slab& slab = table.at(address_of(address));
    if (slab.use != SlabUse::Blocks) [[unlikely]] {
      if (slab.use == SlabUse::None) report_double_free(address);  // its slab has gone since
      report_invalid_free(address);
    }
    Block block(slab, slab.index_of(address_of(address)), secret);
    if (block.start_ != address) [[unlikely]]
      report_invalid_free(address);
    if (!block.is_live()) [[unlikely]]
      report_double_free(address);
    return block;
  }

  Slab& slab() const { return slab_; }
  size_t index() const { return index_; }
  std::byte* start() const { return start_; }
  size_t size_class() const { return size_class_; }
  bool is_large() const { return size_class_ == Slab::kLarge; }
  size_t cost() const { return is_large() ? slab_.pages.count * kPageSize : cell_size_; }

  bool is_live() const { return (__atomic_load_n(&flags(), __ATOMIC_RELAXED) & flag()) != 0; }

  [[gnu::always_inline]] void mark_live() const {
    if (__libc_single_threaded != 0) {
      flags() |= flag();
    } else {
      __atomic_fetch_or(&flags(), flag(), __ATOMIC_RELAXED);
    }
  }

  // Of two threads that free a block at once, one loses here.
  [[gnu::always_inline]] void mark_freed() const {
    if (__libc_single_threaded != 0) {
      flags() &= ~flag();
    } else if ((__atomic_fetch_and(&flags(), ~flag(), __ATOMIC_RELAXED) & flag()) == 0) {
      report_double_free(start_);
    }
  }

  // Records the requested size and writes the canary after it.
  [[gnu::always_inline]] void seal(size_t size) const {
    uint64_t word = canary();
    unpoison(start_, cost());
    if (is_large()) [[unlikely]] {
      slab_.cell_size = size;
      std::memcpy(start_ + size, &word, std::min(kCanaryBytes, cost() - size));
    } else {
      auto slack = static_cast<uint16_t>(cell_size_ - size);
      std::memcpy(start_ + size, &word, sizeof word);
      std::memcpy(start_ + cell_size_ - sizeof slack, &slack, sizeof slack);
    }
    poison(start_ + size, cost() - size);
  }

  // The requested size, once the canary has been checked.
  [[gnu::always_inline]] size_t checked_size() const {
    unpoison(start_, cost());
    size_t size = is_large() ? slab_.cell_size : cell_size_;
    uint64_t found = canary();
    if (is_large()) [[unlikely]] {
      std::memcpy(&found, start_ + size, std::min(kCanaryBytes, cost() - size));
    } else {
      uint16_t slack = 0;
      std::memcpy(&slack, start_ + size - sizeof slack, sizeof slack);
      if (slack < BlockPlan::kOverhead || slack > size) [[unlikely]]
        report_overflow(start_);
      size -= slack;
      std::memcpy(&found, start_ + size, sizeof found);
    }
    if ((found & kCanaryMask) != canary()) [[unlikely]]
      report_overflow(start_);
    poison(start_ + size, cost() - size);
    return size;
  }

  // So that the program cannot read the canary once the block has grown over it.
  void erase_canary(size_t size) const {
    unpoison(start_, cost());
    std::memset(start_ + size, 0, std::min(kCanaryBytes, cost() - size));
  }

 private:
  static constexpr size_t kCanaryBytes = 6;
  static constexpr uint64_t kCanaryMask = 0xffff'ffff'ffff;
  static constexpr uint64_t kHighBits = 0x8080'8080'8080;

  uint64_t canary() const {
    return (address_of(start_) ^ secret_) * (secret_ >> 1 | 1) >> 16 | kHighBits;
  }
  uint64_t& flags() const { return slab_.flagged.word(index_); }
  uint64_t flag() const { return CellBits::mask(index_); }

  Slab& slab_;
  size_t index_;
  std::byte* start_;
  size_t cell_size_;  // these two are copies, which writes to the block cannot alias
  size_t size_class_;
  uint64_t secret_;
};

}  // namespace stockade
