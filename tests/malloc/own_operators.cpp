// Replaces only the basic new and delete, as contest programs often do.
#include <cstddef>
#include <new>

namespace {

alignas(16) std::byte pool[4096];
size_t used = 0;
int deletions = 0;

}  // namespace

[[gnu::noinline]] void* operator new(size_t size) {
  void* block = pool + used;
  used += (size + 15) / 16 * 16;
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept { ++deletions; }

int main() {
  operator delete(operator new(24), 24);
  operator delete[](operator new[](24), 24);
  operator delete(operator new(24, std::nothrow), std::nothrow);
  return used == 96 && deletions == 3 ? 0 : 1;
}
