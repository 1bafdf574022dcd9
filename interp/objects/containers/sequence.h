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

// The first index in [start, stop) that holds `wanted`, or kNotFound.
template <class Sequence>
Result<size_t> find_item(Vm& vm, Sequence& sequence, Value wanted, size_t start = 0,
                         size_t stop = SIZE_MAX) {
  for (size_t i = start; i < stop && i < sequence.size(); ++i) {
    vm.poll();
    if (TRY(is_equal(vm, items_of(sequence)[i], wanted))) return i;
  }
  return kNotFound;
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
  for (size_t i = 0; i < self.size(); ++i) {
    vm.poll();
    found += TRY(is_equal(vm, items_of(self)[i], wanted)) ? 1 : 0;
  }
  return found;
}

// The reprs of the items, with commas between them.
template <class Sequence>
Status add_reprs(Vm& vm, StrBuilder& text, Sequence& sequence) {
  for (size_t i = 0; i < sequence.size(); ++i) {
    vm.poll();
    if (i != 0) text.add(", ");
    text.add(TRY(repr(vm, items_of(sequence)[i])));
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

inline void copy_items(Vm& vm, Span<Value> to, Values from) {
  copy_bytes(vm, to.first(from.size()).data(), from.data(), from.size() * sizeof(Value));
}
// These fill all of `to`, which is new.
void copy_slice(Vm& vm, Span<Value> to, Values from, SliceRange range);
void copy_repeated(Vm& vm, Span<Value> to, Values pattern);
void reverse_items(Span<Value> items);

}  // namespace stockade::py
