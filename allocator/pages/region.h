// Region: one reserved address range, holding an arena's data and, apart from it, its metadata.
//
//   guard | header | guard | owners | guard | slabs | guard | groups | guard | data | guard
//
// Each part but the header is an array with an entry for every data page, and is opened only as far
// as the data is. All the rest faults, and a fault anywhere in a region is reported by name.
#pragma once

#include <cstddef>
#include <cstdint>

#include "allocator/pages/page.h"

namespace stockade {

class Region {
 public:
  enum Part : uint8_t { kOwners, kSlabs, kGroups, kData, kPartCount };
  static constexpr size_t kBytesPerPage[kPartCount] = {4, 128, 1, kPageSize};
  static constexpr size_t kHeaderBytes = 256 * kKiB;
  static constexpr size_t kSmallest = kGiB;

  // Null if the kernel refuses. The Region lives in its own header.
  static Region* reserve(size_t data_bytes);
  void release();
  // The region that holds `address`, in constant time, or null. Safe in a signal handler.
  static Region* holding(const void* address);

  // The free part of the header.
  std::byte* header() { return reinterpret_cast<std::byte*>(this) + kOwnBytes; }
  std::byte* header_end() { return reinterpret_cast<std::byte*>(this) + kHeaderBytes; }
  std::byte* part(Part part) const { return parts_[part]; }
  size_t data_pages() const { return data_pages_; }

  // Makes at least this many data pages usable, with their metadata.
  [[nodiscard]] bool open(size_t pages);
  // Zeroes every part's entries for the data pages in [first, end) and gives their memory back.
  // `first` is a multiple of 64.
  void discard(size_t first, size_t end);

 private:
  static constexpr size_t kOwnBytes = 128;

  Region(std::byte* start, size_t bytes, size_t data_pages);
  void set_in_directory(Region* entry) const;

  std::byte* start_;
  size_t bytes_;
  size_t data_pages_;
  size_t open_pages_ = 0;
  std::byte* parts_[kPartCount];
};

// Zeroes whole pages by giving their memory back to the kernel.
void discard_pages(std::byte* start, size_t pages);

}  // namespace stockade
