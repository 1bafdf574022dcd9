// BlockStore: the slabs behind explicitly freed blocks, shared by all threads.
//
// Invariant: every byte of a free cell is zero, so a later write to one can be seen.
// Small cells move to and from each thread's BlockCache in batches. A size class's lock is taken
// before the lock on the space.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

#include "allocator/slabs/slab_space.h"
#include "base/span.h"

namespace stockade {

// A slab and the index of one of its cells, in one word.
class CellRef {
 public:
  CellRef() = default;
  CellRef(Slab& slab, size_t index) : bits_(address_of(&slab) * kMostCells + index) {}
  explicit operator bool() const { return bits_ != 0; }
  Slab& slab() const { return *reinterpret_cast<Slab*>(bits_ / kMostCells); }
  size_t index() const { return bits_ % kMostCells; }

 private:
  uintptr_t bits_;
};

class BlockStore {
 public:
  // Free pages keep their memory only up to `idle_limit` bytes.
  explicit BlockStore(SlabSpace& space, size_t idle_limit = SIZE_MAX);

  SlabSpace& space() const { return space_; }
  uint64_t secret() const { return secret_; }

  // Fills as much of `cells` as it can and returns how many that is. `random` says where in a
  // new slab to start.
  size_t take_cells(size_t size_class, Span<CellRef> cells, size_t random);
  void return_cells(size_t size_class, Span<const CellRef> cells);

  // Zeroed, or null if refused.
  Slab* take_large(PageRequest request);
  bool resize_large(Slab& slab, size_t pages);
  void return_large(Slab& slab);

  // Around fork, so that the child finds everything consistent.
  void lock_all();
  void unlock_all();

 private:
  static constexpr size_t kDelayedLarge = 4;

  struct alignas(64) Shelf {
    std::mutex lock;
    Slab* with_free_cells = nullptr;
    size_t slab_count = 0;
  };

  Slab* add_slab(Shelf& shelf, size_t size_class);
  void unlock_and_report_stray_write(std::unique_lock<std::mutex>& lock);
  bool end_delays();
  void trim();

  SlabSpace& space_;
  uint64_t secret_;
  size_t idle_limit_;
  Shelf shelves_[kSizeClassCount];
  std::mutex space_lock_;
  Slab* delayed_[kDelayedLarge] = {};  // freed large blocks, whose addresses are not yet reused
  size_t next_delayed_ = 0;
};

// From the kernel.
uint64_t random_word();

}  // namespace stockade
