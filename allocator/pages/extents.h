// Extents: a jemalloc arena that places chunks and large blocks within one address range.
//
// jemalloc decides only where things go. Its hooks never touch the memory: which pages are resident
// or zero is known to the PageStore, which can therefore cap the one and rely on the other.
#pragma once

#include <jemalloc/jemalloc.h>

#include <cstddef>

namespace stockade {

class Extents {
 public:
  // `bytes` is a power of two. The jemalloc arena is made at first need: there are only some 4,000.
  Extents(std::byte* start, size_t bytes);
  Extents(const Extents&) = delete;
  Extents& operator=(const Extents&) = delete;
  ~Extents();

  // Aligned to a page, or null.
  std::byte* allocate(size_t bytes);
  // Tries to make the extent at least this long, without moving it.
  bool grow(std::byte* extent, size_t bytes);
  void free(std::byte* extent);
  void free_all();

 private:
  static void* supply_range(extent_hooks_t* hooks, void* wanted, size_t bytes, size_t alignment,
                            bool* zero, bool* commit, unsigned arena);
  bool bind();
  void control(const char* action) const;
  int flags() const;

  extent_hooks_t hooks_;  // first, so that a hook can find the rest
  std::byte* start_;
  size_t bytes_;
  unsigned arena_ = 0;  // jemalloc's own arena 0 is never ours
  bool supplied_ = false;
  size_t outstanding_ = 0;
};

}  // namespace stockade
