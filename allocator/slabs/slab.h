// Slab: the record of a run of pages that is cut into cells of one size, or is one large cell.
//
// Records lie in an array apart from the data, so no write through a cell can reach one. All that
// finding and flagging a cell needs is in the first cache line.
#pragma once

#include <cstddef>
#include <cstdint>

#include "allocator/pages/bits.h"
#include "allocator/pages/page_store.h"
#include "allocator/slabs/size_classes.h"
#include "base/span.h"

namespace stockade {

// One bit for each cell of a slab. Bits past the last cell are zero.
struct CellBits {
  static constexpr size_t kWords = kMostCells / kWordBits;

  static uint64_t mask(size_t cell) { return uint64_t{1} << cell % kWordBits; }
  uint64_t& word(size_t cell) { return words[cell / kWordBits]; }
  bool test(size_t cell) const { return (words[cell / kWordBits] & mask(cell)) != 0; }
  void set(size_t first, size_t count) {
    for_each_word(first, count, [&](size_t index, uint64_t bits) { words[index] |= bits; });
  }
  void clear(size_t first, size_t count) {
    for_each_word(first, count, [&](size_t index, uint64_t bits) { words[index] &= ~bits; });
  }

  // The first bit from `from` on that has this value, or kMostCells.
  size_t find(bool value, size_t from) const {
    while (from < kMostCells) {
      uint64_t bits = words[from / kWordBits];
      uint64_t matches = (value ? bits : ~bits) >> from % kWordBits;
      if (matches != 0) return from + lowest_bit(matches);
      from = (from / kWordBits + 1) * kWordBits;
    }
    return kMostCells;
  }

  template <class Visit>
  void for_each_set(Visit visit) const {
    for (size_t index = 0; index < kWords; ++index) {
      for (uint64_t bits = words[index]; bits != 0; bits &= bits - 1) {
        visit(index * kWordBits + lowest_bit(bits));
      }
    }
  }

  uint64_t words[kWords];
};

enum class SlabUse : uint8_t {
  None,
  Blocks,     // freed explicitly
  Collected,  // the first of the values that a garbage-collected heap may give meanings to
};

struct alignas(64) Slab {
  static constexpr uint8_t kLarge = 0xff;

  bool is_large() const { return size_class == kLarge; }
  bool is_collected() const { return use >= SlabUse::Collected; }
  // For any address in the slab's pages. In the unused tail it is cell_count.
  size_t index_of(uintptr_t address) const {
    return (address - address_of(start)) * reciprocal >> 32;
  }
  std::byte* cell(size_t index) const { return start + index * cell_size; }
  // Empty if the cell there is not taken.
  Span<std::byte> taken_cell_at(const void* address) const {
    size_t index = index_of(address_of(address));
    return taken.test(index) ? Span(cell(index), cell_size) : Span<std::byte>();
  }

  std::byte* start;
  size_t cell_size;
  uint32_t reciprocal;  // 2^32 / cell_size, rounded up; zero for a large cell
  uint16_t cell_count;
  uint8_t size_class;
  SlabUse use;
  uint16_t taken_count;   // of blocks
  uint16_t cursor;        // of blocks: where the search for free cells goes on
  uint32_t queued_after;  // of collected cells to be scanned again: a slab's number, or 0
  // Of a block, that the program holds it. Of a collected cell, that marking has yet to reach it.
  alignas(32) CellBits flagged;

  CellBits taken;  // the cells that are not there to be handed out
  Slab* next;
  union {
    Slab* previous;  // of blocks
    void* payer;     // of collected cells
  };
  PageRun pages;
};
static_assert(sizeof(Slab) == Region::kBytesPerPage[Region::kSlabs]);

}  // namespace stockade
