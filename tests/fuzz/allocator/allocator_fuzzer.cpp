// The arena against a model: a table of live blocks, each filled with a byte of its own.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "allocator/arena.h"
#include "allocator/blocks/block.h"

namespace stockade {
namespace {

struct Live {
  bool holds(size_t count, std::byte fill) const {
    // Every byte is its neighbour's equal.
    return count == 0 || (start[0] == fill && std::memcmp(start, start + 1, count - 1) == 0);
  }

  std::byte* start = nullptr;
  size_t size = 0;
  size_t cost = 0;
};

class Model {
 public:
  explicit Model(FuzzedDataProvider& input)
      : input_(input), limit_(input.ConsumeIntegralInRange(1, 64) * 128 * kKiB), arena_(limit_) {}

  void step() {
    size_t slot = input_.ConsumeIntegral<uint8_t>() % live_.size();
    auto action = input_.ConsumeIntegral<uint8_t>();
    if (action == UINT8_MAX) {
      arena_.reset();
      live_ = {};
      usage_ = 0;
    } else if (live_[slot].start == nullptr) {
      allocate(slot, size_t{1} << (action < 192 ? 4 : action % 18));
    } else if (action % 2 == 0) {
      reallocate(slot);
    } else {
      free(slot);
    }
    CHECK(arena_.ledger().usage(Resource::Memory) == usage_ && usage_ <= limit_);
    CHECK(arena_.bytes_held() <= limit_ / 4 * 5 + kMiB);
  }

  void free_all() {
    for (size_t slot = 0; slot < live_.size(); ++slot) {
      if (live_[slot].start != nullptr) free(slot);
    }
    CHECK(arena_.ledger().usage(Resource::Memory) == 0);
  }

 private:
  static std::byte fill_of(size_t slot) { return static_cast<std::byte>(slot + 1); }

  size_t next_size() {
    return input_.ConsumeIntegralInRange<size_t>(0, 1U << input_.ConsumeIntegralInRange(4, 21));
  }

  // Whatever the cells kept in caches, the cap on pages cannot refuse an arena that is this empty.
  bool must_fit(size_t cost) const { return limit_ >= 4 * kMiB && usage_ + cost <= limit_ / 4; }

  void keep(size_t slot, void* start, const BlockPlan& plan) {
    Live& block = live_[slot];
    usage_ += plan.cost - block.cost;
    block = {static_cast<std::byte*>(start), plan.size, plan.cost};
    std::memset(start, static_cast<int>(fill_of(slot)), plan.size);
  }

  void allocate(size_t slot, size_t alignment) {
    BlockPlan plan = BlockPlan::of(next_size(), alignment);
    auto* start = static_cast<std::byte*>(arena_.try_allocate(plan.size, alignment));
    if (start == nullptr) return CHECK(!must_fit(plan.cost));
    CHECK(address_of(start) % alignment == 0 && Live{start}.holds(plan.size, std::byte{}));
    keep(slot, start, plan);
  }

  void reallocate(size_t slot) {
    const Live& block = live_[slot];
    BlockPlan plan = BlockPlan::of(next_size(), kCellAlignment);
    auto* start = static_cast<std::byte*>(arena_.try_reallocate(block.start, plan.size));
    if (start == nullptr) return CHECK(!must_fit(plan.cost));
    CHECK(Live{start}.holds(std::min(block.size, plan.size), fill_of(slot)));
    keep(slot, start, plan);
  }

  void free(size_t slot) {
    Live block = std::exchange(live_[slot], {});
    Span<std::byte> bounds = arena_.block_of(block.start + block.size / 2);
    CHECK(bounds.data() == block.start && bounds.size() == block.size);
    CHECK(block.holds(block.size, fill_of(slot)));
    arena_.deallocate(block.start, block.size);
    CHECK(arena_.block_of(block.start).data() == nullptr);
    usage_ -= block.cost;
  }

  FuzzedDataProvider& input_;
  size_t limit_;
  Arena arena_;
  std::array<Live, 64> live_;
  size_t usage_ = 0;
};

}  // namespace
}  // namespace stockade

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  stockade::Model model(input);
  while (input.remaining_bytes() != 0) model.step();
  model.free_all();
  return 0;
}
