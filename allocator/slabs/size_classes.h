// The sizes of cells: every multiple of 16 up to 256, then four to each doubling, up to 16 KiB.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "allocator/pages/page.h"

namespace stockade {

inline constexpr size_t kCellAlignment = 16;
inline constexpr size_t kLargestCell = 16 * kKiB;
inline constexpr size_t kSizeClassCount = 40;
inline constexpr size_t kMostCells = 256;

// `bytes` is from 1 to kLargestCell.
constexpr size_t size_class_for(size_t bytes) {
  size_t last = bytes - 1;
  if (last < 256) return last / kCellAlignment;
  auto width = static_cast<size_t>(std::bit_width(last));
  return 16 + (width - 9) * 4 + (last >> (width - 3)) % 4;
}

struct SizeClass {
  uint32_t size;
  uint8_t compact_pages;  // the shortest slab that wastes little, for a class in light use
  uint8_t roomy_pages;    // a longer one, which spreads a slab's costs over more cells
};

namespace size_class_rules {

// The fewest pages, from `pages` up, of which the cells leave at most 1/`share` unused.
constexpr uint8_t pages_wasting_little(size_t size, size_t pages, size_t share) {
  while (pages * kPageSize % size * share > pages * kPageSize) ++pages;
  return static_cast<uint8_t>(pages);
}

constexpr SizeClass describe(size_t index) {
  size_t size = index < 16 ? (index + 1) * kCellAlignment : (5 + index % 4) << (index / 4 + 2);
  size_t roomy = size < 64 ? size * kMostCells / kPageSize : size <= 4 * kKiB ? 4 : size / kKiB;
  return {static_cast<uint32_t>(size), pages_wasting_little(size, pages_for(size), 8),
          pages_wasting_little(size, roomy, 16)};
}

}  // namespace size_class_rules

inline constexpr auto kSizeClasses = [] {
  std::array<SizeClass, kSizeClassCount> classes{};
  for (size_t index = 0; index < kSizeClassCount; ++index) {
    classes[index] = size_class_rules::describe(index);
  }
  return classes;
}();

}  // namespace stockade
