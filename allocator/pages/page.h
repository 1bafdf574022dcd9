// The page, and what is done to free memory: zeroing, checking, and poisoning for AddressSanitizer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#endif

namespace stockade {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;
inline constexpr size_t kPageSize = 4 * kKiB;

constexpr size_t pages_for(size_t bytes) {
  return bytes / kPageSize + (bytes % kPageSize != 0 ? 1 : 0);
}

inline uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

#if __has_feature(address_sanitizer)
inline constexpr bool kPoisons = true;
inline void poison(const void* start, size_t bytes) { __asan_poison_memory_region(start, bytes); }
inline void unpoison(const void* start, size_t bytes) {
  __asan_unpoison_memory_region(start, bytes);
}
#else
inline constexpr bool kPoisons = false;
inline void poison(const void* start, size_t bytes) {}
inline void unpoison(const void* start, size_t bytes) {}
#endif

using SixteenBytes [[gnu::vector_size(16)]] = uint64_t;

// Visits a multiple of 16 bytes, some of them twice, so that short lengths need no loop.
template <class Visit>
[[gnu::always_inline]] inline void visit_by_sixteens(std::byte* start, size_t bytes, Visit visit) {
  auto at = [&](size_t offset) { visit(*reinterpret_cast<SixteenBytes*>(start + offset)); };
  auto four_at = [&](size_t offset) {
    at(offset), at(offset + 16), at(offset + 32), at(offset + 48);
  };
  if (bytes <= 64) {
    size_t inner = bytes > 32 ? 16 : 0;
    at(0), at(inner), at(bytes - 16 - inner), at(bytes - 16);
    return;
  }
#pragma nounroll
  for (size_t offset = 0; offset < bytes - 64; offset += 64) four_at(offset);
  four_at(bytes - 64);
}

// For these, `start` and `bytes` are multiples of 16, and not zero.
[[gnu::always_inline]] inline bool is_all_zero(std::byte* start, size_t bytes) {
  SixteenBytes seen{};
  visit_by_sixteens(start, bytes, [&](const SixteenBytes& piece) { seen |= piece; });
  return (seen[0] | seen[1]) == 0;
}

[[gnu::always_inline]] inline void fill_with_zeros(std::byte* start, size_t bytes) {
  if (bytes > 64) {
    std::memset(start, 0, bytes);
  } else {
    visit_by_sixteens(start, bytes, [](SixteenBytes& piece) { piece = SixteenBytes{}; });
  }
}

}  // namespace stockade
