// Chunks are kept in lists by their longest free run, so the best fit is found in constant time.
#include "allocator/pages/page_store.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "allocator/pages/bits.h"
#include "allocator/pages/list.h"

namespace stockade {
namespace {

constexpr size_t kBytesHeldPerPage = kPageSize + Region::kBytesPerPage[Region::kOwners] +
                                     Region::kBytesPerPage[Region::kSlabs] +
                                     Region::kBytesPerPage[Region::kGroups];
constexpr size_t kSlack = kMiB - Region::kHeaderBytes - PageStore::kLargestReserve;
// Of a longer run, the rest is given back to the kernel.
constexpr size_t kMostPagesWiped = 32 * kMiB / kPageSize;

// The bits at which a run of `count` ones starts.
uint64_t starts_of_runs(uint64_t word, size_t count) {
  for (size_t length = 1; length < count;) {
    size_t step = std::min(length, count - length);
    word &= word >> step;
    length += step;
  }
  return word;
}

uint64_t usable_pages(const Chunk& chunk) {
  return chunk.guard == Guard::None ? UINT64_MAX : UINT64_MAX >> 1;
}

size_t leading_pages_in_memory(std::byte* start, size_t pages) {
  unsigned char in_memory[512];
  size_t found = 0;
  while (found < pages) {
    size_t batch = std::min(pages - found, sizeof in_memory);
    if (mincore(start + found * kPageSize, batch * kPageSize, in_memory) != 0) break;
    for (size_t index = 0; index < batch; ++index) {
      if ((in_memory[index] & 1) == 0) return found + index;
    }
    found += batch;
  }
  return found;
}

}  // namespace

PageStore::PageStore(Region& region)
    : region_(region),
      data_(region.part(Region::kData)),
      residency_(region),
      extents_(address(kPrefixPages), (region.data_pages() - kPrefixPages) * kPageSize) {}

void PageStore::set_limit(size_t limit) {
  cap_ = limit == 0 || limit > SIZE_MAX / 4 ? SIZE_MAX / 2 : limit + limit / 4 + kSlack;
  size_t most = ceiling(0);
  if (residency_.resident() > most) residency_.purge(most - std::min(most, residency_.used()));
}

void PageStore::populate_prefix(size_t pages) {
  pages = std::min(pages, kPrefixPages);
  if (region_.open(pages)) madvise(data_, pages * kPageSize, MADV_POPULATE_WRITE);
}

size_t PageStore::bytes_held() const { return residency_.resident() * kBytesHeldPerPage; }

size_t PageStore::ceiling(size_t reserve) const { return (cap_ + reserve) / kBytesHeldPerPage; }

bool PageStore::has_room_for(size_t pages, size_t reserve) const {
  return pages <= region_.data_pages() && residency_.used() + pages <= ceiling(reserve);
}

size_t PageStore::page_of(const std::byte* address) const {
  return static_cast<size_t>(address - data_) / kPageSize;
}

bool PageStore::advance_frontier(size_t end) {
  if (!region_.open(end)) return false;
  __atomic_store_n(&frontier_, std::max(frontier_, end), __ATOMIC_RELEASE);
  return true;
}

PageRun PageStore::take(const PageRequest& request) {
  if (!has_room_for(request.count, request.reserve)) return {};
  bool fits_chunk = request.count <= kLongestInChunk && request.alignment <= kPageSize;
  PageRun run = fits_chunk ? cut_from_chunk(request) : place_extent(request);
  if (run.count == 0) return run;
  if (request.checked) stray_write_ = residency_.find_written(run.first, run.count);
  residency_.use(run.first, run.count, ceiling(request.reserve));
  return run;
}

PageRun PageStore::cut_from_chunk(const PageRequest& request) {
  uint64_t fitting = lists_in_use_ >> request.count << request.count;
  Chunk* chunk = fitting != 0 ? lists_[lowest_bit(fitting)] : add_chunk(request.guarded);
  if (chunk == nullptr) return {};
  size_t offset = lowest_bit(starts_of_runs(chunk->free, request.count));
  unlink(*chunk);
  chunk->free &= ~bit_range(offset, request.count);
  link(*chunk);
  return {.first = static_cast<uint32_t>(chunk->first_page + offset),
          .count = static_cast<uint32_t>(request.count),
          .source = chunk->first_page,
          .in_chunk = true};
}

PageRun PageStore::place_extent(const PageRequest& request) {
  if (request.alignment / kPageSize > region_.data_pages()) return {};
  free_empty_chunks();  // so that their pages, which are resident, can serve
  size_t guard = request.guarded ? kPageSize : 0;
  size_t bytes = guard + (request.alignment - kPageSize) + request.count * kPageSize + guard;
  std::byte* extent = extents_.allocate(bytes + request.room_to_grow * kPageSize);
  if (extent == nullptr && request.room_to_grow != 0) extent = extents_.allocate(bytes);
  if (extent == nullptr) return {};
  if (!advance_frontier(page_of(extent + bytes))) {
    extents_.free(extent);
    return {};
  }
  std::byte* start = __builtin_align_up(extent + guard, request.alignment);
  PageRun run{.first = static_cast<uint32_t>(page_of(start)),
              .count = static_cast<uint32_t>(request.count),
              .source = static_cast<uint32_t>(page_of(extent))};
  if (request.guarded) {
    run.before = install_guard(start - kPageSize);
    run.after = install_guard(start + request.count * kPageSize);
  }
  return run;
}

bool PageStore::grow(PageRun& run, size_t count) {
  size_t old_end = run.first + run.count;
  size_t added = count - run.count;
  size_t guard_end = run.first + count + 1;
  if (!has_room_for(added, 0) ||
      !extents_.grow(address(run.source), (guard_end - run.source) * kPageSize) ||
      !advance_frontier(guard_end)) {
    return false;
  }
  move_end(run, count);
  stray_write_ = residency_.find_written(old_end, added);
  residency_.use(old_end, added, ceiling(0));
  residency_.clear(old_end, added);
  return true;
}

void PageStore::shrink(PageRun& run, size_t count) {
  wipe(run.first + count, run.count - count);
  move_end(run, count);
}

void PageStore::move_end(PageRun& run, size_t count) {
  remove_guard(address(run.first + run.count), run.after);
  run.count = static_cast<uint32_t>(count);
  if (run.after != Guard::None) run.after = install_guard(address(run.first + run.count));
}

void PageStore::wipe(size_t first, size_t count) {
  size_t touched = leading_pages_in_memory(address(first), std::min(count, kMostPagesWiped));
  unpoison(address(first), touched * kPageSize);
  std::memset(address(first), 0, touched * kPageSize);
  residency_.release(first, touched, true);
  if (touched < count) residency_.discard(first + touched, count - touched);
  poison(address(first), count * kPageSize);
}

void PageStore::release(const PageRun& run, Remains remains) {
  poison(address(run.first), run.count * kPageSize);
  residency_.release(run.first, run.count, remains == Remains::Zeros);
  return_addresses(run);
}

void PageStore::wipe_and_release(const PageRun& run) {
  wipe(run.first, run.count);
  return_addresses(run);
}

void PageStore::return_addresses(const PageRun& run) {
  if (run.in_chunk) {
    Chunk& chunk = residency_.group_of(run.source).chunk;
    unlink(chunk);
    chunk.free |= bit_range(run.first - run.source, run.count);
    link(chunk);
  } else {
    remove_guards(run);
    extents_.free(address(run.source));
  }
}

void PageStore::remove_guards(const PageRun& run) {
  remove_guard(address(run.first) - kPageSize, run.before);
  remove_guard(address(run.first + run.count), run.after);
}

void PageStore::reset() {
  for (size_t page = 0; page < frontier_; page += kChunkPages) {
    remove_guard_of(residency_.group_of(page).chunk);
  }
  residency_.reset(kPrefixPages);
  extents_.free_all();
  if (frontier_ > kPrefixPages) region_.discard(kPrefixPages, frontier_);
  unpoison(data_, frontier_ * kPageSize);
  frontier_ = prefix_pages_taken_ = 0;
  lists_in_use_ = 0;
  std::ranges::fill(lists_, nullptr);
}

Chunk* PageStore::add_chunk(bool guarded) {
  size_t first = prefix_pages_taken_;
  if (first < kPrefixPages) {
    if (!advance_frontier(first + kChunkPages)) return nullptr;
    prefix_pages_taken_ += kChunkPages;
  } else {
    std::byte* extent = extents_.allocate(kChunkPages * kPageSize);
    if (extent == nullptr) return nullptr;
    first = page_of(extent);
    if (!advance_frontier(first + kChunkPages)) {
      extents_.free(extent);
      return nullptr;
    }
  }
  Chunk& chunk = residency_.group_of(first).chunk;
  chunk = {.first_page = static_cast<uint32_t>(first)};
  // Not in the prefix, whose reset should need no system call.
  if (guarded && first >= kPrefixPages) {
    chunk.guard = install_guard(address(first + kChunkPages - 1));
  }
  if (!guarded && first >= kPrefixPages) populate_chunk(first);
  chunk.free = usable_pages(chunk);
  return &chunk;
}

// One system call costs a fraction of the faults that it saves.
void PageStore::populate_chunk(size_t first) {
  if (residency_.idle() >= kChunkPages || !residency_.is_untouched(first, kChunkPages) ||
      residency_.resident() + kChunkPages > ceiling(0))
    return;
  madvise(address(first), kChunkPages * kPageSize, MADV_POPULATE_WRITE);
  residency_.use(first, kChunkPages, ceiling(0));
  residency_.release(first, kChunkPages, true);
}

void PageStore::remove_guard_of(Chunk& chunk) {
  remove_guard(address(chunk.first_page + kChunkPages - 1), chunk.guard);
  chunk.guard = Guard::None;
}

void PageStore::free_empty_chunks() {
  for (Chunk* next = lists_[kEmpty]; next != nullptr;) {
    Chunk& chunk = *next;
    next = chunk.next;
    if (chunk.first_page < kPrefixPages) continue;
    unlink(chunk);
    remove_guard_of(chunk);
    extents_.free(address(chunk.first_page));
  }
}

void PageStore::link(Chunk& chunk) {
  size_t longest = 0;
  for_each_run(chunk.free, [&](size_t, size_t count) { longest = std::max(longest, count); });
  longest = chunk.free == usable_pages(chunk) ? kEmpty : std::min(longest, kLongestInChunk);
  chunk.longest_run = static_cast<uint8_t>(longest);
  if (longest == 0) return;
  push_front(lists_[longest], chunk);
  lists_in_use_ |= uint64_t{1} << longest;
}

void PageStore::unlink(Chunk& chunk) {
  if (chunk.longest_run == 0) return;
  Chunk*& head = lists_[chunk.longest_run];
  remove_from(head, chunk);
  if (head == nullptr) lists_in_use_ &= ~(uint64_t{1} << chunk.longest_run);
  chunk.longest_run = 0;
}

}  // namespace stockade
