// Each defence is tripped, and must name its fault.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <csignal>

#include "allocator/arena.h"
#include "allocator/pages/faults.h"
#include "allocator/pages/guard.h"
#include "allocator/slabs/slab_space.h"

namespace stockade {
namespace {

constexpr size_t kSmall = 44;
constexpr size_t kMedium = 40'000;
constexpr size_t kLarge = 1'000'000;

// Out of a sanitizer's sight, so that our own defence is the one that fires.
[[clang::no_sanitize("address", "undefined")]] void scribble(void* address) {
  *static_cast<volatile char*>(address) = 'x';
}

class Defence : public testing::Test {
 protected:
  char* allocate(size_t size) { return static_cast<char*>(arena.allocate(size)); }

  Arena arena;
};

TEST_F(Defence, DoubleFree) {
  for (size_t size : {kSmall, kMedium, kLarge}) {
    char* block = allocate(size);
    arena.free(block);
    EXPECT_DEATH(arena.free(block), "stockade: double free");
  }
}

TEST_F(Defence, ReportShowsTheStack) {
  EXPECT_DEATH(arena.free(&arena), "#[0-9]+ 0x[0-9a-f]+ .*ReportShowsTheStack");
}

TEST_F(Defence, ConfinedReportShowsAddressesOnly) {
  EXPECT_DEATH((confine_fault_reports(), arena.free(&arena)),
               "block\n(  #[0-9]+ 0x[0-9a-f]+ \n)+$");
}

TEST_F(Defence, InvalidFree) {
  for (size_t size : {kSmall, kMedium, kLarge}) {
    EXPECT_DEATH(arena.free(allocate(size) + 16), "stockade: invalid free");
  }
  Arena other;
  EXPECT_DEATH(arena.free(other.allocate(kSmall)), "stockade: invalid free");
}

TEST_F(Defence, WrongSize) {
  for (size_t size : {kSmall, kMedium, kLarge}) {
    EXPECT_DEATH(arena.deallocate(allocate(size), size - 1), "stockade: size mismatch");
  }
}

TEST_F(Defence, OverflowByOneByte) {
  for (size_t size : {size_t{0}, size_t{8}, kSmall, 8 * kPageSize, kMedium, kLarge}) {
    char* block = allocate(size);
    scribble(block + size);
    EXPECT_DEATH(arena.free(block), "stockade: buffer overflow");
  }
}

TEST_F(Defence, WriteAfterFree) {
  for (size_t size : {kSmall, kMedium, kLarge}) {
    char* block = allocate(size);
    scribble(block);
    arena.free(block);
    auto reuse = [&] {
      for (int round = 0; round < 10'000; ++round) arena.free(allocate(size));
    };
    EXPECT_DEATH((scribble(block + 1), reuse()), "stockade: write after free");
  }
}

TEST_F(Defence, GuardsAroundLargeBlocks) {
  char* block = allocate(kMiB);
  EXPECT_DEATH(scribble(block + kMiB), "stockade: guard page touched");
  EXPECT_DEATH(scribble(block - 1), "stockade: guard page touched");
}

TEST_F(Defence, GuardsBetweenChunks) {
  char* block = nullptr;
  for (size_t count = 0; count < 2 * kMiB / 1000; ++count) block = allocate(1000);
  auto run_on = [&] {
    for (size_t offset = 0; offset < 256 * kKiB; ++offset) scribble(block + offset);
  };
  EXPECT_DEATH(run_on(), "stockade: guard page touched");
}

TEST_F(Defence, GuardsAroundTheArena) {
  allocate(kSmall);
  PageStore& pages = arena.slabs().pages();
  EXPECT_DEATH(scribble(pages.address(0) - 1), "stockade: guard page touched");
  std::byte* end = pages.address(PageStore::kPrefixPages) + arena.slabs().capacity();
  EXPECT_DEATH(scribble(end), "stockade: guard page touched");
}

// The kernel refuses markers in locked memory, as an old one does everywhere.
TEST_F(Defence, GuardsWithoutMarkers) {
  if (kPoisons) GTEST_SKIP() << "AddressSanitizer ignores mlock";
  auto* page = reinterpret_cast<std::byte*>(allocate(kMedium));
  ASSERT_EQ(mlock(page, kPageSize), 0);
  ASSERT_EQ(install_guard(page), Guard::Protection);
  EXPECT_DEATH(scribble(page), "stockade: guard page touched");
  remove_guard(page, Guard::Protection);
  scribble(page);
  munlock(page, kPageSize);
}

TEST_F(Defence, OtherFaultsAreLeftAlone) {
  if (kPoisons) GTEST_SKIP() << "AddressSanitizer reports them";
  void* page = mmap(nullptr, kPageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT_EXIT(scribble(page), testing::KilledBySignal(SIGSEGV), "^$");
  EXPECT_EXIT(raise(SIGSEGV), testing::KilledBySignal(SIGSEGV), "^$");
  munmap(page, kPageSize);
}

}  // namespace
}  // namespace stockade
