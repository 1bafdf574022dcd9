// Tests sixteen characters at a time, with the compiler's portable vectors.
#pragma once

#include "interp/objects/text/chars.h"

namespace stockade::py {

inline constexpr size_t kLanes = 16;

template <class Unit>
using Lane = std::conditional_t<sizeof(Unit) == 1, uint8_t,
                                std::conditional_t<sizeof(Unit) == 2, uint16_t, uint32_t>>;
template <class Unit>
using Lanes = Lane<Unit> __attribute__((ext_vector_type(16 / sizeof(Unit))));

// A character, which must fit, in each lane of a vector like `like`.
template <class Vector>
Vector spread(Vector like, char32_t character) {
  return static_cast<std::remove_cvref_t<decltype(like[0])>>(character);
}

// Bit n is set if `test`, which compares vectors, holds for lane n.
template <class Unit, class Test>
[[gnu::always_inline]] inline uint32_t mark_vector(Lanes<Unit> lanes, Test test) {
  constexpr size_t kWidth = sizeof lanes / sizeof(Unit);
  using Bits = bool __attribute__((ext_vector_type(kWidth)));
  using Word = std::conditional_t<kWidth == 16, uint16_t, uint8_t>;
  return __builtin_bit_cast(Word, __builtin_convertvector(test(lanes), Bits)) &
         ((1U << kWidth) - 1);
}

// The same for kLanes units.
template <class Unit, class Test>
[[gnu::always_inline]] inline uint32_t mark_lanes(const Unit* units, Test test) {
  uint32_t marks = 0;
  for (size_t at = 0; at < kLanes; at += sizeof(Lanes<Unit>) / sizeof(Unit)) {
    Lanes<Unit> lanes;
    __builtin_memcpy(&lanes, units + at, sizeof lanes);
    marks |= mark_vector<Unit>(lanes, test) << at;
  }
  return marks;
}

// The same for bytes that two overlapping Words cover.
template <class Word, class Test>
[[gnu::always_inline]] inline uint32_t mark_ends(const uint8_t* bytes, size_t count, Test test) {
  Word head = 0;
  Word tail = 0;
  __builtin_memcpy(&head, bytes, sizeof head);
  __builtin_memcpy(&tail, bytes + count - sizeof tail, sizeof tail);
  using Pair = uint64_t __attribute__((ext_vector_type(2)));
  uint32_t marks = mark_vector<uint8_t>(__builtin_bit_cast(Lanes<uint8_t>, Pair{head, tail}), test);
  constexpr uint32_t kMask = (1U << sizeof(Word)) - 1;
  return (marks & kMask) | (marks >> 8 & kMask) << (count - sizeof(Word));
}

// The same from units[at] on, where the text may end sooner.
template <class Unit, class Test>
[[gnu::always_inline]] inline uint32_t mark_lanes(const Unit* units, size_t at, size_t length,
                                                  Test test) {
  size_t count = length - at;
  if (count >= kLanes) return mark_lanes(units + at, test);
  if (length >= kLanes) return mark_lanes(units + length - kLanes, test) >> (kLanes - count);
  if constexpr (sizeof(Unit) == 1) {
    if (count >= 8) return mark_ends<uint64_t>(units + at, count, test);
    if (count >= 4) return mark_ends<uint32_t>(units + at, count, test);
  }
  uint32_t marks = 0;
  for (size_t i = 0; i < count; ++i) marks |= (test(Lanes<Unit>(units[at + i]))[0] & 1U) << i;
  return marks;
}

// Calls `visit`, while it gives true, with the index of each character that `test` holds for.
template <class Test, class Visit>
[[gnu::always_inline]] inline void for_each_marked(Vm& vm, const Chars& text, Test test,
                                                   Visit visit) {
  text.visit([&, length = text.length](auto* units) {
    for (size_t at = 0; at < length; at += kLanes, vm.poll()) {
      for (uint32_t marks = mark_lanes(units, at, length, test); marks != 0; marks &= marks - 1) {
        if (!visit(at + __builtin_ctz(marks))) return;
      }
    }
  });
}

}  // namespace stockade::py
