// The collected heap: short-lived cells, marking, and a jail's start and end.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>
#include <vector>

#include "tests/heap/test_heap.h"

namespace stockade::py {
namespace {

// The arguments are the cell's size and the limit. Collections are included.
void heap_garbage(benchmark::State& state) {
  auto size = static_cast<size_t>(state.range(0));
  TestHeap test(static_cast<size_t>(state.range(1)));
  for (auto _ : state) benchmark::DoNotOptimize(test.heap.allocate(size, Contents::Pointers));
}
BENCHMARK(heap_garbage)->ArgsProduct({{32, 1000, 200'000}, {0, 64 * kMiB}});

// One cell in three survives, so that runs are short.
void heap_garbage_among_survivors(benchmark::State& state) {
  TestHeap test;
  for (int count = 0; count < 300'000; ++count) {
    Node* node = test.node(static_cast<Node*>(test.roots[0]));
    if (count % 3 == 0) test.roots[0] = node;
  }
  for (auto _ : state) benchmark::DoNotOptimize(test.node());
}
BENCHMARK(heap_garbage_among_survivors);

// A binary tree, laid out in order or at random.
void heap_marking(benchmark::State& state) {
  TestHeap test;
  test.heap.set_automatic(false);
  std::vector<Node*> nodes(2'000'001);
  for (Node*& node : nodes) node = test.node();
  if (state.range(0) != 0) std::ranges::shuffle(nodes, std::minstd_rand(1));
  for (size_t index = 0; index < nodes.size() / 2; ++index) {
    *nodes[index] = {nodes[2 * index + 1], nodes[2 * index + 2]};
  }
  test.roots[0] = nodes[0];
  while (state.KeepRunningBatch(static_cast<int64_t>(nodes.size()))) test.heap.collect();
}
BENCHMARK(heap_marking)->ArgName("shuffled")->Arg(0)->Arg(1);

void heap_start_and_end(benchmark::State& state) {
  for (auto _ : state) {
    TestHeap test(64 * kMiB);
    for (size_t size = 16; size <= 256; size += 16) {
      benchmark::DoNotOptimize(test.heap.allocate(size, Contents::Pointers));
    }
  }
}
BENCHMARK(heap_start_and_end);

}  // namespace
}  // namespace stockade::py
