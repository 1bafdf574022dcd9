// What a collection keeps, and what it frees.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <utility>
#include <vector>

#include "tests/heap/test_heap.h"

namespace stockade::py {
namespace {

Node* as_node(void* cell) { return static_cast<Node*>(cell); }

TEST(Collector, KeepsWhatTheRootsReachAndFreesCycles) {
  TestHeap test;
  test.roots[0] = test.node(test.node(), test.node());
  Node* cycle = test.node(test.node());
  cycle->left->left = cycle;
  EXPECT_EQ(test.heap.bytes_in_use(), 5 * sizeof(Node));
  EXPECT_EQ(test.live_bytes(), 3 * sizeof(Node));
  EXPECT_EQ(test.arena.ledger().usage(Resource::Memory), 3 * sizeof(Node));
  EXPECT_TRUE(test.heap.cell_of(cycle).empty());
}

TEST(Collector, InteriorPointersCountAndTaggedWordsDoNot) {
  TestHeap test;
  auto* large = static_cast<std::byte*>(test.heap.allocate(kMiB, Contents::Data));
  test.roots[0] = large + kMiB - 4;
  for (size_t tag = 1; tag < 4; ++tag) test.roots[tag] = reinterpret_cast<char*>(test.node()) + tag;
  EXPECT_EQ(test.live_bytes(), kMiB);
}

TEST(Collector, DataIsNotScanned) {
  TestHeap test;
  test.roots[0] = test.heap.allocate(sizeof(Node), Contents::Data);
  as_node(test.roots[0])->left = test.node();
  EXPECT_EQ(test.live_bytes(), sizeof(Node));
}

TEST(Collector, FramesArePrunedBeforeTheyAreScanned) {
  TestHeap test;
  test.roots[0] = test.heap.allocate(sizeof(Node), Contents::Frame);
  *as_node(test.roots[0]) = {test.node(), test.node()};
  EXPECT_EQ(test.live_bytes(), 2 * sizeof(Node));
}

TEST(Collector, NativeStackKeepsCellsEvenFromJustPastTheirEnd) {
  for (size_t size : {size_t{32}, size_t{1024}, kMiB}) {
    TestHeap test;
    test.run([&] {
      auto* volatile end = static_cast<std::byte*>(test.heap.allocate(size, Contents::Data)) + size;
      EXPECT_EQ(test.live_bytes(), size);
      EXPECT_FALSE(test.heap.cell_of(end - 1).empty());
    });
  }
}

TEST(Collector, ObjectOnTheStackDoesNotKeepItsNeighbour) {
  TestHeap test;
  test.roots[0] = test.node();
  test.roots[1] = test.node();
  ASSERT_EQ(test.roots[1], as_node(test.roots[0]) + 1);
  test.roots[0] = nullptr;
  test.run([&] {
    [[maybe_unused]] void* volatile held = std::exchange(test.roots[1], nullptr);
    EXPECT_EQ(test.live_bytes(), sizeof(Node));
  });
}

TEST(Collector, ClientSeesMarksAndCanResurrect) {
  TestHeap test;
  test.roots[0] = test.node();
  Node* dying[] = {test.node(test.node())};
  test.on_marked = [&](Marker& marker) {
    EXPECT_TRUE(marker.is_marked(test.roots[0]));
    EXPECT_TRUE(marker.is_marked(&test));
    EXPECT_FALSE(marker.is_marked(dying[0]));
    marker.mark_range(dying, std::end(dying));
    EXPECT_TRUE(marker.is_marked(dying[0]->left));
  };
  EXPECT_EQ(test.live_bytes(), 3 * sizeof(Node));
}

TEST(Collector, DeepCombsOverflowTheMarkStackHarmlessly) {
  constexpr size_t kDepth = 300'000;
  constexpr size_t kTeeth = 12;  // more than the marker looks ahead
  for (size_t spine : {size_t{0}, kTeeth - 1}) {
    TestHeap test;
    test.heap.set_automatic(false);
    for (size_t depth = 0; depth < kDepth; ++depth) {
      auto* links = static_cast<void**>(test.heap.allocate(kTeeth * 8, Contents::Pointers));
      for (size_t tooth = 0; tooth < kTeeth; ++tooth) {
        links[tooth] = tooth == spine ? test.roots[0] : test.node();
      }
      test.roots[0] = links;
    }
    EXPECT_EQ(test.live_bytes(), kDepth * (kTeeth * 8 + (kTeeth - 1) * sizeof(Node)));
  }
}

TEST(Collector, WideArray) {
  constexpr size_t kWidth = 1 << 19;
  TestHeap test;
  auto* items = static_cast<Node**>(test.heap.allocate(kWidth * 8, Contents::Pointers));
  test.roots[0] = items;
  for (size_t index = 0; index < kWidth; ++index) items[index] = test.node();
  EXPECT_EQ(test.live_bytes(), kWidth * (8 + sizeof(Node)));
}

TEST(Collector, AbandonedCollectionChangesNothing) {
  struct Stop {};
  TestHeap test;
  for (int count = 0; count < 50'000; ++count) test.roots[0] = test.node(as_node(test.roots[0]));
  test.node();
  test.on_poll = [] { throw Stop(); };
  EXPECT_THROW(test.heap.collect(), Stop);
  EXPECT_EQ(test.heap.bytes_in_use(), 50'001 * sizeof(Node));
  test.on_poll = nullptr;
  EXPECT_EQ(test.live_bytes(), 50'000 * sizeof(Node));
}

TEST(Collector, StressCollectsAtEveryAllocation) {
  TestHeap test;
  test.node();
  test.heap.set_stress(true);
  for (int count = 0; count < 100; ++count) test.node();
  EXPECT_EQ(test.heap.collection_count(), 100U);
}

TEST(Collector, AutomaticCollectionBoundsGarbage) {
  for (bool automatic : {true, false}) {
    TestHeap test;
    test.heap.set_automatic(automatic);
    for (size_t count = 0; count < 20 * kMiB / 200; ++count)
      test.heap.allocate(200, Contents::Data);
    EXPECT_EQ(test.arena.ledger().peak(Resource::Memory) < 5 * kMiB, automatic);
  }
}

// Each cell is filled with its own byte, so an overlap or an early free shows.
TEST(Collector, RandomWorkKeepsCellsZeroedDistinctAndIntact) {
  constexpr size_t kSlots = 512;
  TestHeap test(24 * kMiB);
  auto* slots = static_cast<uint8_t**>(test.heap.allocate(kSlots * 8, Contents::Pointers));
  test.roots[0] = slots;
  std::vector<size_t> sizes(kSlots);
  std::mt19937 random(1);
  for (int step = 0; step < 20'000; ++step) {
    size_t slot = random() % kSlots;
    auto fill = static_cast<uint8_t>(slot | 1);
    ASSERT_EQ(std::count(slots[slot], slots[slot] + sizes[slot], fill), sizes[slot]);
    size_t size = sizes[slot] = random() % (size_t{2} << random() % 18);
    slots[slot] = static_cast<uint8_t*>(test.heap.allocate(size, static_cast<Contents>(step % 2)));
    ASSERT_EQ(test.heap.cell_of(slots[slot] + size / 2).size(), Heap::cell_size_for(size));
    ASSERT_EQ(std::count(slots[slot], slots[slot] + size, 0), size);
    std::memset(slots[slot], fill, size);
  }
  size_t expected = kSlots * 8;
  for (size_t size : sizes) expected += Heap::cell_size_for(size);
  EXPECT_EQ(test.live_bytes(), expected);
}

TEST(Collector, VisitsOnlyScannedCells) {
  TestHeap test;
  for (Contents contents : {Contents::Data, Contents::Pointers, Contents::Frame}) {
    test.heap.allocate(48, contents);
  }
  size_t bytes = 0;
  test.heap.for_each_scanned_cell(
      [](void* total, Span<std::byte> cell) { *static_cast<size_t*>(total) += cell.size(); },
      &bytes);
  EXPECT_EQ(bytes, 96U);
}

TEST(Collector, IdentitiesAreDistinctAndTheSameInEveryArena) {
  static const uint64_t kStatic = 0;
  Arena shared_arena;
  Heap shared(shared_arena, nullptr);
  void* builtin = shared.allocate(16, Contents::Pointers);
  TestHeap one;
  TestHeap other;
  Node* node = one.node();
  std::set identities{one.heap.identity_of(node), one.heap.identity_of(one.node()),
                      one.heap.identity_of(builtin), one.heap.identity_of(&kStatic)};
  EXPECT_EQ(identities.size(), 4U);
  EXPECT_EQ(one.heap.identity_of(builtin), shared.identity_of(builtin));
  EXPECT_EQ(one.heap.identity_of(node), other.heap.identity_of(other.node()));
}

TEST(Collector, FreedCellsArePoisoned) {
  if (!kPoisons) GTEST_SKIP() << "needs AddressSanitizer";
  TestHeap test;
  test.roots[0] = test.node();
  Node* volatile dead = test.node();
  test.heap.collect();
  EXPECT_DEATH(dead->left = dead, "use-after-poison");
}

}  // namespace
}  // namespace stockade::py
