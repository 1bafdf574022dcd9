// What list and tuple do alike. Loops read the items afresh after each call, as a list may change.
#pragma once

#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/containers/support.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {

inline Span<Value> items_of(List& list) { return list.items.view(); }
inline Span<Value> items_of(Tuple& tuple) { return tuple.items(); }

inline constexpr size_t kNotFound = SIZE_MAX;

// The start or stop of an index() call.
struct SearchBound {
  int64_t at;

  size_t within(size_t size) const {
    if (at >= 0) return static_cast<size_t>(at);
    int64_t from_end = at + static_cast<int64_t>(size);
    return from_end < 0 ? 0 : static_cast<size_t>(from_end);
  }
};
template <>
struct Convert<SearchBound> : ConvertByValue<SearchBound> {
  static Result<SearchBound> from(Vm& vm, Value value, ArgumentSite) {
    if (!has_index(value))
      return raise(vm, exc::TypeError,
                   "slice indices must be integers or have an __index__ method");
    return SearchBound{TRY(to_index(vm, value, nullptr))};
  }
};

// How many of the leading items can be told from `wanted` without running Python code.
size_t count_plainly_different(Vm& vm, Values items, Value wanted);

// The first index in [start, stop) that holds `wanted`, or kNotFound.
template <class Sequence>
Result<size_t> find_item(Vm& vm, Sequence& sequence, Value wanted, size_t start = 0,
                         size_t stop = SIZE_MAX) {
  for (size_t i = start;; ++i) {
    Values items = items_of(sequence);
    if (stop < items.size()) items = items.first(stop);
    if (i < items.size()) i += count_plainly_different(vm, items.from(i), wanted);
    if (i >= items.size()) return kNotFound;
    vm.poll();
    if (TRY(is_equal(vm, items[i], wanted))) return i;
  }
}

template <class Sequence>
Result<size_t> find_between(Vm& vm, Sequence& sequence, Value wanted, Optional<SearchBound> start,
                            Optional<SearchBound> stop) {
  return find_item(vm, sequence, wanted, start.value.within(sequence.size()),
                   stop.value_or({INT64_MAX}).within(sequence.size()));
}

template <class Sequence>
size_t sequence_length(Vm&, Sequence& self) {
  return self.size();
}

template <class Sequence>
Result<bool> sequence_contains(Vm& vm, Sequence& self, Value wanted) {
  return TRY(find_item(vm, self, wanted)) != kNotFound;
}

template <class Sequence>
Result<size_t> sequence_count(Vm& vm, Sequence& self, Value wanted) {
  size_t found = 0;
  for (size_t at = 0; (at = TRY(find_item(vm, self, wanted, at))) != kNotFound; ++at) ++found;
  return found;
}

// Adds repr(value), and makes no str on the way for the commonest values.
Status add_repr(StrBuilder& text, Value value);

// The reprs of the items, with commas between them.
template <class Sequence>
Status add_reprs(Vm& vm, StrBuilder& text, Sequence& sequence) {
  for (size_t i = 0; i < sequence.size(); ++i) {
    vm.poll();
    if (i != 0) text.add_ascii(", ");
    TRY(add_repr(text, items_of(sequence)[i]));
  }
  return {};
}

// Where sequence[key] is, for a key that is not a slice. It may be out of range.
template <class Sequence>
Result<size_t> position_of(Vm& vm, Sequence& sequence, Value key) {
  if (!key.is_small() && !has_index(key)) {
    return raise(vm, exc::TypeError, "{} indices must be integers or slices, not {}",
                 Sequence::klass, type_of(key));
  }
  int64_t at = TRY(to_index(vm, key, &exc::IndexError));
  return static_cast<size_t>(at) + (at < 0 ? sequence.size() : 0);
}

// The count of `sequence * times`.
inline Result<size_t> repeat_count(Vm& vm, Value times) {
  int64_t count = TRY(to_index(vm, times, &exc::OverflowError));
  return count < 0 ? 0 : static_cast<size_t>(count);
}

[[gnu::always_inline]] inline void copy_items(Vm& vm, Span<Value> to, Values from) {
  constexpr size_t kFew = 8;  // for these, a call costs more than a loop
  Value* target = to.first(from.size()).data();
  if (from.size() > kFew) return copy_bytes(vm, target, from.data(), from.size() * sizeof(Value));
#pragma clang loop vectorize(disable) unroll(disable)
  for (Value item : from) *target++ = item;
}
// These fill all of `to`, which is new.
void copy_slice(Vm& vm, Span<Value> to, Values from, SliceRange range);
void copy_repeated(Vm& vm, Span<Value> to, Values pattern);
void reverse_items(Span<Value> items);

}  // namespace stockade::py
