#include "interp/objects/containers/sequence.h"

namespace stockade::py {

void copy_slice(Vm& vm, Span<Value> to, Values from, SliceRange range) {
  if (to.empty()) return;
  auto at = static_cast<size_t>(range.start);
  if (range.step == 1) return copy_items(vm, to, from.window(at, to.size()));
  for (size_t i = 0; i < to.size(); ++i, at += static_cast<size_t>(range.step)) {
    vm.poll_at(i);
    to[i] = from[at];
  }
}

void copy_repeated(Vm& vm, Span<Value> to, Values pattern) {
  if (to.empty()) return;
  constexpr size_t kCachedItems = 2048;
  copy_items(vm, to, pattern);
  size_t piece = pattern.size();
  for (size_t done = piece; done < to.size();) {
    size_t count = piece < to.size() - done ? piece : to.size() - done;
    copy_items(vm, to.from(done), to.first(count));
    done += count;
    if (piece < kCachedItems) piece = done;
    vm.poll();
  }
}

void reverse_items(Span<Value> items) {
  for (Value *low = items.begin(), *high = items.end(); high - low > 1;) std::swap(*low++, *--high);
}

}  // namespace stockade::py
