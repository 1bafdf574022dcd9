// SlabSpace: all the slabs of one region, and the table from any address to its slab.
//
// The collected heap and the hardened blocks are both built on it. It charges no ledger and takes
// no lock. While one thread changes it, others may look up addresses of cells that they hold.
#pragma once

#include <cstddef>
#include <cstdint>

#include "allocator/pages/page_store.h"
#include "allocator/pages/region.h"
#include "allocator/slabs/slab.h"
#include "base/span.h"

namespace stockade {

// A snapshot that a hot loop can keep in registers, valid until a slab is added.
struct SlabTable {
  bool covers(uintptr_t address) const { return address - base < extent; }
  // For a covered address. The use is None if no slab is there.
  Slab& at(uintptr_t address) const { return slabs[owners[(address - base) / kPageSize]]; }

  uintptr_t base;
  size_t extent;
  uint32_t* owners;
  Slab* slabs;
};

class SlabSpace {
 public:
  // Under a limit on address space it may have less capacity. Null if there is not even 1 GiB.
  static SlabSpace* create(size_t capacity);
  void destroy();
  // The space whose region holds `address`, or null.
  static SlabSpace* holding(const void* address);

  size_t capacity() const { return capacity_; }
  PageStore& pages() { return pages_; }
  const PageStore& pages() const { return pages_; }

  SlabTable table() const {
    return {address_of(pages_.address(0)), pages_.frontier() * kPageSize, owners_, slabs_};
  }
  Slab* slab_at(const void* address) const {
    SlabTable all = table();
    if (!all.covers(address_of(address))) return nullptr;
    Slab& slab = all.at(address_of(address));
    return slab.use == SlabUse::None ? nullptr : &slab;
  }
  // Includes records whose use is None.
  Span<Slab> slabs() const { return {slabs_ + 1, slab_count_}; }

  // Null if refused. No cell is taken, and the pages may hold old bytes.
  Slab* add_slab(SlabUse use, size_t size_class, const PageRequest& request);
  // One cell, which is taken, of all the pages.
  Slab* add_large(SlabUse use, const PageRequest& request);
  // For a large cell that is not in a chunk. Shrinking always succeeds.
  bool resize(Slab& slab, size_t pages);
  void remove(Slab& slab, Remains remains);
  void wipe_and_remove(Slab& slab);

  // Uninitialised room in the region's header, out of reach of any cell, until the next reset.
  void* allocate_metadata(size_t bytes);
  // Removes every slab and zeroes all the data.
  void reset();

 private:
  SlabSpace(Region& region, size_t capacity);
  ~SlabSpace() = default;

  Slab* add(SlabUse use, const PageRequest& request);
  void set_owner(size_t first_page, size_t count, const Slab* slab);
  void forget(Slab& slab);

  Region& region_;
  size_t capacity_;
  uint32_t* owners_;  // for each page, the number of its slab
  Slab* slabs_;       // number 0 is no slab
  size_t slab_count_ = 0;
  Slab* spare_records_ = nullptr;
  size_t metadata_bytes_ = 0;
  PageStore pages_;
};

}  // namespace stockade
