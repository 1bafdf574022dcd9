// A stable, adaptive merge sort: it finds the runs that are already in order, lengthens short ones
// by binary insertion, and merges them in the order that powersort gives (Munro and Wild, 2018),
// galloping through stretches that one side wins.
//
// No index depends on the order being consistent, and however it ends, by failure or unwinding
// included, the span holds each of its items once.
#pragma once

#include <utility>

#include "interp/objects/vector.h"

namespace stockade::py {

// `Less` is callable as Result<bool>(Item, Item).
template <class Item, class Less>
class MergeSort {
 public:
  MergeSort(Vm& vm, Span<Item> items, Less less) : vm_(vm), items_(items), less_(less) {}

  Status run() {
    size_t shortest = shortest_run(items_.size());
    for (size_t start = 0; start < items_.size();) {
      vm_.poll();
      Span<Item> rest = items_.from(start);
      size_t length = TRY(find_run(rest));
      if (length < shortest) {
        size_t wanted = shortest < rest.size() ? shortest : rest.size();
        TRY(insert_each(rest.first(wanted), length));
        length = wanted;
      }
      TRY(push_run({start, length, 0}));
      start += length;
    }
    while (depth_ > 1) TRY(merge_top());
    return {};
  }

 private:
  static constexpr size_t kGallopAfter = 7;
  // Powers rise along the stack of runs, and none exceeds the bits of a size.
  static constexpr size_t kDeepest = 66;

  struct Run {
    size_t start;
    size_t length;
    unsigned power;  // of its boundary with the next
  };

  // Reads items from a position onward, or with kStep -1 backward, in which the order is mirrored.
  template <int kStep>
  struct Cursor {
    Item* at;
    size_t left;

    Item& operator[](size_t offset) const { return at[static_cast<ptrdiff_t>(offset) * kStep]; }
    void skip(size_t count) {
      at += static_cast<ptrdiff_t>(count) * kStep;
      left -= count;
    }
    void take(Cursor& from, size_t count) {
      if (count == 0) return;
      size_t lowest = kStep > 0 ? 0 : count - 1;
      __builtin_memmove(&(*this)[lowest], &from[lowest], count * sizeof(Item));
      skip(count);
      from.skip(count);
    }
  };

  // The gap that `out` points at is as long as what is left of `saved`, which goes there at last.
  template <int kStep>
  struct Gap {
    Cursor<kStep> out;
    Cursor<kStep> saved;
    ~Gap() { out.take(saved, saved.left); }
  };

  // From 32 to 64, such that the number of runs is a power of two or a little less.
  static size_t shortest_run(size_t size) {
    size_t odd = 0;
    for (; size >= 64; size /= 2) odd |= size % 2;
    return size + odd;
  }

  template <int kStep>
  [[gnu::always_inline]] Result<bool> before(Item left, Item right) {
    return kStep > 0 ? less_(left, right) : less_(right, left);
  }

  Result<size_t> find_run(Span<Item> rest) {
    if (rest.size() == 1) return 1;
    bool descending = TRY(less_(rest[1], rest[0]));
    size_t length = 2;
    for (; length < rest.size(); ++length) {
      vm_.poll_at(length);
      if (TRY(less_(rest[length], rest[length - 1])) != descending) break;
    }
    for (size_t i = 0; descending && i < length / 2; ++i) std::swap(rest[i], rest[length - 1 - i]);
    return length;
  }

  Status insert_each(Span<Item> run, size_t sorted) {
    Item* items = run.data();
    for (; sorted < run.size(); ++sorted) {
      Item item = items[sorted];
      size_t low = 0;
      for (size_t count = sorted; count != 0;) {
        size_t half = count / 2;
        size_t later = TRY(less_(item, items[low + half])) ? 0 : 1;
        low += (half + 1) & -later;
        count = (count - later) / 2;
      }
      __builtin_memmove(items + low + 1, items + low, (sorted - low) * sizeof(Item));
      items[low] = item;
    }
    return {};
  }

