#include "interp/objects/containers/sequence.h"

#include <algorithm>
#include <charconv>

#include "interp/objects/text/format.h"

namespace stockade::py {
namespace {

template <class Differs>
size_t count_while(Vm& vm, Values items, Differs differs) {
  constexpr size_t kWindow = 4096;
  for (size_t at = 0; at < items.size(); vm.poll()) {
    for (size_t end = std::min(items.size(), at + kWindow); at < end; ++at) {
      if (!differs(items.data()[at])) return at;
    }
  }
  return items.size();
}

}  // namespace

size_t count_plainly_different(Vm& vm, Values items, Value wanted) {
  if (wanted.is_small())
    return count_while(vm, items,
                       [wanted](Value item) { return item != wanted && item.is_small(); });
  const Str* text = try_exact<Str>(wanted);
  if (text == nullptr || text->length() == 0) return 0;
  size_t last = text->length() - 1;
  return count_while(vm, items, [last, head = text->at(0), tail = text->at(last)](Value item) {
    const Str* other = try_exact<Str>(item);
    return other != nullptr &&
           (other->length() != last + 1 || other->at(0) != head || other->at(last) != tail);
  });
}

Status add_repr(StrBuilder& text, Value value) {
  if (value.is_small()) {
    char digits[24];
    text.add_ascii({digits, std::to_chars(digits, std::end(digits), value.as_small()).ptr});
  } else if (const Str* plain = try_exact<Str>(value)) {
    add_quoted(text, TextSort::Str, *plain);
  } else {
    text.add(value.is_tagged_float() ? float_repr(text.vm(), value.as_tagged_float())
                                     : TRY(repr(text.vm(), value)));
  }
  return {};
}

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
  if (pattern.size() == 1) {
    return in_windows(vm, to.size(),
                      [out = to.data(), item = pattern[0]](size_t begin, size_t end) {
                        for (size_t i = begin; i < end; ++i) out[i] = item;
                      });
  }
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
