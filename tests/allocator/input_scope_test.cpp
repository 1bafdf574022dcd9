// A scope applies each of its limits, and the next one starts clean.
#include "limits/input_scope.h"

#include <gtest/gtest.h>

namespace stockade {
namespace {

TEST(InputScope, LimitsOneInputAndLeavesNothingToTheNext) {
  {
    InputScope scope({.memory = 1 << 20, .cpu = kMillisecond, .fail_allocation = 2});
    EXPECT_NE(scope.arena().try_allocate(1 << 19), nullptr);
    EXPECT_TRUE(scope.arena().is_failure_pending());
    EXPECT_EQ(scope.arena().try_allocate(1), nullptr);
    EXPECT_EQ(scope.arena().try_allocate(1 << 20), nullptr);
    EXPECT_EQ(scope.bytes_in_use(), 1U << 19);
    while (!scope.is_out_of_time()) {
    }
  }
  InputScope next({.memory = 1 << 20, .cpu = 100 * kSecond});
  EXPECT_FALSE(next.is_out_of_time());
  EXPECT_NE(next.arena().try_allocate(1 << 20), nullptr);
}

}  // namespace
}  // namespace stockade
