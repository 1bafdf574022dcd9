// operator new and operator delete.
//
// A program may replace only some of them. So, as the standard says, the array, nothrow and sized
// forms call the four basic ones, and a size is checked only if those are still ours.
#include <new>

#include "allocator/malloc/blocks.h"
#include "allocator/malloc/system.h"

using namespace stockade;
using std::align_val_t;
using std::nothrow_t;

namespace {

[[gnu::noinline]] void* retry_or_throw(size_t size, size_t alignment) {
  while (std::new_handler handler = std::get_new_handler()) {
    handler();
    if (void* block = allocate(size, alignment)) return block;
  }
  throw std::bad_alloc();
}

template <class Allocate>
void* null_if_it_throws(Allocate allocate) noexcept {
  try {
    return allocate();
  } catch (...) {
    return nullptr;
  }
}

// Other names for our own definitions, which no program can replace.
[[gnu::alias("_Znwm")]] void* own_new(size_t);
[[gnu::alias("_Znam")]] void* own_array_new(size_t);
[[gnu::alias("_ZnwmSt11align_val_t")]] void* own_aligned_new(size_t, align_val_t);
[[gnu::alias("_ZnamSt11align_val_t")]] void* own_aligned_array_new(size_t, align_val_t);
[[gnu::alias("_ZdlPv")]] void own_delete(void*) noexcept;
[[gnu::alias("_ZdaPv")]] void own_array_delete(void*) noexcept;
[[gnu::alias("_ZdlPvSt11align_val_t")]] void own_aligned_delete(void*, align_val_t) noexcept;
[[gnu::alias("_ZdaPvSt11align_val_t")]] void own_aligned_array_delete(void*, align_val_t) noexcept;

template <class Function>
bool is_ours(Function* own, std::type_identity_t<Function*> bound) {
  Function* volatile opaque = bound;  // or the compiler would assume the answer
  return opaque == own;
}

// False until this library's constructors have run, which only skips some checks.
const bool kChecksSizes =
    is_ours(own_new, operator new) && is_ours(own_array_new, operator new[]) &&
    is_ours(own_aligned_new, operator new) && is_ours(own_aligned_array_new, operator new[]) &&
    is_ours(own_delete, operator delete) && is_ours(own_array_delete, operator delete[]) &&
    is_ours(own_aligned_delete, operator delete) &&
    is_ours(own_aligned_array_delete, operator delete[]);

}  // namespace

// These are weak so that the compiler does not inline what a program may replace.

[[gnu::weak]] void* operator new(size_t size) {
  void* block = allocate(size);
  return block != nullptr ? block : retry_or_throw(size, kCellAlignment);
}
[[gnu::weak]] void* operator new(size_t size, align_val_t alignment) {
  void* block = allocate(size, static_cast<size_t>(alignment));
  return block != nullptr ? block : retry_or_throw(size, static_cast<size_t>(alignment));
}
[[gnu::weak]] void operator delete(void* block) noexcept { deallocate(block); }
[[gnu::weak]] void operator delete(void* block, align_val_t) noexcept { deallocate(block); }

[[gnu::weak]] void* operator new[](size_t size) { return operator new(size); }
[[gnu::weak]] void* operator new[](size_t size, align_val_t alignment) {
  return operator new(size, alignment);
}
[[gnu::weak]] void operator delete[](void* block) noexcept { operator delete(block); }
[[gnu::weak]] void operator delete[](void* block, align_val_t alignment) noexcept {
  operator delete(block, alignment);
}

void* operator new(size_t size, const nothrow_t&) noexcept {
  return null_if_it_throws([=] { return operator new(size); });
}
void* operator new[](size_t size, const nothrow_t&) noexcept {
  return null_if_it_throws([=] { return operator new[](size); });
}
void* operator new(size_t size, align_val_t alignment, const nothrow_t&) noexcept {
  return null_if_it_throws([=] { return operator new(size, alignment); });
}
void* operator new[](size_t size, align_val_t alignment, const nothrow_t&) noexcept {
  return null_if_it_throws([=] { return operator new[](size, alignment); });
}
void operator delete(void* block, const nothrow_t&) noexcept { operator delete(block); }
void operator delete[](void* block, const nothrow_t&) noexcept { operator delete[](block); }
void operator delete(void* block, align_val_t alignment, const nothrow_t&) noexcept {
  operator delete(block, alignment);
}
void operator delete[](void* block, align_val_t alignment, const nothrow_t&) noexcept {
  operator delete[](block, alignment);
}

void operator delete(void* block, size_t size) noexcept {
  kChecksSizes ? deallocate(block, size) : operator delete(block);
}
void operator delete[](void* block, size_t size) noexcept {
  kChecksSizes ? deallocate(block, size) : operator delete[](block);
}
void operator delete(void* block, size_t size, align_val_t alignment) noexcept {
  kChecksSizes ? deallocate(block, size) : operator delete(block, alignment);
}
void operator delete[](void* block, size_t size, align_val_t alignment) noexcept {
  kChecksSizes ? deallocate(block, size) : operator delete[](block, alignment);
}
