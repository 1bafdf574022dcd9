// Reads the environment at first use, which may come before any constructor has run.
#include "allocator/malloc/quota.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "accounting/shared_ledger.h"
#include "accounting/size.h"
#include "allocator/malloc/system.h"
#include "allocator/pages/page.h"

namespace stockade::quota {
namespace {

constexpr char kFailureVariable[] = "STOCKADE_FAIL_ALLOCATION";
// Each refusal in a row opens one more step, so a program that was slow to notice can still unwind.
constexpr size_t kReserveStep = 128 * kKiB;
constexpr size_t kLargestReserve = 4 * kReserveStep;

struct Quota {
  SharedLedger* ledger = nullptr;
  SharedLedger::Share* share = nullptr;
  std::atomic<size_t> reserve = 0;
  uint64_t failing_allocation = 0;
  std::atomic<uint64_t> allocations = 0;
};

constinit Quota the_quota;
pthread_once_t set_up = PTHREAD_ONCE_INIT;

const char* setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

SharedLedger* map_ledger(int flags, int file) {
  void* memory = system_mmap(nullptr, sizeof(SharedLedger), PROT_READ | PROT_WRITE,
                             MAP_SHARED | flags, file, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<SharedLedger*>(memory);
}

SharedLedger* open_ledger(const char* path) {
  int file = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  if (file < 0) return nullptr;
  struct stat status{};
  bool fits = fstat(file, &status) == 0 && status.st_size >= off_t{sizeof(SharedLedger)};
  SharedLedger* ledger = fits ? map_ledger(0, file) : nullptr;
  close(file);
  return ledger != nullptr && ledger->is_initialized() ? ledger : nullptr;
}

SharedLedger* make_ledger(const char* size) {
  std::optional<uint64_t> limit = parse_size(size);
  if (!limit) refuse_to_start("STOCKADE_MEMORY must be a size such as 512M or 2G");
  if (*limit == 0) return nullptr;
  SharedLedger* ledger = map_ledger(MAP_ANONYMOUS, -1);
  if (ledger == nullptr) refuse_to_start("cannot map the memory ledger");
  ledger->initialize(*limit);
  return ledger;
}

void read_environment() {
  int saved_errno = errno;
  const char* path = setting(kLedgerVariable);
  const char* size = setting(kMemoryVariable);
  if (path != nullptr) the_quota.ledger = open_ledger(path);
  if (the_quota.ledger == nullptr && size != nullptr) the_quota.ledger = make_ledger(size);
  // As for a daemon that has outlived its supervisor.
  if (the_quota.ledger == nullptr && path != nullptr && size == nullptr) {
    warn("STOCKADE_LEDGER names no ledger that can be opened, so memory is not limited");
  }
  if (the_quota.ledger != nullptr) the_quota.share = &the_quota.ledger->join();

  if (const char* nth = setting(kFailureVariable)) {
    const char* end = nth + std::strlen(nth);
    if (std::from_chars(nth, end, the_quota.failing_allocation) !=
        std::from_chars_result{end, {}}) {
      refuse_to_start("STOCKADE_FAIL_ALLOCATION must be a whole number");
    }
  }
  errno = saved_errno;
}

Quota& current() {
  pthread_once(&set_up, read_environment);
  return the_quota;
}

}  // namespace

size_t limit() {
  Quota& quota = current();
  return quota.ledger == nullptr ? 0 : quota.ledger->limit();
}

bool try_charge(size_t bytes, bool may_use_reserve) {
  Quota& quota = current();
  if (quota.ledger == nullptr) return true;
  if (!may_use_reserve) {
    if (!quota.ledger->try_charge(*quota.share, bytes)) return false;
    if (quota.reserve != 0 && quota.ledger->has_room_for(kReserveStep)) quota.reserve = 0;
    return true;
  }
  return quota.ledger->try_charge(*quota.share, bytes, quota.reserve);
}

void record(size_t bytes) {
  if (Quota& quota = current(); quota.ledger != nullptr) quota.ledger->record(*quota.share, bytes);
}

void refund(size_t bytes) {
  if (Quota& quota = current(); quota.ledger != nullptr) quota.ledger->refund(*quota.share, bytes);
}

bool has_room_for(size_t bytes) {
  Quota& quota = current();
  return quota.ledger == nullptr || quota.ledger->has_room_for(bytes);
}

void count_refusal(Unwinding unwinding) {
  if (limit() == 0) return;
  the_quota.ledger->count_refusal();
  if (unwinding == Unwinding::Expected && !has_room_for(kReserveStep)) {
    the_quota.reserve = std::min(the_quota.reserve + kReserveStep, kLargestReserve);
  }
}

bool injects_failure() { return current().failing_allocation != 0; }

bool is_injected_failure() {
  return injects_failure() && ++the_quota.allocations == the_quota.failing_allocation;
}

void rejoin_after_fork() {
  if (Quota& quota = current(); quota.ledger != nullptr) quota.share = &quota.ledger->join();
}

}  // namespace stockade::quota
