// Arena: the memory of one jail, in an address range of its own between guard pages.
//
// Two numbers are limited. Bytes in blocks are charged to the ledger before they are handed out.
// Pages held are capped at 1.25 times the limit plus 1 MiB, whatever the fragmentation.
//
// Ranges are pooled, so making and destroying an arena takes microseconds; a range is zeroed before
// the next arena gets it. Misuse of a block stops the process with a report that names the fault.
// One thread at a time uses an arena.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>

#include "accounting/ledger.h"
#include "base/span.h"

namespace stockade {

class SlabSpace;

class Arena final : public std::pmr::memory_resource {
 public:
  // A limit of zero is no limit. Throws std::bad_alloc if no address space is left.
  explicit Arena(size_t limit = 0, Ledger* parent = nullptr);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() override;

  // Its times are free for a Watchdog to use. Change its memory limit through set_limit.
  Ledger& ledger() { return ledger_; }
  const Ledger& ledger() const { return ledger_; }
  // The range is sized for the first limit: four times that and at least 4 GiB, or 64 GiB for none.
  void set_limit(size_t limit);
  size_t bytes_held() const;
  // For a new arena that is sure to fill `bytes` soon: one system call is cheaper than their
  // faults.
  void expect_to_fill(size_t bytes);

  // Zeroed, or null if refused. The inherited allocate() throws std::bad_alloc instead.
  [[nodiscard]] void* try_allocate(size_t bytes, size_t alignment = alignof(std::max_align_t));
  // As realloc: on null the old block is untouched. The added bytes need not be zero.
  [[nodiscard]] void* try_reallocate(void* block, size_t bytes);
  // The inherited deallocate() also checks the size. Null is ignored.
  void free(void* block);
  // For testing error paths: refuses the nth allocation from now, counting from 1. Zero cancels.
  void fail_allocation(uint64_t nth) { allocations_until_failure_ = nth; }
  bool is_failure_pending() const { return allocations_until_failure_ != 0; }
  // Frees everything at once, a Heap on this arena included.
  void reset();

  bool contains(const void* address) const;
  // The live block that holds `address`, in constant time; empty if there is none.
  Span<std::byte> block_of(const void* address) const;

  // For an allocator that manages cells itself, and charges the ledger for them.
  SlabSpace& slabs() { return *slabs_; }

 private:
  struct Blocks;
  class Payer;

  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* block, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
  Blocks& blocks();

  Ledger ledger_;
  SlabSpace* slabs_;
  Blocks* blocks_ = nullptr;  // made at first need
  uint64_t allocations_until_failure_ = 0;
};

}  // namespace stockade
