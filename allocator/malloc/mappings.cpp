// mmap, munmap and mremap, and a sorted table of the mappings that are charged.
#include "allocator/malloc/mappings.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstring>

#include "allocator/malloc/quota.h"
#include "allocator/malloc/system.h"
#include "allocator/pages/page.h"

namespace stockade::mappings {
namespace {

constexpr size_t kLargestChargedInFull = 8 * kMiB;
constexpr size_t kSurveysPerLimit = 16;
constexpr size_t kCapacity = size_t{1} << 18;

enum class Charge : uint8_t {
  None,
  InFull,
  IfItFits,   // then as it is touched
  AsTouched,  // a mere reservation, which is never refused
};

struct Mapping {
  size_t bytes() const { return end - start; }

  uintptr_t start;
  uintptr_t end;
  size_t charged;
  Charge charge;
};

constinit std::mutex table_lock;
Mapping table[kCapacity];
size_t table_size = 0;
std::atomic<size_t> growth_since_survey = 0;

size_t whole_pages(size_t bytes) { return pages_for(std::min(bytes, SIZE_MAX / 2)) * kPageSize; }

Mapping* first_ending_after(uintptr_t address) {
  return std::partition_point(table, table + table_size,
                              [&](const Mapping& mapping) { return mapping.end <= address; });
}

// With the table full, the charge stays for the life of the process.
void insert(const Mapping& mapping) {
  if (table_size == kCapacity) return;
  Mapping* place = first_ending_after(mapping.start);
  std::copy_backward(place, table + table_size, table + table_size + 1);
  *place = mapping;
  ++table_size;
}

// Makes sure that no mapping in the table straddles `address`.
void split_at(uintptr_t address) {
  Mapping* mapping = first_ending_after(address);
  if (mapping == table + table_size || mapping->start >= address) return;
  Mapping upper = *mapping;
  mapping->end = upper.start = address;
  mapping->charged = std::min(mapping->charged, mapping->bytes());
  upper.charged -= mapping->charged;
  insert(upper);
}

// Returns what the range was charged.
size_t forget(const void* start, size_t bytes) {
  uintptr_t end = address_of(start) + whole_pages(bytes);
  split_at(address_of(start));
  split_at(end);
  Mapping* first = first_ending_after(address_of(start));
  Mapping* last = first_ending_after(end);
  size_t charged = 0;
  for (Mapping* mapping = first; mapping != last; ++mapping) charged += mapping->charged;
  table_size = static_cast<size_t>(std::copy(last, table + table_size, first) - table);
  return charged;
}

void remember(const void* start, size_t bytes, size_t charged, Charge charge) {
  quota::refund(forget(start, bytes));  // whatever it replaced
  if (charge != Charge::None) {
    insert({address_of(start), address_of(start) + whole_pages(bytes), charged, charge});
  }
}

size_t bytes_in_memory(const Mapping& mapping) {
  static unsigned char in_memory[16 * kKiB];  // the table's lock guards it
  size_t pages = 0;
  for (uintptr_t from = mapping.start; from < mapping.end; from += sizeof in_memory * kPageSize) {
    size_t count = std::min((mapping.end - from) / kPageSize, sizeof in_memory);
    if (syscall(SYS_mincore, from, count * kPageSize, in_memory) != 0) continue;
    for (size_t index = 0; index < count; ++index) pages += in_memory[index] & 1U;
  }
  return pages * kPageSize;
}

// Returns whether anything was refunded. Only a thorough survey looks for that in full mappings.
bool survey(bool thorough) {
  int saved_errno = errno;
  bool refunded = false;
  for (Mapping* mapping = table; mapping != table + table_size; ++mapping) {
    if (mapping->charge == Charge::InFull) continue;
    if (!thorough && mapping->charged == mapping->bytes()) continue;
    size_t found = bytes_in_memory(*mapping);
    if (found > mapping->charged) quota::record(found - mapping->charged);
    if (found < mapping->charged) quota::refund(mapping->charged - found);
    refunded = refunded || found < mapping->charged;
    mapping->charged = found;
  }
  growth_since_survey = 0;
  errno = saved_errno;
  return refunded;
}

bool is_survey_due(size_t growth) {
  return (growth_since_survey += growth) > quota::limit() / kSurveysPerLimit;
}

Charge charge_for(size_t bytes, int protection, int flags) {
  if ((flags & MAP_ANONYMOUS) == 0 || (protection & PROT_WRITE) == 0) return Charge::None;
  bool is_reservation = (flags & (MAP_NORESERVE | MAP_STACK | MAP_GROWSDOWN)) != 0;
  if (is_reservation && (flags & MAP_POPULATE) == 0) return Charge::AsTouched;
  return bytes <= kLargestChargedInFull ? Charge::InFull : Charge::IfItFits;
}

// Charges for `bytes` more of a mapping, if the kind is charged in advance.
bool admit(Charge charge, size_t bytes) {
  if (charge == Charge::None || charge == Charge::AsTouched) return true;
  if (is_survey_due(bytes) || charge == Charge::IfItFits) survey(false);
  auto attempt = [&] {
    return charge == Charge::InFull ? quota::try_charge(bytes, false) : quota::has_room_for(bytes);
  };
  return attempt() || (survey(true) && attempt());
}

void* refuse() {
  quota::count_refusal(quota::Unwinding::NotYet);
  errno = ENOMEM;
  return MAP_FAILED;
}

// OpenBLAS maps up to 128 MiB for each thread with no flag to say that it will touch little of it,
// and retries for ever if it is refused.
bool is_in_blas(const void* code) {
  Dl_info library{};
  return dladdr(code, &library) != 0 && std::strstr(basename(library.dli_fname), "blas") != nullptr;
}

void* map(void* address, size_t bytes, int protection, int flags, int file, off_t offset,
          const void* caller) {
  size_t whole = whole_pages(bytes);
  Charge charge = charge_for(whole, protection, flags);
  if (quota::limit() == 0 || (charge == Charge::None && (flags & MAP_FIXED) == 0)) {
    return system_mmap(address, bytes, protection, flags, file, offset);
  }
  if (charge == Charge::IfItFits && is_in_blas(caller)) charge = Charge::AsTouched;
  size_t charged = charge == Charge::InFull ? whole : 0;
  std::scoped_lock lock(table_lock);
  if (!admit(charge, whole)) return refuse();
  void* start = system_mmap(address, bytes, protection, flags, file, offset);
  if (start == MAP_FAILED) {
    quota::refund(charged);
  } else {
    remember(start, bytes, charged, charge);
  }
  return start;
}

int unmap(void* start, size_t bytes) {
  if (quota::limit() == 0) return static_cast<int>(syscall(SYS_munmap, start, bytes));
  std::scoped_lock lock(table_lock);
  if (syscall(SYS_munmap, start, bytes) != 0) return -1;
  quota::refund(forget(start, bytes));
  return 0;
}

void* remap(void* old_start, size_t old_bytes, size_t bytes, int flags, void* wanted) {
  auto call = [&] {
    return as_mapping(syscall(SYS_mremap, old_start, old_bytes, bytes, long{flags}, wanted));
  };
  if (quota::limit() == 0) return call();
  std::scoped_lock lock(table_lock);
  const Mapping* old = first_ending_after(address_of(old_start));
  bool is_known = old != table + table_size && old->start <= address_of(old_start);
  Charge charge = is_known ? old->charge : Charge::None;
  size_t whole = whole_pages(bytes);
  size_t growth = whole - std::min(whole, whole_pages(old_bytes));
  if (!admit(charge, growth)) return refuse();
  size_t charged = charge == Charge::InFull ? growth : 0;
  void* start = call();
  if (start == MAP_FAILED) {
    quota::refund(charged);
    return start;
  }
  charged += forget(old_start, old_bytes);
  quota::refund(charged - std::min(charged, whole));
  remember(start, bytes, std::min(charged, whole), charge);
  return start;
}

}  // namespace

void note_growth(size_t bytes) {
  if (quota::limit() == 0 || !is_survey_due(bytes)) return;
  std::scoped_lock lock(table_lock);
  survey(false);
}

bool refund_unused() {
  std::scoped_lock lock(table_lock);
  return survey(true);
}

std::mutex& lock() { return table_lock; }

}  // namespace stockade::mappings

extern "C" {

STOCKADE_EXPORT void* mmap(void* address, size_t bytes, int protection, int flags, int file,
                           off_t offset) noexcept {
  return stockade::mappings::map(address, bytes, protection, flags, file, offset,
                                 __builtin_return_address(0));
}

STOCKADE_EXPORT [[gnu::alias("mmap")]] void* mmap64(void* address, size_t bytes, int protection,
                                                    int flags, int file, off64_t offset) noexcept;

STOCKADE_EXPORT int munmap(void* start, size_t bytes) noexcept {
  return stockade::mappings::unmap(start, bytes);
}

STOCKADE_EXPORT void* mremap(void* start, size_t old_bytes, size_t bytes, int flags, ...) noexcept {
  va_list arguments;
  va_start(arguments, flags);
  void* wanted = (flags & MREMAP_FIXED) != 0 ? va_arg(arguments, void*) : nullptr;
  va_end(arguments);
  return stockade::mappings::remap(start, old_bytes, bytes, flags, wanted);
}

}  // extern "C"
