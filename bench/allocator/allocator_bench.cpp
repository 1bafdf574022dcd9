// What hardening and a ledger add to an allocation, and what it costs to start an arena.
#include <benchmark/benchmark.h>
#include <jemalloc/jemalloc.h>

#include "allocator/arena.h"
#include "allocator/blocks/block_cache.h"
#include "limits/input_scope.h"

namespace stockade {
namespace {

template <class Allocate, class Free>
void measure_pairs(benchmark::State& state, Allocate allocate, Free free) {
  auto size = static_cast<size_t>(state.range(0));
  for (auto _ : state) {
    void* block = allocate(size);
    benchmark::DoNotOptimize(block);
    free(block);
  }
}

void plain_jemalloc(benchmark::State& state) {
  measure_pairs(
      state, [](size_t size) { return mallocx(size, 0); }, [](void* block) { dallocx(block, 0); });
}
BENCHMARK(plain_jemalloc)->Arg(56)->Arg(1000);

void blocks_without_ledger(benchmark::State& state) {
  Arena arena;
  BlockStore store(arena.slabs());
  BlockCache cache(store);
  measure_pairs(
      state, [&](size_t size) { return cache.allocate(BlockPlan::of(size, kCellAlignment)); },
      [&](void* block) { cache.free(block); });
}
BENCHMARK(blocks_without_ledger)->Arg(56)->Arg(1000);

void blocks_with_ledger(benchmark::State& state) {
  Arena arena(64 * kMiB);
  measure_pairs(
      state, [&](size_t size) { return arena.try_allocate(size); },
      [&](void* block) { arena.free(block); });
}
BENCHMARK(blocks_with_ledger)->Arg(56)->Arg(1000);

void unpooled_arena(benchmark::State& state) {
  for (auto _ : state) SlabSpace::create(4 * kGiB)->destroy();
}
BENCHMARK(unpooled_arena);

void pooled_arena(benchmark::State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(Arena(64 * kMiB).bytes_held());
}
BENCHMARK(pooled_arena);

void input_scope(benchmark::State& state) {
  for (auto _ : state) {
    InputScope scope({.memory = 64 * kMiB, .cpu = kSecond});
    for (size_t size : {16, 100, 1000}) benchmark::DoNotOptimize(scope.arena().try_allocate(size));
  }
}
BENCHMARK(input_scope);

}  // namespace
}  // namespace stockade
