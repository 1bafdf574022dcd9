// Ranges of bits in arrays of 64-bit words.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace stockade {

inline constexpr size_t kWordBits = 64;

// `count` is from 1 to 64.
constexpr uint64_t bit_range(size_t first, size_t count) {
  return UINT64_MAX >> (kWordBits - count) << first;
}

constexpr size_t count_bits(uint64_t word) { return static_cast<size_t>(std::popcount(word)); }
constexpr size_t lowest_bit(uint64_t word) { return static_cast<size_t>(std::countr_zero(word)); }

// Calls visit(word index, mask) for each word that holds some of the bits.
template <class Visit>
void for_each_word(size_t first, size_t count, Visit visit) {
  while (count != 0) {
    size_t shift = first % kWordBits;
    size_t width = count < kWordBits - shift ? count : kWordBits - shift;
    visit(first / kWordBits, bit_range(shift, width));
    first += width;
    count -= width;
  }
}

// Calls visit(first, count) for each run of ones.
template <class Visit>
void for_each_run(uint64_t word, Visit visit) {
  while (word != 0) {
    size_t first = lowest_bit(word);
    auto count = static_cast<size_t>(std::countr_one(word >> first));
    visit(first, count);
    word &= ~bit_range(first, count);
  }
}

}  // namespace stockade
