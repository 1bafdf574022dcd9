// Patterns of malloc and free, for whichever allocator the process has.
#include <benchmark/benchmark.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

namespace {

char* touched_block(size_t size) {
  auto* block = static_cast<char*>(std::malloc(size));
  block[0] = 1;
  benchmark::DoNotOptimize(block);
  return block;
}

void small_pairs(benchmark::State& state) {
  size_t turn = 0;
  for (auto _ : state) std::free(touched_block(16 + turn++ % 8 * 16));
}
BENCHMARK(small_pairs)->UseRealTime();

// Sizes are spread evenly over the powers of two up to 4 KiB. Blocks that are not filled stay out
// of the cache, unless the allocator zeroes them.
void random_sizes(benchmark::State& state, bool filled) {
  std::minstd_rand random(1);
  auto next_block = [&] {
    size_t size = 1 + random() % (size_t{16} << random() % 9);
    char* block = touched_block(size);
    if (filled) std::memset(block, 1, size);
    return block;
  };
  std::vector<char*> live(size_t{1} << 18);
  for (char*& block : live) block = next_block();
  for (auto _ : state) {
    char*& block = live[random() % live.size()];
    std::free(block);
    block = next_block();
  }
  for (char* block : live) std::free(block);
}
BENCHMARK_CAPTURE(random_sizes, unfilled, false)->UseRealTime()->Iterations(2'000'000);
BENCHMARK_CAPTURE(random_sizes, filled, true)->UseRealTime()->Iterations(2'000'000);

// One thread allocates and another frees.
void producer_consumer(benchmark::State& state) {
  using Batch = std::array<char*, 1000>;
  std::vector<Batch> ring(16);
  std::atomic<size_t> produced = 0;
  std::atomic<size_t> consumed = 0;
  std::jthread consumer([&](const std::stop_token& stop) {
    while (!stop.stop_requested() || consumed != produced) {
      if (consumed == produced) {
        std::this_thread::yield();
        continue;
      }
      for (char* block : ring[consumed % ring.size()]) std::free(block);
      ++consumed;
    }
  });
  size_t turn = 0;
  while (state.KeepRunningBatch(Batch().size())) {
    while (produced - consumed == ring.size()) std::this_thread::yield();
    for (char*& block : ring[produced % ring.size()]) block = touched_block(16 + turn++ % 16 * 16);
    ++produced;
  }
}
BENCHMARK(producer_consumer)->UseRealTime();

// Two buffers, so that neither is simply last in the heap, grow by half to 16 MiB and are filled.
void large_growth(benchmark::State& state) {
  for (auto _ : state) {
    std::array<char*, 2> buffers{};
    for (size_t filled = 0, size = 64 << 10; size <= 16 << 20; filled = size, size += size / 2) {
      for (char*& buffer : buffers) {
        auto* grown = static_cast<char*>(std::realloc(buffer, size));
        std::memset(grown + filled, 1, size - filled);
        benchmark::DoNotOptimize(buffer = grown);
      }
    }
    for (char* buffer : buffers) std::free(buffer);
  }
}
BENCHMARK(large_growth)->UseRealTime();

}  // namespace
