// Each protection and each limit of the drop-in, through one scenario of probe.cpp.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <string>

#include "accounting/shared_ledger.h"
#include "tests/malloc/preloaded.h"

namespace stockade {
namespace {

constexpr size_t kMiB = 1 << 20;
constexpr size_t kSizes[] = {44, 40'000, 1'000'000};

Outcome probe(const std::string& scenario, size_t size, const std::string& settings = "") {
  return run_preloaded(settings, "'" PROBE "' " + scenario + " " + std::to_string(size));
}

void expect_fault(const std::string& scenario, size_t size, const std::string& message) {
  Outcome outcome = probe(scenario, size);
  EXPECT_EQ(outcome.exit_code, 128 + SIGABRT) << scenario << " " << size;
  EXPECT_TRUE(outcome.output.starts_with("stockade: " + message)) << outcome;
  EXPECT_TRUE(outcome.output.contains(" main\n")) << outcome;
}

TEST(Protection, NamesEachMisuseAtEachSize) {
  for (size_t size : kSizes) {
    expect_fault("double_free", size, "double free");
    expect_fault("realloc_after_free", size, "double free");
    expect_fault("interior_free", size, "invalid free");
    expect_fault("wrong_size", size, "size mismatch");
    expect_fault("overflow", size, "buffer overflow");
    expect_fault("write_after_free", size, "write after free");
  }
  expect_fault("stack_free", 0, "invalid free");
}

TEST(Protection, GuardsLargeBlocks) {
  expect_fault("overflow", kMiB, "guard page touched");
  expect_fault("underflow", kMiB, "guard page touched");
}

TEST(Protection, ZeroesOnFree) {
  for (size_t size : kSizes) EXPECT_EQ(probe("read_after_free", size), Outcome());
}

TEST(Malloc, WholeFamily) {
  for (size_t size : kSizes) EXPECT_EQ(probe("whole_family", size), Outcome());
}

TEST(Malloc, GrowsAndShrinks) { EXPECT_EQ(probe("growth", 40 * kMiB), Outcome()); }

TEST(Malloc, ThreadsAndForks) {
  EXPECT_EQ(probe("threads_and_forks", 200'000, "STOCKADE_MEMORY=256M"), Outcome());
}

TEST(Malloc, ProgramMayReplaceSomeOperators) {
  EXPECT_EQ(run_preloaded("", "'" OWN_OPERATORS "'"), Outcome());
}

TEST(Malloc, NeedsFewKernelMappings) {
  EXPECT_EQ(probe("few_kernel_mappings", 3000 * kMiB), Outcome());
}

TEST(Malloc, FailsTheNthAllocationOnly) {
  EXPECT_EQ(probe("count_failures", 2000, "STOCKADE_FAIL_ALLOCATION=1000"), Outcome(0, "1\n"));
  EXPECT_EQ(probe("count_failures", 500, "STOCKADE_FAIL_ALLOCATION=1000"), Outcome(0, "0\n"));
}

class Quota : public testing::TestWithParam<const char*> {};

TEST_P(Quota, Holds) { EXPECT_EQ(probe(GetParam(), 32 * kMiB, "STOCKADE_MEMORY=32M"), Outcome()); }

INSTANTIATE_TEST_SUITE_P(Scenarios, Quota,
                         testing::Values("limit_from_both_sides", "unwinding", "mappings",
                                         "reservations", "forks_share_the_budget",
                                         "exited_threads_return_memory"),
                         [](const auto& scenario) { return scenario.param; });

TEST(Settings, BadOnesAreNamed) {
  EXPECT_EQ(probe("hold", 1, "STOCKADE_MEMORY=lots"),
            Outcome(125, "stockade: STOCKADE_MEMORY must be a size such as 512M or 2G\n"));
  EXPECT_EQ(probe("hold", 1, "STOCKADE_FAIL_ALLOCATION=1st"),
            Outcome(125, "stockade: STOCKADE_FAIL_ALLOCATION must be a whole number\n"));
  EXPECT_TRUE(probe("hold", 1, "STOCKADE_LEDGER=/dev/null").output.contains("names no ledger"));
}

TEST(Settings, SupervisorSeesThePeakAndRefusals) {
  int file = memfd_create("ledger", MFD_CLOEXEC);
  ASSERT_EQ(ftruncate(file, sizeof(SharedLedger)), 0);
  auto& ledger = *static_cast<SharedLedger*>(
      mmap(nullptr, sizeof(SharedLedger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  ledger.initialize(32 * kMiB);
  std::string setting =
      "STOCKADE_LEDGER=/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
  for (int run = 0; run < 2; ++run) EXPECT_EQ(probe("hold", 30 * kMiB, setting), Outcome());
  EXPECT_GE(ledger.peak(), 30 * kMiB);
  EXPECT_EQ(ledger.refusals(), 0U);
  EXPECT_EQ(probe("hold", 33 * kMiB, setting).exit_code, 1);
  EXPECT_EQ(ledger.refusals(), 1U);
  munmap(&ledger, sizeof ledger);
  close(file);
}

}  // namespace
}  // namespace stockade
