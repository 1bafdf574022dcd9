// A stable sort by a 64-bit rank: it deals the items into buckets by the leading bits in which
// their ranks differ, and sorts each bucket in the same way. However it ends, the span holds each
// of its items once. As with merge_sort(), they must hold no pointers.
#pragma once

#include <algorithm>
#include <bit>

#include "interp/objects/containers/merge_sort.h"

namespace stockade::py {

// `RankOf` is callable as uint64_t(Item).
template <class Item, class RankOf>
class RadixSort {
 public:
  RadixSort(Vm& vm, RankOf rank_of) : vm_(vm), rank_of_(rank_of) {}

  void run(Span<Item> items) {
    if (items.size() <= kFew) return insert_each(items);
    Survey found = survey(items);
    if (found.descents == 0) return;
    // Merging is quicker on long runs, and needs half the scratch.
    size_t runs = std::min(found.descents, items.size() - found.descents);
    if (runs >= items.size() / kLongRun && items.size() <= kMostDealt && make_scratch(items.size()))
      return deal(items, found);
    Status merged = merge_sort(
        vm_, items, [this](Item a, Item b) -> Result<bool> { return rank_of_(a) < rank_of_(b); });
    CHECK(!merged.failed());
  }

 private:
  static constexpr size_t kFew = 20;
  static constexpr size_t kLongRun = 256;
  static constexpr size_t kMostDealt = size_t{1} << 22;
  // Each level takes at least 5 bits, so there are at most 13 tables of counts on the stack.
  static constexpr int kMostBits = 10;

  struct Survey {
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    size_t descents = 0;
  };

  bool make_scratch(size_t size) {
    try {
      scratch_ = allocate_array<Item>(vm_, size, Contents::Data);
      return true;
    } catch (const OutOfMemory&) {
      return false;
    }
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each(Span<Item> items, Visit visit) {
    constexpr size_t kWindow = 1 << 14;
    for (size_t at = 0; at < items.size(); at += kWindow) {
      vm_.poll();
      for (Item item : items.window(at, std::min(kWindow, items.size() - at)))
        visit(item, rank_of_(item));
    }
  }

  Survey survey(Span<Item> items) {
    Survey found;
    uint64_t previous = 0;
    for_each(items, [&](Item, uint64_t rank) {
      found.lowest = std::min(found.lowest, rank);
      found.highest = std::max(found.highest, rank);
      found.descents += rank < std::exchange(previous, rank) ? 1 : 0;
    });
    return found;
  }

  void insert_each(Span<Item> items) {
    Item* first = items.data();
    for (size_t sorted = 1; sorted < items.size(); ++sorted) {
      Item item = first[sorted];
      uint64_t rank = rank_of_(item);
      size_t at = sorted;
      for (; at != 0 && rank < rank_of_(first[at - 1]); --at) first[at] = first[at - 1];
      first[at] = item;
    }
  }

  void deal(Span<Item> items, Survey found) {
    if (found.descents == 0) return;
    int bits = std::min<int>(std::bit_width(items.size()), kMostBits);
    int shift =
        std::max<int>(static_cast<int>(std::bit_width(found.highest - found.lowest)) - bits, 0);
    auto bucket_of = [shift, lowest = found.lowest](uint64_t rank) {
      return (rank - lowest) >> shift;
    };
    uint32_t table[1 << kMostBits];
    Span<uint32_t> ends = Span(table).first(bucket_of(found.highest) + 1);
    std::ranges::fill(ends, 0);
    for_each(items, [=](Item, uint64_t rank) { ++ends[bucket_of(rank)]; });
    for (uint32_t total = 0; uint32_t& count : ends) total += std::exchange(count, total);
    for_each(items, [=, out = scratch_](Item item, uint64_t rank) {
      out[ends[bucket_of(rank)]++] = item;
    });
    __builtin_memcpy(items.data(), scratch_.data(), items.size() * sizeof(Item));
    if (shift == 0) return;

    // Neighbouring small buckets are finished together, as no item moves out of its own.
    size_t done = 0;
    for (size_t start = 0; size_t end : ends) {
      if (end - start > kFew) {
        insert_each(items.window(done, start - done));
        Span<Item> bucket = items.window(start, end - start);
        deal(bucket, survey(bucket));
        done = end;
      }
      start = end;
    }
    insert_each(items.from(done));
  }

  Vm& vm_;
  RankOf rank_of_;
  Span<Item> scratch_;
};

template <class Item, class RankOf>
void radix_sort(Vm& vm, Span<Item> items, RankOf rank_of) {
  RadixSort<Item, RankOf>(vm, rank_of).run(items);
}

}  // namespace stockade::py
