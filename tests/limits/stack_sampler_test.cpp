// Samples show where the thread was.
#include "limits/stack_sampler.h"

#include <gtest/gtest.h>

#include <string>

namespace stockade {
namespace {

[[gnu::noinline]] void work_until_sampled(Interrupt& interrupt) {
  while ((interrupt.pending() & Interrupt::kSample) == 0) {
  }
  interrupt.clear(Interrupt::kSample);
}

std::string name_of(uintptr_t address) {
  char name[256];
  return {name, StackSampler::function_name(address, name)};
}

TEST(StackSampler, NamesTheRunningFunctionAndItsCaller) {
  Interrupt interrupt;
  StackSampler sampler(interrupt);
  NativeStack stack;
  std::string innermost;
  for (int tries = 0; tries < 100 && !innermost.contains("work_until_sampled("); ++tries) {
    while (sampler.take(stack)) {
    }
    work_until_sampled(interrupt);
    if (sampler.take(stack)) innermost = name_of(stack.frames()[0]);
  }
  EXPECT_TRUE(innermost.contains("work_until_sampled(")) << innermost;
  EXPECT_TRUE(name_of(stack.frames()[1]).contains("NamesTheRunningFunction"));
}

TEST(StackSampler, NoTickIsLostWhenTheGuestFallsBehind) {
  Interrupt interrupt;
  StackSampler sampler(interrupt);
  for (int count = 0; count < 40; ++count) work_until_sampled(interrupt);
  uint32_t ticks = 0;
  for (NativeStack stack; sampler.take(stack);) ticks += stack.ticks;
  EXPECT_GE(ticks, 40U);
}

}  // namespace
}  // namespace stockade
