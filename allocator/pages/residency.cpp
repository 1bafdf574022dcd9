// Bitmap arithmetic on page groups, a word at a time.
#include "allocator/pages/residency.h"

#include <algorithm>
#include <cstring>

#include "allocator/pages/bits.h"

namespace stockade {
namespace {

// However high the ceiling, free pages may add only this, and a quarter, to the most ever used.
constexpr size_t kIdleAllowance = 8 * kMiB / kPageSize;
// Purge a little more than is needed, so that the next request need not purge too.
constexpr size_t kPurgeAhead = 256 * kKiB / kPageSize;

}  // namespace

Residency::Residency(Region& region)
    : groups_(reinterpret_cast<PageGroup*>(region.part(Region::kGroups))),
      data_(region.part(Region::kData)) {}

const void* Residency::find_written(size_t first, size_t count) const {
  const void* written = nullptr;
  for_each_word(first, count, [&](size_t index, uint64_t pages) {
    const PageGroup& group = groups_[index];
    for_each_run(pages & group.resident & ~group.dirty, [&](size_t from, size_t length) {
      std::byte* start = page(index, from);
      unpoison(start, length * kPageSize);
      if (!is_all_zero(start, length * kPageSize)) written = start;
    });
  });
  return written;
}

bool Residency::is_untouched(size_t first, size_t count) const {
  uint64_t touched = 0;
  for_each_word(first, count,
                [&](size_t index, uint64_t pages) { touched |= groups_[index].resident & pages; });
  return touched == 0;
}

void Residency::use(size_t first, size_t count, size_t ceiling) {
  for_each_word(first, count, [&](size_t index, uint64_t pages) {
    PageGroup& group = groups_[index];
    if (uint64_t fresh = pages & ~group.resident; fresh != 0) resident_ += count_bits(fresh);
    group.resident |= pages;
    group.used |= pages;
  });
  group_count_ = std::max(group_count_, (first + count + kWordBits - 1) / kWordBits);
  used_ += count;
  peak_used_ = std::max(peak_used_, used_);
  ceiling = std::min(ceiling, peak_used_ + peak_used_ / 4 + kIdleAllowance);
  if (resident_ > ceiling) purge(ceiling - std::min(ceiling, used_ + kPurgeAhead));
}

void Residency::release(size_t first, size_t count, bool is_zero) {
  for_each_word(first, count, [&](size_t index, uint64_t pages) {
    PageGroup& group = groups_[index];
    group.used &= ~pages;
    group.dirty = is_zero ? group.dirty & ~pages : group.dirty | pages;
  });
  used_ -= count;
}

void Residency::discard(size_t first, size_t count) {
  discard_pages(page(0, first), count);
  release(first, count, true);
  for_each_word(first, count,
                [&](size_t index, uint64_t pages) { groups_[index].resident &= ~pages; });
  resident_ -= count;
}

void Residency::purge(size_t keep) {
  // Runs that meet across groups go in one system call.
  std::byte* pending = nullptr;
  size_t pending_pages = 0;
  for (size_t index = group_count_; index-- > 0 && idle() > keep;) {
    PageGroup& group = groups_[index];
    uint64_t idle_pages = group.resident & ~group.used;
    if (idle_pages == 0) continue;
    for_each_run(idle_pages, [&](size_t first, size_t count) {
      if (page(index, first + count) != pending && pending_pages != 0) {
        discard_pages(pending, pending_pages);
        pending_pages = 0;
      }
      pending = page(index, first);
      pending_pages += count;
    });
    group.resident &= ~idle_pages;
    group.dirty &= ~idle_pages;
    resident_ -= count_bits(idle_pages);
  }
  if (pending_pages != 0) discard_pages(pending, pending_pages);
}

void Residency::clear_pages(size_t group, uint64_t pages) {
  for_each_run(pages, [&](size_t first, size_t count) {
    unpoison(page(group, first), count * kPageSize);
    std::memset(page(group, first), 0, count * kPageSize);
  });
  groups_[group].dirty &= ~pages;
}

void Residency::clear(size_t first, size_t count) {
  for_each_word(first, count, [&](size_t index, uint64_t pages) {
    clear_pages(index, pages & groups_[index].dirty);
  });
}

void Residency::reset(size_t kept) {
  group_count_ = std::min(group_count_, kept / kWordBits);
  used_ = peak_used_ = resident_ = 0;
  for (size_t index = 0; index < group_count_; ++index) {
    PageGroup& group = groups_[index];
    clear_pages(index, group.used | group.dirty);
    group.used = 0;
    resident_ += count_bits(group.resident);
  }
}

}  // namespace stockade
