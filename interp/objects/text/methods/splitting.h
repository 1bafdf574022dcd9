// split, splitlines, strip and join.
#pragma once

#include <algorithm>

#include "interp/objects/text/lanes.h"
#include "interp/objects/text/methods/finding.h"

namespace stockade::py::text_methods {

// The pieces of a text, gathered on the stack while they are few so that the list fits them.
template <class T>
class Pieces {
 public:
  Pieces(Vm& vm, T& self) : vm_(vm), self_(self), text_(chars_of(self)) {}

  const Chars& text() const { return text_; }
  [[gnu::always_inline]] void add(size_t start, size_t end) {
    if (count_ == kBatch) flush();
    batch_[count_++] = part_of(vm_, self_, text_, start, end);
    vm_.poll();
  }
  List* finish() {
    flush();
    return list_;
  }
  List* finish_reversed() {
    Span<Value> items = finish()->items.view();
    for (size_t i = 0; i < items.size() / 2; vm_.poll_at(i++))
      std::swap(items[i], items[items.size() - 1 - i]);
    return list_;
  }

 private:
  static constexpr size_t kBatch = 16;

  [[gnu::noinline]] void flush() {
    if (list_ == nullptr) {
      list_ = List::of(vm_, {batch_, count_});
    } else {
      list_->items.append(vm_, {batch_, count_});
    }
    count_ = 0;
  }

