// The malloc family. Where the standards leave a choice, it does as glibc does.
#include <malloc.h>

#include <bit>
#include <cerrno>
#include <cstdlib>

#include "allocator/malloc/blocks.h"
#include "allocator/malloc/system.h"

using namespace stockade;

namespace {

// An overflow gives a size that will be refused.
size_t product(size_t count, size_t size) {
  size_t bytes = 0;
  return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

size_t size_of(void* block) {
  return ThreadHeap::with(
      [=](ThreadHeap& heap) { return heap.cache().find(block).checked_size(); });
}

void* invalid_alignment() {
  errno = EINVAL;
  return nullptr;
}

}  // namespace

extern "C" {

STOCKADE_EXPORT void* malloc(size_t size) noexcept { return allocate(size); }
STOCKADE_EXPORT void free(void* block) noexcept { deallocate(block); }

STOCKADE_EXPORT void* calloc(size_t count, size_t size) noexcept {
  return allocate(product(count, size));
}

STOCKADE_EXPORT void* realloc(void* block, size_t size) noexcept {
  if (block == nullptr) return allocate(size);
  if (size == 0) {
    deallocate(block);
    return nullptr;
  }
  void* resized = ThreadHeap::with(
      [=](ThreadHeap& heap) { return reallocate_block(heap.cache(), heap, block, size); });
  // Programs take it for granted that shrinking succeeds.
  return resized == nullptr && size <= size_of(block) ? block : resized;
}

STOCKADE_EXPORT void* reallocarray(void* block, size_t count, size_t size) noexcept {
  return realloc(block, product(count, size));
}

STOCKADE_EXPORT void* memalign(size_t alignment, size_t size) noexcept {
  if (alignment > SIZE_MAX / 2 + 1) return invalid_alignment();
  return allocate(size, std::bit_ceil(alignment));
}

STOCKADE_EXPORT void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return std::has_single_bit(alignment) ? memalign(alignment, size) : invalid_alignment();
}

STOCKADE_EXPORT int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* block = memalign(alignment, size);
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

STOCKADE_EXPORT void* valloc(size_t size) noexcept { return memalign(kPageSize, size); }

STOCKADE_EXPORT void* pvalloc(size_t size) noexcept {
  return memalign(kPageSize, product(pages_for(size), kPageSize));
}

// Exactly what was asked for, since the canary comes next.
STOCKADE_EXPORT size_t malloc_usable_size(void* block) noexcept {
  return block == nullptr ? 0 : size_of(block);
}

STOCKADE_EXPORT void free_sized(void* block, size_t size) noexcept { deallocate(block, size); }

STOCKADE_EXPORT void free_aligned_sized(void* block, size_t alignment, size_t size) noexcept {
  deallocate(block, size);
}

}  // extern "C"
