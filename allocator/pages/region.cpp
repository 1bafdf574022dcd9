// Reserves regions, keeps the directory from address to region, and catches faults in them.
#include "allocator/pages/region.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <new>

#include "allocator/pages/faults.h"
#include "base/check.h"

namespace stockade {
namespace {

constexpr size_t kGuardBytes = 64 * kKiB;
constexpr size_t kAddressSpace = size_t{1} << 47;
constexpr size_t kFirstOpening = 8 * kMiB / kPageSize;
constexpr size_t kLargestOpening = 64 * kMiB / kPageSize;

// Entry i names the region that holds the address i * kSmallest. Every region holds such an
// address.
constexpr size_t kDirectorySize = kAddressSpace / Region::kSmallest;
std::atomic<Region*> directory[kDirectorySize + 1];

struct sigaction earlier_action;
std::atomic<bool> catching_faults = false;

void on_fault(int signal, siginfo_t* info, void* context) {
  bool from_access = info->si_code > 0;
  if (from_access && Region::holding(info->si_addr) != nullptr) report_guard_touched(info->si_addr);
  if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(signal, info, context);
    return;
  }
  // The access faults again on return, and now meets the earlier action.
  sigaction(SIGSEGV, &earlier_action, nullptr);
  if (!from_access) raise(SIGSEGV);
}

void catch_faults() {
  if (catching_faults.exchange(true)) return;
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &earlier_action);
}

// One entry more than there are pages, since slabs are numbered from 1.
size_t part_bytes(size_t part, size_t pages) {
  size_t entries = part == Region::kSlabs ? pages + 1 : pages;
  return pages_for(entries * Region::kBytesPerPage[part]) * kPageSize;
}

bool make_accessible(std::byte* start, size_t bytes) {
  return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
}

}  // namespace

Region* Region::reserve(size_t data_bytes) {
  static_assert(sizeof(Region) <= kOwnBytes);
  CHECK(data_bytes >= kSmallest);
  size_t pages = data_bytes / kPageSize;
  size_t bytes = kGuardBytes + kHeaderBytes + kGuardBytes;
  for (size_t part = 0; part < kPartCount; ++part) bytes += part_bytes(part, pages) + kGuardBytes;
  // The bare system call, because the drop-in malloc replaces mmap.
  long address = syscall(SYS_mmap, nullptr, bytes, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1L, 0L);
  if (address == -1) return nullptr;
  auto* start = reinterpret_cast<std::byte*>(address);
  if (!make_accessible(start + kGuardBytes, kHeaderBytes)) {
    syscall(SYS_munmap, start, bytes);
    return nullptr;
  }
  catch_faults();
  return new (start + kGuardBytes) Region(start, bytes, pages);
}

Region::Region(std::byte* start, size_t bytes, size_t data_pages)
    : start_(start), bytes_(bytes), data_pages_(data_pages) {
  std::byte* next = header_end() + kGuardBytes;
  for (size_t part = 0; part < kPartCount; ++part) {
    parts_[part] = next;
    next += part_bytes(part, data_pages) + kGuardBytes;
  }
  set_in_directory(this);
}

void Region::release() {
  set_in_directory(nullptr);
  syscall(SYS_munmap, start_, bytes_);
}

void Region::set_in_directory(Region* entry) const {
  size_t first = (address_of(start_) + kSmallest - 1) / kSmallest;
  size_t last = (address_of(start_) + bytes_ - 1) / kSmallest;
  CHECK(last < kDirectorySize);
  for (size_t index = first; index <= last; ++index) {
    directory[index].store(entry, std::memory_order_release);
  }
}

Region* Region::holding(const void* address) {
  size_t index = address_of(address) / kSmallest;
  if (index >= kDirectorySize) return nullptr;
  for (Region* region : {directory[index].load(), directory[index + 1].load()}) {
    if (region != nullptr && address_of(address) - address_of(region->start_) < region->bytes_) {
      return region;
    }
  }
  return nullptr;
}

bool Region::open(size_t pages) {
  if (pages <= open_pages_) return true;
  if (pages > data_pages_) return false;
  size_t step = std::clamp(open_pages_, kFirstOpening, kLargestOpening);
  size_t target = std::min(data_pages_, (pages / step + 1) * step);
  for (size_t part = 0; part < kPartCount; ++part) {
    if (!make_accessible(parts_[part], part_bytes(part, target))) return false;
  }
  open_pages_ = target;
  return true;
}

void Region::discard(size_t first, size_t end) {
  for (size_t part = 0; part < kPartCount; ++part) {
    size_t from = first * kBytesPerPage[part];
    size_t whole_from = pages_for(from) * kPageSize;
    size_t to = part_bytes(part, end);
    std::memset(parts_[part] + from, 0, whole_from - from);
    if (to > whole_from) discard_pages(parts_[part] + whole_from, (to - whole_from) / kPageSize);
  }
}

void discard_pages(std::byte* start, size_t pages) {
  // The kernel refuses for locked memory.
  if (madvise(start, pages * kPageSize, MADV_DONTNEED) != 0) {
    unpoison(start, pages * kPageSize);
    std::memset(start, 0, pages * kPageSize);
  }
}

}  // namespace stockade
