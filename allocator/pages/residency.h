// Residency: which data pages of a region are in use, take up real memory, or hold old bytes.
//
// Invariant: a page that is used or dirty is resident, and a free page that is not dirty is zero.
// Free pages stay resident, because a fault costs far more than clearing a page, until the
// ceiling on resident pages needs them back.
#pragma once

#include <cstddef>
#include <cstdint>

#include "allocator/pages/guard.h"
#include "allocator/pages/region.h"

namespace stockade {

// 64 pages from jemalloc or from the region's prefix, which are handed out in short runs.
struct Chunk {
  uint64_t free;
  Chunk* next;
  Chunk* previous;
  uint32_t first_page;
  uint8_t longest_run;  // zero if it is in no list
  Guard guard;          // on its last page
};

// The state of 64 pages, and the record of the chunk that starts among them, if one does.
struct alignas(64) PageGroup {
  uint64_t used;
  uint64_t resident;
  uint64_t dirty;
  Chunk chunk;
};
static_assert(sizeof(PageGroup) == 64 * Region::kBytesPerPage[Region::kGroups]);

class Residency {
 public:
  explicit Residency(Region& region);

  size_t used() const { return used_; }
  size_t resident() const { return resident_; }
  size_t idle() const { return resident_ - used_; }
  PageGroup& group_of(size_t page) const { return groups_[page / 64]; }

  bool is_untouched(size_t first, size_t count) const;
  // For free pages: one that was left zero and resident and has been written to since, or null.
  const void* find_written(size_t first, size_t count) const;
  // Purges other pages if that is needed to stay within `ceiling`.
  void use(size_t first, size_t count, size_t ceiling);
  void release(size_t first, size_t count, bool is_zero);
  // Releases pages and gives their memory back.
  void discard(size_t first, size_t count);
  // Gives back the memory of free pages, highest first, until only `keep` have any.
  void purge(size_t keep);

  // For pages just taken: clears those that hold old bytes.
  void clear(size_t first, size_t count);
  // Frees and zeroes the first `kept` pages, which stay resident, and forgets the others.
  void reset(size_t kept);

 private:
  std::byte* page(size_t group, size_t bit) const { return data_ + (group * 64 + bit) * kPageSize; }
  void clear_pages(size_t group, uint64_t pages);

  PageGroup* groups_;
  std::byte* data_;
  size_t group_count_ = 0;  // no later group has a resident page
  size_t used_ = 0;
  size_t peak_used_ = 0;
  size_t resident_ = 0;
};

}  // namespace stockade
