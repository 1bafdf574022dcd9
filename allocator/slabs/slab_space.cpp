// A SlabSpace lives at the start of its region's header.
#include "allocator/slabs/slab_space.h"

#include <algorithm>
#include <bit>
#include <new>

#include "base/check.h"

namespace stockade {

SlabSpace* SlabSpace::create(size_t capacity) {
  capacity = std::bit_ceil(std::max(capacity, Region::kSmallest));
  for (; capacity >= Region::kSmallest; capacity /= 2) {
    Region* region = Region::reserve(PageStore::kPrefixPages * kPageSize + capacity);
    if (region != nullptr) return new (region->header()) SlabSpace(*region, capacity);
  }
  return nullptr;
}

SlabSpace::SlabSpace(Region& region, size_t capacity)
    : region_(region),
      capacity_(capacity),
      owners_(reinterpret_cast<uint32_t*>(region.part(Region::kOwners))),
      slabs_(reinterpret_cast<Slab*>(region.part(Region::kSlabs))),
      pages_(region) {}

void SlabSpace::destroy() {
  reset();
  Region& region = region_;
  this->~SlabSpace();
  region.release();
}

SlabSpace* SlabSpace::holding(const void* address) {
  Region* region = Region::holding(address);
  return region == nullptr ? nullptr : reinterpret_cast<SlabSpace*>(region->header());
}

Slab* SlabSpace::add(SlabUse use, const PageRequest& request) {
  PageRun run = pages_.take(request);
  if (run.count == 0) return nullptr;
  Slab* slab = spare_records_;
  if (slab != nullptr) {
    spare_records_ = slab->next;
  } else {
    slab = &slabs_[++slab_count_];
  }
  *slab = {.start = pages_.address(run.first), .use = use, .pages = run};
  set_owner(run.first, run.count, slab);
  return slab;
}

Slab* SlabSpace::add_slab(SlabUse use, size_t size_class, const PageRequest& request) {
  Slab* slab = add(use, request);
  if (slab == nullptr) return nullptr;
  uint32_t size = kSizeClasses[size_class].size;
  auto bytes = static_cast<uint32_t>(request.count * kPageSize);
  slab->cell_size = size;
  slab->reciprocal = UINT32_MAX / size + 1;
  slab->cell_count = static_cast<uint16_t>(bytes / size);
  slab->size_class = static_cast<uint8_t>(size_class);
  poison(slab->start, bytes);
  return slab;
}

Slab* SlabSpace::add_large(SlabUse use, const PageRequest& request) {
  Slab* slab = add(use, request);
  if (slab == nullptr) return nullptr;
  slab->cell_size = request.count * kPageSize;
  slab->cell_count = 1;
  slab->size_class = Slab::kLarge;
  slab->taken.set(0, 1);
  unpoison(slab->start, slab->cell_size);
  return slab;
}

bool SlabSpace::resize(Slab& slab, size_t pages) {
  PageRun& run = slab.pages;
  size_t before = run.count;
  if (pages > before) {
    if (!pages_.grow(run, pages)) return false;
    set_owner(run.first + before, pages - before, &slab);
  } else if (pages < before) {
    set_owner(run.first + pages, before - pages, slabs_);
    pages_.shrink(run, pages);
  }
  return true;
}

void SlabSpace::remove(Slab& slab, Remains remains) {
  pages_.release(slab.pages, remains);
  forget(slab);
}

void SlabSpace::wipe_and_remove(Slab& slab) {
  pages_.wipe_and_release(slab.pages);
  forget(slab);
}

void SlabSpace::forget(Slab& slab) {
  set_owner(slab.pages.first, slab.pages.count, slabs_);
  slab.use = SlabUse::None;
  slab.next = spare_records_;
  spare_records_ = &slab;
}

void SlabSpace::set_owner(size_t first_page, size_t count, const Slab* slab) {
  std::fill_n(owners_ + first_page, count, static_cast<uint32_t>(slab - slabs_));
}

void* SlabSpace::allocate_metadata(size_t bytes) {
  std::byte* start =
      __builtin_align_up(reinterpret_cast<std::byte*>(this + 1), 64) + metadata_bytes_;
  CHECK(bytes <= static_cast<size_t>(region_.header_end() - start));
  metadata_bytes_ += __builtin_align_up(bytes, 64);
  return start;
}

void SlabSpace::reset() {
  for (Slab& slab : slabs()) {
    if (slab.use != SlabUse::None) pages_.remove_guards(slab.pages);
  }
  std::fill_n(owners_, std::min(pages_.frontier(), PageStore::kPrefixPages), 0);
  pages_.reset();
  slab_count_ = metadata_bytes_ = 0;
  spare_records_ = nullptr;
}

}  // namespace stockade