  Vm& vm_;
  T& self_;
  Chars text_;
  List* list_ = nullptr;
  size_t count_ = 0;
  Value batch_[kBatch];
};

template <class T>
inline constexpr auto kSpace = [](char32_t c) { return is_space<T>(c); };
template <class T>
inline constexpr auto kNotSpace = [](char32_t c) { return !is_space<T>(c); };

template <class T>
Result<Chars> separator_of(Vm& vm, Value value) {
  if (kIsStr<T> && !is<Str>(value))
    return raise(vm, exc::TypeError, "must be str or None, not {}", type_of(value));
  Chars separator = TRY(operand<T>(vm, value));
  if (separator.empty()) return raise(vm, exc::ValueError, "empty separator");
  return separator;
}

// Cuts at each of the first `splits` characters that `is_cut` holds for, as for_each_marked() takes
// it, and gives the start of what is left.
template <class T, class IsCut>
size_t cut_at_each(Vm& vm, Pieces<T>& pieces, size_t& splits, bool keep_empty, IsCut is_cut) {
  size_t start = 0;
  if (splits == 0) return start;
  for_each_marked(vm, pieces.text(), is_cut, [&] [[gnu::always_inline]] (size_t at) {
    if (keep_empty || at != start) {
      pieces.add(start, at);
      --splits;
    }
    start = at + 1;
    return splits != 0;
  });
  return start;
}

// A negative limit on the splits becomes one too large to reach.
template <class T>
Result<List*> split(Vm& vm, T& self, OrNone<Value> argument, Optional<int64_t> most) {
  auto splits = static_cast<size_t>(most.value_or(-1));
  Pieces<T> pieces(vm, self);
  const Chars& text = pieces.text();
  size_t at = 0;
  if (!argument.given) {
    if (!kIsStr<T> || text.ceiling == kAsciiCeiling) {
      at = cut_at_each(vm, pieces, splits, false, [](auto c) {
        auto is_blank = (c == ' ') | ((c >= '\t') & (c <= '\r'));
        if constexpr (kIsStr<T>) is_blank |= (c >= 0x1C) & (c <= 0x1F);
        return is_blank;
      });
    }
    while ((at = skip_while(vm, text, at, kSpace<T>)) < text.length) {
      size_t start = at;
      at = splits-- == 0 ? text.length : skip_while(vm, text, at, kNotSpace<T>);
      pieces.add(start, at);
    }
    return pieces.finish();
  }
  Chars separator = TRY(separator_of<T>(vm, argument.value));
  if (separator.length == 1 && separator.shift <= text.shift) {
    at = cut_at_each(vm, pieces, splits, true,
                     [wanted = separator[0]](auto c) { return c == spread(c, wanted); });
    splits = 0;
  }
  for (; splits != 0; --splits) {
    size_t length = find_first(vm, text.from(at), separator);
    if (length == kNotFound) break;
    pieces.add(at, at + length);
    at += length + separator.length;
  }
  pieces.add(at, text.length);
  return pieces.finish();
}

template <class T>
Result<List*> rsplit(Vm& vm, T& self, OrNone<Value> argument, Optional<int64_t> most) {
  auto splits = static_cast<size_t>(most.value_or(-1));
  Pieces<T> pieces(vm, self);
  const Chars& text = pieces.text();
  size_t at = text.length;
  if (!argument.given) {
    while ((at = skip_back_while(vm, text, at, kSpace<T>)) > 0) {
      size_t end = at;
      at = splits-- == 0 ? 0 : skip_back_while(vm, text, at, kNotSpace<T>);
      pieces.add(at, end);
    }
    return pieces.finish_reversed();
  }
  Chars separator = TRY(separator_of<T>(vm, argument.value));
  for (; splits != 0; --splits) {
    size_t found = find_last(vm, text.slice(0, at), separator);
    if (found == kNotFound) break;
    pieces.add(found + separator.length, at);
    at = found;
  }
  pieces.add(0, at);
  return pieces.finish_reversed();
}

template <class T>
List* split_lines(Vm& vm, T& self, Optional<int> keep_ends) {
  Pieces<T> pieces(vm, self);
  const Chars& text = pieces.text();
  size_t start = 0;
  auto may_break = [](auto c) { return (c < 0x1F) | (c > 0x84); };
  for_each_marked(vm, text, may_break, [&](size_t end) {
    char32_t c = text[end];
    if (end < start || !(kIsStr<T> ? unicode::is_line_break(c) : c == '\n' || c == '\r'))
      return true;
    size_t next = end + 1;
    if (c == '\r' && next < text.length && text[next] == '\n') ++next;
    pieces.add(start, keep_ends.value != 0 ? next : end);
    start = next;
    return true;
  });
  if (start < text.length) pieces.add(start, text.length);
  return pieces.finish();
}

template <class T, bool kLeft, bool kRight>
Result<T*> strip(Vm& vm, T& self, OrNone<Value> argument) {
  Chars text = chars_of(self);
  auto without = [&](auto unwanted) {
    size_t start = kLeft ? skip_while(vm, text, 0, unwanted) : 0;
    size_t end = text.length;
    if (kRight && start != end) end = skip_back_while(vm, text, end, unwanted);
    return part_of(vm, self, text, start, end);
  };
  if (!argument.given) return without(kSpace<T>);
  if (kIsStr<T> && !is<Str>(argument.value)) {
    const char* one_side = kLeft ? "l" : "r";
    return raise(vm, exc::TypeError, "{}strip arg must be None or str",
                 kLeft && kRight ? "" : one_side);
  }
  Chars set = TRY(operand<T>(vm, argument.value));
  return without([&](char32_t c) {
    vm.poll();
    return find_char(vm, set, c) != kNotFound;
  });
}

template <class T>
Result<T*> join(Vm& vm, T& self, Value iterable) {
  if (!is_iterable(iterable)) return raise(vm, exc::TypeError, "can only join an iterable");
  Values items;
  if (auto* tuple = try_exact<Tuple>(iterable)) {
    items = tuple->items();
  } else {
    auto* list = is_exact<List>(iterable) ? as<List>(iterable) : TRY(to_list(vm, iterable));
    items = list->items.view();
  }
  // No Python code runs from here on.
  if constexpr (kIsStr<T>) {
    if (Str* joined = join_strs(vm, self, items)) return joined;
  }
  if (!kIsMutable<T> && items.size() == 1 && is_exact<T>(items[0])) return as<T>(items[0]);
  Chars separator = items.size() > 1 ? chars_of(self) : Chars();
  size_t length = items.empty() ? 0 : saturating_multiply(separator.length, items.size() - 1);
  char32_t ceiling = separator.ceiling;
  for (size_t i = 0; i < items.size(); vm.poll_at(i++)) {
    Result<Chars> item = operand<T>(vm, items[i]);
    if (item.failed()) {
      take_raised(vm);
      return raise(vm, exc::TypeError, "sequence item {}: expected {}, {} found", i,
                   kIsStr<T> ? "str instance" : "a bytes-like object", type_of(items[i]));
    }
    length = saturating_add(length, item.take().length);
    ceiling = std::max(ceiling, item.take().ceiling);
  }
  T* joined = make_blank<T>(vm, length, ceiling);
  CharWriter out = writer_of(*joined);
  for (size_t i = 0; i < items.size(); ++i) {
    if (i != 0 && !separator.empty()) out.put(vm, separator);
    out.put(vm, TRY(operand<T>(vm, items[i])));
    vm.poll();
  }
  return joined;
}

template <class T>
inline constexpr Member kSplitting[] = {
    method<split<T>>("split", "sep, maxsplit"),
    method<rsplit<T>>("rsplit", "sep, maxsplit"),
    method<split_lines<T>>("splitlines", "keepends"),
    method<strip<T, true, true>>("strip"),
    method<strip<T, true, false>>("lstrip"),
    method<strip<T, false, true>>("rstrip"),
    method<join<T>>("join"),
};

}  // namespace stockade::py::text_methods
