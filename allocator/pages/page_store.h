// PageStore: hands out runs of a region's data pages, under a cap on the pages held.
//
// Short runs are cut from 256 KiB chunks; a long one is an extent of its own. The first chunks are
// a fixed prefix of the region, so a small arena never calls jemalloc, and it is that prefix which
// stays resident across a reset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "allocator/pages/extents.h"
#include "allocator/pages/guard.h"
#include "allocator/pages/region.h"
#include "allocator/pages/residency.h"

namespace stockade {

struct PageRun {
  uint32_t first = 0;
  uint32_t count = 0;   // zero if the request was refused
  uint32_t source = 0;  // the first page of its chunk or extent
  bool in_chunk = false;
  Guard before = Guard::None;
  Guard after = Guard::None;
};

struct PageRequest {
  size_t count;
  size_t alignment = kPageSize;
  size_t room_to_grow = 0;  // pages of address space to keep free after a long run
  size_t reserve = 0;       // bytes by which the cap may be passed, at most kLargestReserve
  bool guarded = false;     // a long run gets a guard on each side, and a new chunk one at its end
  bool checked = false;     // look for writes that these pages took while they were free
};

// What released pages hold.
enum class Remains : uint8_t { Bytes, Zeros };

class PageStore {
 public:
  static constexpr size_t kChunkPages = 64;
  static constexpr size_t kLongestInChunk = 31;
  static constexpr size_t kPrefixPages = 4 * kChunkPages;
  static constexpr size_t kLargestReserve = 384 * kKiB;

  // The region's data is the prefix and then a power of two.
  explicit PageStore(Region& region);

  // Caps bytes_held, and the region's header, at 1.25 times `limit` plus 1 MiB. Zero lifts the cap.
  void set_limit(size_t limit);
  // Resident pages and their metadata.
  size_t bytes_held() const;
  size_t bytes_idle() const { return residency_.idle() * kPageSize; }
  bool has_room_for(size_t pages, size_t reserve) const;
  // No page from here on has been handed out. Any thread may ask.
  size_t frontier() const { return __atomic_load_n(&frontier_, __ATOMIC_RELAXED); }
  std::byte* address(size_t page) const { return data_ + page * kPageSize; }
  // Faults in the first pages at once. They count as held only when they are taken.
  void populate_prefix(size_t pages);

  // The pages may hold old bytes until they are cleared.
  PageRun take(const PageRequest& request);
  void clear(size_t first, size_t count) { residency_.clear(first, count); }
  // Lengthens a run that is not in a chunk with zero pages, if it need not move.
  bool grow(PageRun& run, size_t count);
  // Where a checked take, or a grow, found that a free page had been written to; otherwise null.
  const void* take_stray_write() { return std::exchange(stray_write_, nullptr); }
  // Zeroes a run that is not in a chunk from page `count` on, and frees those pages.
  void shrink(PageRun& run, size_t count);
  void release(const PageRun& run, Remains remains);
  // Zeroes the run, without faulting in pages that were never touched, and releases it.
  void wipe_and_release(const PageRun& run);
  void remove_guards(const PageRun& run);
  // Gives the memory of free pages back to the kernel until at most this much is left.
  void trim(size_t idle_bytes) { residency_.purge(idle_bytes / kPageSize); }
  // Frees and zeroes everything. The guards of runs must have been removed.
  void reset();

 private:
  static constexpr size_t kEmpty = kLongestInChunk + 1;  // the list of chunks with no page in use

  size_t page_of(const std::byte* address) const;
  size_t ceiling(size_t reserve) const;
  bool advance_frontier(size_t end);
  PageRun cut_from_chunk(const PageRequest& request);
  PageRun place_extent(const PageRequest& request);
  void return_addresses(const PageRun& run);
  void move_end(PageRun& run, size_t count);
  void wipe(size_t first, size_t count);

  Chunk* add_chunk(bool guarded);
  void populate_chunk(size_t first);
  void remove_guard_of(Chunk& chunk);
  void free_empty_chunks();
  void link(Chunk& chunk);
  void unlink(Chunk& chunk);

  Region& region_;
  std::byte* data_;
  size_t frontier_ = 0;
  size_t cap_ = SIZE_MAX / 2;  // on bytes_held, without any reserve
  size_t prefix_pages_taken_ = 0;
  const void* stray_write_ = nullptr;
  Residency residency_;
  uint64_t lists_in_use_ = 0;
  Chunk* lists_[kEmpty + 1] = {};  // by the longest run of free pages
  Extents extents_;
};

}  // namespace stockade
