// Setting up the process and its threads, fork, and the slow paths of charging.
#include "allocator/malloc/thread_heap.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cerrno>
#include <new>

#include "allocator/malloc/mappings.h"
#include "allocator/malloc/quota.h"
#include "allocator/malloc/system.h"

namespace stockade {
namespace {

constexpr size_t kCreditBatch = 64 * kKiB;
constexpr size_t kMostIdleBytes = 128 * kMiB;

[[gnu::tls_model("initial-exec")]] constinit thread_local bool thread_is_exiting = false;

size_t machine_memory() {
  struct sysinfo machine{};
  sysinfo(&machine);
  return (machine.totalram + machine.totalswap) * machine.mem_unit;
}

}  // namespace

// Never destroyed: other threads and late destructors go on allocating while the process exits.
class ProcessHeap {
 public:
  static ThreadHeap& take() {
    std::scoped_lock lock(idle_lock_);
    if (store_ == nullptr) create_store();
    if (idle_ != nullptr) return *std::exchange(idle_, idle_->next_idle_);
    void* memory = system_mmap(nullptr, sizeof(ThreadHeap), PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) refuse_to_start("cannot map a thread's allocation cache");
    return *new (memory) ThreadHeap(*store_);
  }

  // These calls may allocate, so the thread must have its heap.
  static void keep_until_thread_exits(ThreadHeap& heap) {
    pthread_once(&hooks_set_, [] {
      pthread_key_create(&exit_key_, [](void*) { release_current(); });
      // Handlers that are registered first prepare last. Ours must come before jemalloc's, which
      // this call registers, and after the program's, which may allocate.
      [[maybe_unused]] volatile size_t size = nallocx(1, 0);
      pthread_atfork(lock_all, unlock_all, resume_in_child);
    });
    pthread_setspecific(exit_key_, &heap);
  }

  static void release_current() {
    thread_is_exiting = true;
    ThreadHeap& heap = *std::exchange(ThreadHeap::current_, nullptr);
    heap.cache_.drain();
    heap.return_credit(0);
    std::scoped_lock lock(idle_lock_);
    heap.next_idle_ = std::exchange(idle_, &heap);
  }

  // As the kernel would, though it cannot see single blocks within our one mapping.
  static bool exceeds_machine(size_t bytes) { return bytes > machine_memory_; }

 private:
  static void create_store() {
    machine_memory_ = machine_memory();
    SlabSpace* space = SlabSpace::create(std::min(machine_memory_, 512 * kGiB) * 8);
    if (space == nullptr) refuse_to_start("cannot reserve 1 GiB of addresses; see ulimit -v");
    size_t limit = quota::limit();
    space->pages().set_limit(limit);
    size_t idle_limit = limit == 0 ? kMostIdleBytes : std::min(limit / 8, kMostIdleBytes);
    store_ = new (space->allocate_metadata(sizeof(BlockStore))) BlockStore(*space, idle_limit);
  }

  static void lock_all() {
    idle_lock_.lock();
    store_->lock_all();
    mappings::lock().lock();
  }

  static void unlock_all() {
    mappings::lock().unlock();
    store_->unlock_all();
    idle_lock_.unlock();
  }

  // The cells in other threads' caches are lost with those threads.
  static void resume_in_child() {
    unlock_all();
    quota::rejoin_after_fork();
    if (ThreadHeap* heap = ThreadHeap::current_) {
      heap->credit_ = 0;
      heap->cache_.reseed();
    }
  }

  static constinit inline std::mutex idle_lock_;
  static inline ThreadHeap* idle_ = nullptr;
  static inline BlockStore* store_ = nullptr;
  static inline size_t machine_memory_ = 0;
  static inline pthread_once_t hooks_set_ = PTHREAD_ONCE_INIT;
  static inline pthread_key_t exit_key_;
};

ThreadHeap::Lease::Lease() {
  int saved_errno = errno;
  current_ = &ProcessHeap::take();
  if (!thread_is_exiting) ProcessHeap::keep_until_thread_exits(*current_);
  errno = saved_errno;
}

ThreadHeap::Lease::~Lease() {
  if (thread_is_exiting) ProcessHeap::release_current();
}

// With no credit in hand, every allocation comes to draw_credit, where it can be counted.
ThreadHeap::ThreadHeap(BlockStore& store)
    : most_credit_(quota::injects_failure() ? 0 : 2 * kCreditBatch), cache_(store) {}

bool ThreadHeap::draw_credit(size_t bytes) {
  if (quota::is_injected_failure()) {
    errno = ENOMEM;
    return false;
  }
  size_t needed = bytes - credit_;
  size_t batch = std::max(needed, most_credit_ / 2);
  mappings::note_growth(std::min(batch, quota::limit()));
  if (ProcessHeap::exceeds_machine(bytes)) {
    if (!quota::has_room_for(needed)) quota::count_refusal(quota::Unwinding::Expected);
  } else if (quota::try_charge(batch, false)) {
    credit_ += batch;
    return true;
  } else if (quota::try_charge(needed, true) ||
             (mappings::refund_unused() && quota::try_charge(needed, true))) {
    credit_ += needed;
    return true;
  } else {
    quota::count_refusal(quota::Unwinding::Expected);
  }
  errno = ENOMEM;
  return false;
}

void ThreadHeap::return_credit(size_t keep) {
  quota::refund(credit_ - keep);
  credit_ = keep;
}

void ThreadHeap::note_no_pages() {
  return_credit(0);
  quota::count_refusal(quota::Unwinding::Expected);
  errno = ENOMEM;
}

}  // namespace stockade
