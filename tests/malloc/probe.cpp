// probe SCENARIO SIZE: uses or misuses malloc in one way. A scenario that is not stopped exits 0.
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <new>
#include <string>
#include <thread>
#include <vector>

#include "base/check.h"

namespace {

constexpr size_t kMiB = 1 << 20;

char* allocate(size_t size) { return static_cast<char*>(malloc(size)); }

bool is_filled(const char* block, size_t size, char byte) {
  return std::all_of(block, block + size, [=](char found) { return found == byte; });
}

bool is_aligned(void* block, size_t alignment) {
  return block != nullptr && reinterpret_cast<uintptr_t>(block) % alignment == 0;
}

char* map(size_t size, int flags = 0) {
  return static_cast<char*>(
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0));
}

bool fits(size_t size) {
  void* block = malloc(size);
  free(block);
  return block != nullptr;
}

template <class Work>
void in_child(Work work) {
  pid_t child = fork();
  if (child == 0) {
    work();
    _exit(0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

void double_free(size_t size) {
  char* block = allocate(size);
  std::jthread([=] { free(block); }).join();
  free(block);
}

void realloc_after_free(size_t size) {
  char* block = allocate(size);
  free(block);
  free(realloc(block, size + 1));
}

void interior_free(size_t size) { free(allocate(size) + 16); }

void stack_free(size_t size) {
  void* volatile local = &size;
  free(local);
}

void wrong_size(size_t size) { operator delete(operator new(size), size + 1); }

void overflow(size_t size) {
  char* block = allocate(size);
  block[size] = '\0';
  free(block);
}

void underflow(size_t size) { *static_cast<volatile char*>(allocate(size) - 1) = 1; }

void write_after_free(size_t size) {
  char* block = allocate(size);
  memset(block, 1, size);
  free(block);
  block[size / 2] = 1;
  for (int round = 0; round < 10'000; ++round) free(allocate(size));
}

void read_after_free(size_t size) {
  char* block = allocate(size);
  memset(block, 1, size);
  free(block);
  CHECK(is_filled(block, size, 0));
}

void whole_family(size_t size) {
  void* block = nullptr;
  CHECK(posix_memalign(&block, 24, size) == EINVAL && aligned_alloc(3 * size, size) == nullptr);
  CHECK(posix_memalign(&block, 1 << 16, size) == 0 && is_aligned(block, 1 << 16));
  CHECK(malloc_usable_size(block) == size && realloc(block, 0) == nullptr);
  for (void* page :
       {valloc(size), pvalloc(size), memalign(4096, size), aligned_alloc(4096, size)}) {
    CHECK(is_aligned(page, 4096));
    free(page);
  }
  CHECK(calloc(SIZE_MAX / 2, 4) == nullptr && errno == ENOMEM);
  CHECK(reallocarray(nullptr, SIZE_MAX / 2, 4) == nullptr && malloc(SIZE_MAX) == nullptr);
  CHECK(is_filled(static_cast<char*>(calloc(size, 3)), size * 3, 0));
  CHECK(malloc(0) != malloc(0));
  constexpr std::align_val_t kWide{256};
  CHECK(is_aligned(block = operator new[](size, kWide, std::nothrow), 256));
  operator delete[](block, size, kWide);
  errno = EDOM;
  free(allocate(size));
  CHECK(errno == EDOM);
}

void growth(size_t largest) {
  char* block = nullptr;
  auto resize = [&](size_t size) {
    void* moved = realloc(block, size);
    CHECK(moved != nullptr);
    block = static_cast<char*>(moved);
  };
  for (size_t filled = 0, size = 1; size < largest; filled = size, size += size / 5 + 1) {
    resize(size);
    CHECK(is_filled(block, filled, 7));
    memset(block, 7, size);
  }
  for (size_t size = largest / 2; size != 0; size /= 3) {
    resize(size);
    CHECK(is_filled(block, size, 7));
  }
  free(block);
}

// Threads come and go, and free each other's blocks, while the main thread forks.
void threads_and_forks(size_t largest) {
  std::vector<std::atomic<char*>> shared(256);
  auto churn = [&](size_t seed) {
    for (size_t step = 0; step < 5000; ++step) {
      seed = seed * 6364136223846793005 + 1;
      size_t size = 1 + (seed >> 32) % (largest >> step % 12);
      char* block = allocate(size);
      CHECK(is_filled(block, size, 0));
      memset(block, 1, size);
      free(shared[seed >> 56].exchange(block));
    }
  };
  for (size_t round = 0; round < 4; ++round) {
    std::vector<std::jthread> threads(4);
    for (size_t index = 0; index < 4; ++index)
      threads[index] = std::jthread(churn, round * 4 + index);
    in_child([&] { churn(99); });
  }
}

void exited_threads_return_memory(size_t limit) {
  for (int count = 0; count < 1000; ++count) {
    std::jthread([] {
      thread_local std::string destroyed_at_exit(5000, 'x');
      free(allocate(100));
    }).join();
  }
  CHECK(fits(limit - kMiB));
}

void limit_from_both_sides(size_t limit) {
  CHECK(fits(limit - kMiB) && !fits(limit + 1) && errno == ENOMEM);
  CHECK(operator new(limit + 1, std::nothrow) == nullptr);
  static void* spare = malloc(limit / 2);
  std::set_new_handler([] {
    free(spare);
    std::set_new_handler(nullptr);
  });
  operator delete(operator new(limit / 2));
  CHECK(std::get_new_handler() == nullptr);
}

void unwinding(size_t limit) {
  size_t total = 0;
  try {
    for (;; total += 64) memset(operator new(56), 1, 56);
  } catch (const std::bad_alloc&) {
    CHECK(total <= limit && total > limit - kMiB);
    CHECK(fits(20'000) && !fits(kMiB));
  }
}

void mappings(size_t limit) {
  CHECK(map(limit + 1) == MAP_FAILED && errno == ENOMEM);
  std::vector<char*> small;
  for (char* next = nullptr; (next = map(kMiB)) != MAP_FAILED;) small.push_back(next);
  CHECK(small.size() == limit / kMiB - 1 && !fits(2 * kMiB));
  CHECK(mremap(small[0], kMiB, 3 * kMiB, MREMAP_MAYMOVE) == MAP_FAILED);
  for (char* mapping : small) munmap(mapping + kMiB / 4, kMiB / 2);
  CHECK(fits(limit / 2 - kMiB) && !fits(limit / 2 + kMiB));
  for (char* mapping : small) munmap(mapping, kMiB / 4), munmap(mapping + kMiB / 4 * 3, kMiB / 4);
  void* grown = mremap(map(kMiB), kMiB, limit / 2, MREMAP_MAYMOVE);
  CHECK(grown != MAP_FAILED && !fits(limit / 2));
  munmap(grown, limit / 2);
  CHECK(fits(limit - kMiB));
}

void reservations(size_t limit) {
  char* buffer = nullptr;
  for (int count = 0; count < 8; ++count) CHECK((buffer = map(limit / 2)) != MAP_FAILED);
  CHECK(map(limit * 4, MAP_NORESERVE) != MAP_FAILED && map(limit * 4, MAP_STACK) != MAP_FAILED);
  CHECK(fits(limit - kMiB));
  memset(buffer, 1, limit / 2);
  CHECK(!fits(limit / 2 + kMiB));
  madvise(buffer, limit / 2, MADV_DONTNEED);
  CHECK(fits(limit - kMiB));
}

void forks_share_the_budget(size_t limit) {
  CHECK(malloc(limit / 2) != nullptr);
  in_child([=] { CHECK(!fits(limit / 2) && malloc(limit / 4) != nullptr); });
  CHECK(fits(limit / 2 - kMiB));
}

void few_kernel_mappings(size_t total) {
  for (size_t held = 0; held < total; held += 200'000) CHECK(malloc(200'000) != nullptr);
  for (size_t held = 0; held < total / 16; held += 1000) CHECK(malloc(1000) != nullptr);
  std::ifstream maps("/proc/self/maps");
  // Where guards need mprotect, their ration is what bounds this.
  CHECK(std::count(std::istreambuf_iterator(maps), {}, '\n') < 20'000);
}

void count_failures(size_t attempts) {
  int failures = 0;
  for (size_t count = 0; count < attempts; ++count) failures += fits(100) ? 0 : 1;
  printf("%d\n", failures);
}

void hold(size_t size) { _exit(malloc(size) != nullptr ? 0 : 1); }

}  // namespace

#define SCENARIO(name) {#name, name}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  const std::map<std::string, void (*)(size_t)> scenarios = {SCENARIO(double_free),
                                                             SCENARIO(realloc_after_free),
                                                             SCENARIO(interior_free),
                                                             SCENARIO(stack_free),
                                                             SCENARIO(wrong_size),
                                                             SCENARIO(overflow),
                                                             SCENARIO(underflow),
                                                             SCENARIO(write_after_free),
                                                             SCENARIO(read_after_free),
                                                             SCENARIO(whole_family),
                                                             SCENARIO(growth),
                                                             SCENARIO(threads_and_forks),
                                                             SCENARIO(exited_threads_return_memory),
                                                             SCENARIO(limit_from_both_sides),
                                                             SCENARIO(unwinding),
                                                             SCENARIO(mappings),
                                                             SCENARIO(reservations),
                                                             SCENARIO(forks_share_the_budget),
                                                             SCENARIO(few_kernel_mappings),
                                                             SCENARIO(count_failures),
                                                             SCENARIO(hold)};
  scenarios.at(argv[1])(std::stoul(argv[2]));
}
