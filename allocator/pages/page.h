// The page, and the marks that tell AddressSanitizer which bytes of ours are free.
#pragma once

#include <cstddef>
#include <cstdint>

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

// `start` and `bytes` are multiples of 16.
inline bool is_all_zero(const std::byte* start, size_t bytes) {
  using Pair [[gnu::vector_size(16)]] = uint64_t;
  const auto* pairs = reinterpret_cast<const Pair*>(start);
  Pair seen{};
  for (size_t index = 0; index < bytes / sizeof(Pair); ++index) seen |= pairs[index];
  return (seen[0] | seen[1]) == 0;
}

}  // namespace stockade
