// A marker where the kernel has them, and otherwise a protected page.
#include "allocator/pages/guard.h"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>

#include "allocator/pages/page.h"
#include "base/check.h"

namespace stockade {
namespace {

// MADV_GUARD_INSTALL and MADV_GUARD_REMOVE, which are newer than the C library's headers.
constexpr int kInstallMarker = 102;
constexpr int kRemoveMarker = 103;
constexpr int kProtectionRation = 8192;

std::atomic<int> protections = 0;

}  // namespace

Guard install_guard(std::byte* page) {
  int saved_errno = errno;
  if (madvise(page, kPageSize, kInstallMarker) == 0) return Guard::Marker;
  errno = saved_errno;  // a malloc that succeeds should leave it alone
  if (++protections <= kProtectionRation && mprotect(page, kPageSize, PROT_NONE) == 0) {
    return Guard::Protection;
  }
  --protections;
  return Guard::None;
}

void remove_guard(std::byte* page, Guard guard) {
  if (guard == Guard::Marker) CHECK(madvise(page, kPageSize, kRemoveMarker) == 0);
  if (guard == Guard::Protection) {
    CHECK(mprotect(page, kPageSize, PROT_READ | PROT_WRITE) == 0);
    --protections;
  }
}

}  // namespace stockade
