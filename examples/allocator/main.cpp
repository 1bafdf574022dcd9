// Standard containers in an arena that holds them to one megabyte.
#include <cstdio>
#include <vector>

#include "allocator/arena.h"

int main() {
  stockade::Arena arena(1 << 20);
  std::pmr::vector<int> numbers(100, &arena);
  std::printf("inside a live block: %s\n", arena.block_of(&numbers[50]).empty() ? "no" : "yes");
  try {
    numbers.resize(1'000'000);
  } catch (const std::bad_alloc&) {
    std::printf("refused, and it still has %zu numbers\n", numbers.size());
  }
}
