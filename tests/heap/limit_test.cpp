// The heap at its limit, from both sides.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include "tests/heap/test_heap.h"

namespace stockade::py {
namespace {

constexpr size_t kLimit = 4 * kMiB;

void keep(TestHeap& test, size_t size, size_t root = 0) {
  void* cell = test.heap.allocate(size, Contents::Pointers);
  *static_cast<void**>(cell) = test.roots[root];
  test.roots[root] = cell;
}

// Returns how many cells fitted.
size_t fill(TestHeap& test, size_t size, size_t root = 0) {
  size_t count = 0;
  try {
    for (;; ++count) keep(test, size, root);
  } catch (const OutOfMemory&) {
    return count;
  }
}

TEST(HeapLimit, IsExactForEverySize) {
  for (size_t size : {16, 48, 256, 1000, 5000, 16384, 20000, 300000}) {
    for (size_t limit : {64 * kKiB, kLimit}) {
      TestHeap test(limit);
      EXPECT_EQ(fill(test, size), limit / Heap::cell_size_for(size)) << size;
      EXPECT_LE(test.arena.ledger().peak(Resource::Memory), limit);
    }
  }
}

TEST(HeapLimit, TinyLimitHoldsOneCellOfEveryClass) {
  TestHeap test(128 * kKiB);
  size_t total = 0;
  for (size_t size = 16; size <= 16 * kKiB; size = Heap::cell_size_for(size + 1)) {
    keep(test, size);
    total += size;
  }
  EXPECT_EQ(test.live_bytes(), total);
}

TEST(HeapLimit, LargeCellsAreChargedByThePage) {
  TestHeap test(kLimit);
  test.heap.allocate(kMiB + 1, Contents::Data);
  EXPECT_EQ(test.heap.bytes_in_use(), kMiB + kPageSize);
  EXPECT_NO_THROW(test.heap.allocate(kLimit, Contents::Data));
  EXPECT_THROW(test.heap.allocate(kLimit + 1, Contents::Data), OutOfMemory);
}

TEST(HeapLimit, AnySizeIsSafeToAskFor) {
  TestHeap test;
  for (size_t size : {SIZE_MAX, SIZE_MAX - kPageSize, SIZE_MAX / 2, size_t{1} << 44}) {
    EXPECT_THROW(test.heap.allocate(size, Contents::Data), OutOfMemory);
  }
  EXPECT_NE(test.heap.allocate(0, Contents::Data), test.heap.allocate(0, Contents::Data));
  EXPECT_EQ(test.heap.bytes_in_use(), 32U);
}

TEST(HeapLimit, LargeCellLeavesNoTraceOnTheStack) {
  TestHeap test(kLimit);
  test.run([&] {
    for (int round = 0; round < 10; ++round) {
      test.roots[0] = nullptr;
      test.roots[0] = test.heap.allocate(3 * kMiB, Contents::Data);
    }
  });
  EXPECT_EQ(test.live_bytes(), 3 * kMiB);
}

TEST(HeapLimit, HandlerGetsALittleRoomUntilThereIsSpace) {
  TestHeap test(kLimit);
  size_t fitted = fill(test, 64);
  size_t extra = fill(test, 64) * 64;
  EXPECT_GE(extra, 16 * kKiB);
  EXPECT_LE(extra, 256 * kKiB);
  test.roots[0] = nullptr;
  test.heap.collect();
  EXPECT_EQ(fill(test, 64), fitted);
}

TEST(HeapLimit, ReserveServesOnlyWhileOpen) {
  TestHeap test(kLimit);
  while (fill(test, 64) != 0) {
  }
  test.heap.open_reserve();
  keep(test, 32 * kKiB);
  keep(test, 64);
  test.heap.close_reserve();
  EXPECT_THROW(keep(test, 64), OutOfMemory);
}

TEST(HeapLimit, GivesUpRatherThanThrash) {
  for (size_t room : {kLimit / 16, kLimit / 256}) {
    TestHeap test(kLimit);
    keep(test, kLimit - room);
    auto churn = [&] {
      for (int count = 0; count < 200'000; ++count) test.node();
    };
    if (room == kLimit / 16) {
      EXPECT_NO_THROW(churn());
    } else {
      EXPECT_THROW(churn(), OutOfMemory);
    }
  }
}

TEST(HeapLimit, FragmentationCannotInflateThePagesHeld) {
  TestHeap test(kLimit);
  auto fragment = [&] {
    for (size_t size = 16; size <= 256; size += 16) {
      for (size_t count = 0; count < kLimit / 2 / size; ++count) {
        keep(test, size, count % (kPageSize / size) == 0 ? 0 : 1);
      }
      test.roots[1] = nullptr;
    }
  };
  EXPECT_THROW(fragment(), OutOfMemory);
  EXPECT_LE(test.arena.bytes_held(), kLimit / 4 * 5 + kMiB);
}

TEST(HeapLimit, FreedPagesServeOtherSizesWithoutNewFaults) {
  constexpr size_t kLarger = 16 * kMiB;
  TestHeap test(kLarger);
  auto faults = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
  };
  fill(test, 64);
  long before = faults();
  for (size_t size : {12 * kMiB, size_t{4096}, kMiB, size_t{32}}) {
    test.roots[0] = nullptr;
    EXPECT_EQ(fill(test, size), kLarger / size);
    EXPECT_LE(test.arena.bytes_held(), kLarger / 4 * 5 + kMiB);
  }
  if (!kPoisons) EXPECT_LT(faults() - before, kLarger / kPageSize / 2);
}

TEST(HeapLimit, ClearingAHugeCellPollsAndCanBeAbandoned) {
  struct Stop {};
  TestHeap test;
  test.on_poll = [] { throw Stop(); };
  EXPECT_THROW(test.heap.allocate(64 * kMiB, Contents::Data), Stop);
  EXPECT_EQ(test.arena.ledger().usage(Resource::Memory), 0U);
}

TEST(HeapLimit, HeapWithoutAClientNeverCollects) {
  Arena arena(kLimit);
  Heap heap(arena, nullptr);
  heap.allocate(kLimit, Contents::Data);
  EXPECT_THROW(heap.allocate(1, Contents::Data), OutOfMemory);
}

}  // namespace
}  // namespace stockade::py
