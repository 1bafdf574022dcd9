// The slow paths of block allocation.
#include "allocator/blocks/block_store.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "allocator/pages/faults.h"
#include "allocator/pages/list.h"

namespace stockade {
namespace {

constexpr size_t kCompactSlabs = 2;  // a class's first slabs are short

// A first read would map the kernel's zero page, and the write after it would fault again.
void fault_in(const Slab& slab) {
  for (size_t page = 0; page < slab.pages.count; ++page) {
    auto* first_byte = reinterpret_cast<unsigned char*>(slab.start + page * kPageSize);
    unpoison(first_byte, 1);
    unsigned char zero = 0;  // a write that keeps the evidence of any write after free
    __atomic_compare_exchange_n(first_byte, &zero, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
}

// The slab has at least this many free cells.
void take_in_order(Slab& slab, Span<CellRef> cells) {
  size_t next = slab.cursor;
  for (size_t done = 0; done < cells.size();) {
    size_t first = slab.taken.find(false, next);
    if (first >= slab.cell_count) first = slab.taken.find(false, 0);
    next = std::min(
        {slab.taken.find(true, first), size_t{slab.cell_count}, first + cells.size() - done});
    slab.taken.set(first, next - first);
    for (size_t cell = first; cell < next; ++cell) cells[done++] = CellRef(slab, cell);
  }
  slab.cursor = static_cast<uint16_t>(next);
  slab.taken_count += static_cast<uint16_t>(cells.size());
}

}  // namespace

uint64_t random_word() {
  uint64_t word = 0;
  // The bare system call, because the C library's getrandom is a cancellation point.
  CHECK(syscall(SYS_getrandom, &word, sizeof word, 0) == sizeof word);
  return word;
}

BlockStore::BlockStore(SlabSpace& space, size_t idle_limit)
    : space_(space), secret_(random_word()), idle_limit_(idle_limit) {}

size_t BlockStore::take_cells(size_t size_class, Span<CellRef> cells, size_t random) {
  Shelf& shelf = shelves_[size_class];
  std::scoped_lock lock(shelf.lock);
  size_t count = 0;
  while (count < cells.size()) {
    Slab* slab = shelf.with_free_cells;
    if (slab == nullptr) {
      if (count != 0 || (slab = add_slab(shelf, size_class)) == nullptr) break;
      slab->cursor = static_cast<uint16_t>(random % slab->cell_count);
    }
    size_t wanted = std::min<size_t>(cells.size() - count, slab->cell_count - slab->taken_count);
    take_in_order(*slab, cells.window(count, wanted));
    count += wanted;
    if (slab->taken_count == slab->cell_count) remove_from(shelf.with_free_cells, *slab);
  }
  return count;
}

Slab* BlockStore::add_slab(Shelf& shelf, size_t size_class) {
  const SizeClass& sizes = kSizeClasses[size_class];
  PageRequest request{
      .count = shelf.slab_count < kCompactSlabs ? sizes.compact_pages : sizes.roomy_pages,
      .reserve = PageStore::kLargestReserve,
      .guarded = true};
  std::unique_lock lock(space_lock_);
  Slab* slab = space_.add_slab(SlabUse::Blocks, size_class, request);
  if (slab == nullptr && end_delays()) slab = space_.add_slab(SlabUse::Blocks, size_class, request);
  if (slab == nullptr) return nullptr;
  space_.pages().clear(slab->pages.first, slab->pages.count);
  lock.unlock();
  fault_in(*slab);
  poison(slab->start, slab->pages.count * kPageSize);
  ++shelf.slab_count;
  push_front(shelf.with_free_cells, *slab);
  return slab;
}

void BlockStore::return_cells(size_t size_class, Span<const CellRef> cells) {
  Shelf& shelf = shelves_[size_class];
  std::scoped_lock lock(shelf.lock);
  for (CellRef cell : cells) {
    Slab& slab = cell.slab();
    if (slab.taken_count == slab.cell_count) push_front(shelf.with_free_cells, slab);
    slab.taken.word(cell.index()) &= ~CellBits::mask(cell.index());
    if (--slab.taken_count != 0) continue;
    remove_from(shelf.with_free_cells, slab);
    --shelf.slab_count;
    std::scoped_lock space_lock(space_lock_);
    space_.remove(slab, Remains::Zeros);
    trim();
  }
}

Slab* BlockStore::take_large(PageRequest request) {
  request.guarded = request.checked = true;
  std::unique_lock lock(space_lock_);
  Slab* slab = space_.add_large(SlabUse::Blocks, request);
  if (slab == nullptr && end_delays()) slab = space_.add_large(SlabUse::Blocks, request);
  if (slab != nullptr) space_.pages().clear(slab->pages.first, slab->pages.count);
  unlock_and_report_stray_write(lock);
  return slab;
}

// In that order, because libunwind may call malloc to find a function's name.
void BlockStore::unlock_and_report_stray_write(std::unique_lock<std::mutex>& lock) {
  const void* written = space_.pages().take_stray_write();
  lock.unlock();
  if (written != nullptr) report_write_after_free(written);
}

bool BlockStore::resize_large(Slab& slab, size_t pages) {
  std::unique_lock lock(space_lock_);
  bool resized = space_.resize(slab, pages);
  trim();
  unlock_and_report_stray_write(lock);
  return resized;
}

void BlockStore::return_large(Slab& slab) {
  if (slab.pages.in_chunk) {
    size_t bytes = slab.pages.count * kPageSize;
    unpoison(slab.start, bytes);
    std::memset(slab.start, 0, bytes);
    poison(slab.start, bytes);
  }
  std::scoped_lock lock(space_lock_);
  if (!slab.pages.in_chunk) {
    space_.wipe_and_remove(slab);
  } else if (Slab* oldest = std::exchange(delayed_[next_delayed_++ % kDelayedLarge], &slab)) {
    space_.remove(*oldest, Remains::Zeros);
  }
  trim();
}

bool BlockStore::end_delays() {
  bool any = false;
  for (Slab*& slab : delayed_) {
    if (slab == nullptr) continue;
    space_.remove(*std::exchange(slab, nullptr), Remains::Zeros);
    any = true;
  }
  return any;
}

void BlockStore::trim() {
  if (space_.pages().bytes_idle() > idle_limit_) space_.pages().trim(idle_limit_ / 4 * 3);
}

void BlockStore::lock_all() {
  for (Shelf& shelf : shelves_) shelf.lock.lock();
  space_lock_.lock();
}

void BlockStore::unlock_all() {
  space_lock_.unlock();
  for (Shelf& shelf : shelves_) shelf.lock.unlock();
}

}  // namespace stockade
