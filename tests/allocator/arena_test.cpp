// Arenas used properly: limits, bounds, reuse.
#include "allocator/arena.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <thread>
#include <vector>

#include "allocator/slabs/slab.h"

namespace stockade {
namespace {

constexpr size_t kSizes[] = {0,     1,     24,     248,    249,    5000,
                             16376, 16377, 100000, 126976, 131072, 3 * kMiB};

std::byte* allocate(Arena& arena, size_t size) {
  return static_cast<std::byte*>(arena.allocate(size));
}

bool is_zero(const std::byte* start, size_t size) {
  return std::all_of(start, start + size, [](std::byte byte) { return byte == std::byte{}; });
}

TEST(SizeClasses, EachSizeGetsTheSmallestCellThatHoldsIt) {
  for (size_t size = 1; size <= kLargestCell; ++size) {
    size_t index = size_class_for(size);
    ASSERT_GE(kSizeClasses.at(index).size, size);
    ASSERT_TRUE(index == 0 || kSizeClasses[index - 1].size < size);
  }
}

TEST(SizeClasses, SlabsFitAChunkAndABitmapAndDivideExactly) {
  for (const SizeClass& sizes : kSizeClasses) {
    size_t pages = std::max(sizes.compact_pages, sizes.roomy_pages);
    ASSERT_LE(pages, PageStore::kLongestInChunk);
    Slab slab{.reciprocal = UINT32_MAX / sizes.size + 1};
    for (size_t offset = 0; offset < pages * kPageSize; ++offset) {
      ASSERT_EQ(slab.index_of(offset), offset / sizes.size);
    }
    ASSERT_LT(slab.index_of(pages * kPageSize - 1), kMostCells);
  }
}

TEST(Arena, BoundsAreExactFromAnyInteriorPointer) {
  Arena arena;
  for (size_t size : kSizes) {
    std::byte* block = allocate(arena, size);
    for (size_t offset : {size_t{0}, size / 2, size - (size != 0 ? 1 : 0)}) {
      EXPECT_EQ(arena.block_of(block + offset).data(), block);
      EXPECT_EQ(arena.block_of(block + offset).size(), size);
    }
    EXPECT_EQ(arena.block_of(block + size + 1).data(), nullptr);
    EXPECT_TRUE(arena.contains(block));
    arena.free(block);
    EXPECT_EQ(arena.block_of(block).data(), nullptr);
  }
  EXPECT_FALSE(arena.contains(&arena));
  EXPECT_TRUE(arena.block_of(&arena).empty());
  EXPECT_EQ(arena.ledger().usage(Resource::Memory), 0U);
}

TEST(Arena, Aligns) {
  Arena arena;
  for (size_t alignment = 1; alignment <= 4 * kMiB; alignment *= 2) {
    for (size_t size : kSizes) {
      void* block = arena.allocate(size, alignment);
      EXPECT_EQ(address_of(block) % alignment, 0U);
      arena.deallocate(block, size, alignment);
    }
  }
}

TEST(Arena, LimitFromBothSides) {
  Arena arena(2 * kMiB);
  EXPECT_EQ(arena.try_allocate(2 * kMiB + 1), nullptr);
  EXPECT_EQ(arena.ledger().peak(Resource::Memory), 0U);
  void* all = arena.allocate(2 * kMiB);
  EXPECT_THROW((void)arena.allocate(1), std::bad_alloc);
  arena.free(all);
  size_t count = 0;
  while (arena.try_allocate(56) != nullptr) ++count;
  EXPECT_EQ(count, 2 * kMiB / 64);
  arena.set_limit(3 * kMiB);
  EXPECT_NE(arena.try_allocate(kMiB), nullptr);
}

TEST(Arena, AbsurdRequestsAreRefused) {
  Arena arena;
  for (size_t size : {SIZE_MAX, SIZE_MAX - 7, SIZE_MAX / 2, size_t{1} << 44}) {
    EXPECT_EQ(arena.try_allocate(size), nullptr);
  }
  EXPECT_EQ(arena.try_allocate(1, size_t{1} << 63), nullptr);
}

TEST(Arena, ParentLedgerLimitsItsChildrenAndIsRefunded) {
  Ledger parent;
  parent.set_limit(Resource::Memory, kMiB);
  Arena one(0, &parent);
  {
    Arena other(0, &parent);
    EXPECT_NE(other.try_allocate(kMiB), nullptr);
    EXPECT_EQ(one.try_allocate(1), nullptr);
  }
  EXPECT_NE(one.try_allocate(kMiB), nullptr);
}

TEST(Arena, PagesHeldAreCappedWhateverTheFragmentation) {
  constexpr size_t kLimit = 4 * kMiB;
  Arena arena(kLimit);
  bool refused = false;
  for (size_t size = 8; size < 256 && !refused; size += 16) {
    std::vector<void*> blocks(kLimit / 2 / (size + 8));
    for (void*& block : blocks) refused |= (block = arena.try_allocate(size)) == nullptr;
    for (size_t index = 0; index < blocks.size(); ++index) {
      if (index % 32 != 0) arena.free(blocks[index]);
    }
    EXPECT_LE(arena.bytes_held(), kLimit / 4 * 5 + kMiB);
  }
  EXPECT_TRUE(refused);
}

TEST(Arena, BlocksAreZeroAfterFreeAfterResetAndInTheNextArena) {
  for (int life = 0; life < 2; ++life) {
    Arena arena;
    for (int round = 0; round < 12; ++round) {
      for (size_t size : kSizes) {
        std::byte* block = allocate(arena, size);
        ASSERT_TRUE(is_zero(block, size));
        std::memset(block, 0xAB, size);
        if (round % 2 == 0) arena.free(block);
      }
      if (round == 7) {
        arena.reset();
        EXPECT_EQ(arena.ledger().usage(Resource::Memory), 0U);
        EXPECT_LE(arena.bytes_held(), kMiB + kMiB / 8);
      }
    }
  }
}

TEST(Arena, RangesArePooled) {
  void* block = Arena().allocate(100000);
  EXPECT_EQ(Arena().allocate(100000), block);
}

TEST(Arena, ManyAtOnceAndInParallel) {
  auto work = [] {
    for (int round = 0; round < 3; ++round) {
      std::vector<std::unique_ptr<Arena>> arenas(40);
      for (auto& arena : arenas) {
        arena = std::make_unique<Arena>(8 * kMiB);
        EXPECT_NE(arena->try_allocate(kMiB), nullptr);
      }
    }
  };
  std::jthread other(work);
  work();
}

TEST(Arena, ReuseIsDelayedAndRandom) {
  Arena arena;
  std::set<int> delays;
  std::byte* block = allocate(arena, 40);
  for (int round = 0; round < 200; ++round) {
    int delay = 0;
    std::byte* watched = block;
    do {
      arena.free(block);
      block = allocate(arena, 40);
      ++delay;
    } while (block != watched && delay < 1000);
    delays.insert(delay);
  }
  EXPECT_GT(*delays.begin(), 8);
  EXPECT_GT(delays.size(), 8U);
}

TEST(Arena, FailsTheNthAllocationOnly) {
  Arena arena;
  arena.fail_allocation(3);
  for (int count = 1; count <= 5; ++count) EXPECT_EQ(arena.try_allocate(8) == nullptr, count == 3);
}

TEST(Arena, ReallocationKeepsTheBytesAndChargesTheDifference) {
  Arena arena(4 * kMiB);
  for (size_t from : kSizes) {
    for (size_t to : kSizes) {
      std::byte* block = allocate(arena, from);
      std::memset(block, 1, from);
      block = static_cast<std::byte*>(arena.try_reallocate(block, to));
      ASSERT_EQ(arena.block_of(block).size(), to);
      ASSERT_EQ(std::count(block, block + std::min(from, to), std::byte{1}), std::min(from, to));
      arena.free(block);
    }
  }
  void* block = arena.try_reallocate(arena.allocate(3 * kMiB), 4 * kMiB);
  ASSERT_NE(block, nullptr);
  EXPECT_EQ(arena.try_reallocate(block, 4 * kMiB + 1), nullptr);
  EXPECT_EQ(arena.ledger().usage(Resource::Memory), 4 * kMiB);
}

TEST(Arena, IsAMemoryResource) {
  Arena arena(kMiB);
  std::pmr::vector<int> numbers(1000, 7, &arena);
  EXPECT_TRUE(arena.contains(numbers.data()));
  EXPECT_THROW(numbers.resize(kMiB), std::bad_alloc);
  EXPECT_EQ(numbers.size(), 1000U);
}

}  // namespace
}  // namespace stockade
