// A contest solution that behaves as its first argument says. The second is an amount.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <new>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr size_t kMiB = 1 << 20;

char static_array[1024 * kMiB];

void touch(volatile char* bytes, size_t size) {
  for (size_t i = 0; i < size; i += 4096) bytes[i] = 1;
}

size_t descend(size_t depth) {
  volatile char frame[64] = {1};
  return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

void add() {
  std::string line(64, 0);
  if (std::fgets(line.data(), static_cast<int>(line.size()), stdin) == nullptr) std::abort();
  char* rest = nullptr;
  const long first = std::strtol(line.c_str(), &rest, 10);
  std::printf("%ld\n", first + std::strtol(rest, nullptr, 10));
}

void reserve(size_t size) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  if (mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) std::abort();
  std::vector<std::thread> threads(16);
  for (std::thread& thread : threads) thread = std::thread([] { usleep(50'000); });
  for (std::thread& thread : threads) thread.join();
}

// The main thread ends first, after which /proc shows no memory under the process's own id.
void touch_from_a_thread(size_t size) {
  std::thread([size] {
    usleep(50'000);
    touch(static_array, size);
    _exit(0);
  }).detach();
  pthread_exit(nullptr);
}

void free_twice() {
  void* volatile block = std::malloc(48);
  std::free(block);
  std::free(block);  // NOLINT: this is the bug under test
}

}  // namespace

int main(int count, char** arguments) {
  const std::string how = arguments[1];
  const size_t amount = count > 2 ? std::strtoull(arguments[2], nullptr, 10) : 0;
  if (how == "add") add();
  if (how == "exit") return static_cast<int>(amount);
  if (how == "abort") std::abort();
  if (how == "null") touch(nullptr, 1);
  if (how == "throw") throw std::bad_alloc();
  if (how == "sleep") pause();
  if (how == "vector") touch(std::vector<char>(amount * kMiB).data(), amount * kMiB);
  if (how == "list") return std::list<size_t>(amount).empty() ? 1 : 0;
  if (how == "array") touch(static_array, amount * kMiB);
  if (how == "thread") touch_from_a_thread(amount * kMiB);
  if (how == "recurse") std::printf("%zu\n", descend(amount));
  if (how == "reserve") reserve(amount * kMiB);
  if (how == "free-twice") free_twice();
  while (how == "spin") touch(static_array, 1);
  while (how == "print") std::puts("a line of output");
}
