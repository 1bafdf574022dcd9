// Numbers as the bits that `struct` and `array` store.
#pragma once

#include "interp/objects/binary/item_format.h"
#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {

// For an integer format.
inline uint64_t largest_of(const ItemFormat& format) {
  return UINT64_MAX >> (64 - 8 * format.size + (format.sort == ItemFormat::Sort::Signed ? 1 : 0));
}
inline int64_t least_of(const ItemFormat& format) {
  return format.sort == ItemFormat::Sort::Signed ? static_cast<int64_t>(~largest_of(format)) : 0;
}
// False if the integer is outside the format's range.
inline bool integer_bits(const ItemFormat& format, Value integer, uint64_t& bits) {
  int64_t number = integer.as_small();
  if (!integer.is_small() && !int_to_int64(integer, number))
    return int_to_uint64(integer, bits) && bits <= largest_of(format);
  bits = static_cast<uint64_t>(number);
  return number < 0 ? number >= least_of(format) : bits <= largest_of(format);
}

// Reverses the low `size` bytes.
inline uint64_t swap_bytes(uint64_t bits, size_t size) {
  return __builtin_bswap64(bits) >> (64 - 8 * size);
}

// For a size of 1, 2, 4 or 8.
inline void store_bits(uint8_t* to, uint64_t bits, size_t size) {
  if (size == 8) return void(__builtin_memcpy(to, &bits, 8));
  if (size == 4) return void(__builtin_memcpy(to, &bits, 4));
  if (size == 2) return void(__builtin_memcpy(to, &bits, 2));
  *to = static_cast<uint8_t>(bits);
}

}  // namespace stockade::py