  // How many halvings of the whole it takes to part the midpoints of two neighbouring runs.
  unsigned power_between(Run left, Run right) const {
    size_t a = 2 * left.start + left.length;
    size_t b = 2 * right.start + right.length;
    for (unsigned power = 1;; ++power, a *= 2, b *= 2) {
      if (a >= items_.size()) {
        a -= items_.size();
        b -= items_.size();
      } else if (b >= items_.size()) {
        return power;
      }
    }
  }

  Status push_run(Run run) {
    if (depth_ != 0) {
      unsigned power = power_between(runs_[depth_ - 1], run);
      while (depth_ > 1 && runs_[depth_ - 2].power > power) TRY(merge_top());
      runs_[depth_ - 1].power = power;
    }
    CHECK(depth_ < kDeepest);
    runs_[depth_++] = run;
    return {};
  }

  // How many items at the start of `run` go before `item`; those equal to it do if kTies.
  template <bool kTies, int kStep>
  Result<size_t> gallop(Cursor<kStep> run, Item item) {
    auto goes_first = [&](size_t at) -> Result<bool> {
      if (kTies) return !TRY(before<kStep>(item, run[at]));
      return before<kStep>(run[at], item);
    };
    size_t low = 0;
    size_t high = 0;
    for (; high < run.left && TRY(goes_first(high)); high = high * 2 + 1) low = high + 1;
    if (high > run.left) high = run.left;
    while (low < high) {
      size_t middle = low + (high - low) / 2;
      if (TRY(goes_first(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  Status merge_top() {
    Run right = runs_[--depth_];
    Run& left = runs_[depth_ - 1];
    Item* middle = items_.data() + right.start;
    size_t lower = left.length;
    size_t upper = right.length;
    left.length += upper;

    // What is already in place at either end stays out of the merge.
    lower -= TRY(gallop<true>(Cursor<1>{middle - lower, lower}, middle[0]));
    if (lower == 0) return {};
    upper -= TRY(gallop<true>(Cursor<-1>{middle + upper - 1, upper}, middle[-1]));
    if (upper == 0) return {};
    if (lower <= upper)
      return merge<1>(middle - lower, {save(middle - lower, lower), lower}, {middle, upper});
    return merge<-1>(middle + upper - 1, {save(middle, upper) + upper - 1, upper},
                     {middle - 1, lower});
  }

  Item* save(const Item* from, size_t count) {
    if (count > scratch_.size()) {
      size_t half = items_.size() / 2;
      scratch_ = {};
      scratch_ = allocate_array<Item>(vm_, count < half / 8 ? count * 4 : half, Contents::Data);
    }
    copy_bytes(vm_, scratch_.first(count).data(), from, count * sizeof(Item));
    return scratch_.data();
  }

  template <int kStep>
  Status merge(Item* out, Cursor<kStep> saved, Cursor<kStep> other) {
    Gap<kStep> gap{{out, saved.left + other.left}, saved};
    while (gap.saved.left != 0 && other.left != 0) {
      vm_.poll();
      size_t steps = gap.saved.left < other.left ? gap.saved.left : other.left;
      if (steps > kGallopAfter + 1) steps = kGallopAfter + 1;
      size_t other_before = other.left;
      for (size_t i = 0; i < steps; ++i) {
        size_t other_wins = TRY(before<kStep>(other[0], gap.saved[0])) ? 1 : 0;
        gap.out[0] = *(other_wins != 0 ? other.at : gap.saved.at);
        gap.out.skip(1);
        other.skip(other_wins);
        gap.saved.skip(1 - other_wins);
      }
      if (steps <= kGallopAfter) continue;
      if (other.left == other_before) {
        gap.out.take(gap.saved, TRY(gallop<true>(gap.saved, other[0])));
      } else if (other.left == other_before - steps) {
        gap.out.take(other, TRY(gallop<false>(other, gap.saved[0])));
      }
    }
    return {};
  }

  Vm& vm_;
  Span<Item> items_;
  Less less_;
  Span<Item> scratch_;
  Run runs_[kDeepest];
  size_t depth_ = 0;
};

// The items must hold no pointers, since the collector does not see those that wait in a merge.
template <class Item, class Less>
Status merge_sort(Vm& vm, Span<Item> items, Less less) {
  return MergeSort<Item, Less>(vm, items, less).run();
}

}  // namespace stockade::py
