// Stops whole programs at their Nth allocation and at their Nth poll. INTERRUPTIONS in the
// environment sets how many values of N each is given.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iterator>

#include "interp/embed/interpreter.h"
#include "interp/heap/planned_refusal.h"
#include "interp/host/stream_host.h"

namespace stockade::py {
namespace {

using Status = Ending::Status;

constexpr TimeLimits kPatience = {.cpu = 20'000'000'000};

// From 1 to `last`, closer together at the start, where the source is compiled.
std::vector<uint64_t> spread_up_to(uint64_t last) {
  const char* asked = std::getenv("INTERRUPTIONS");
  uint64_t count = asked != nullptr ? std::stoul(asked) : 24;
  std::vector<uint64_t> spread;
  spread.reserve(count);
  for (uint64_t i = 0; i < count; ++i) spread.push_back(1 + last * i * i / (count * count));
  return spread;
}

class Interruption : public testing::TestWithParam<const char*> {
 protected:
  Interruption() {
    std::ifstream file(std::string(PROGRAMS "/") + GetParam() + ".py", std::ios::binary);
    text_.assign(std::istreambuf_iterator<char>(file), {});
  }
  ~Interruption() override { close(null_); }

  Ending run_program(Interpreter& jail) const {
    return jail.run({Program::Form::File, text_, "program.py"}, kPatience);
  }

  // Running it again meets whatever was left half made: modules, caches, interned names.
  void expect_usable(Interpreter& jail) const {
    Ending collected = jail.run({.text = "import gc; gc.collect()"}, kPatience);
    EXPECT_EQ(collected.status, Status::Ok) << traceback_of(collected);
    Ending again = run_program(jail);
    EXPECT_EQ(again.status, Status::Ok) << traceback_of(again);
  }

  // Runs the program, and gives the number of its polls. A sample that is asked for again as soon
  // as it is taken visits every one.
  uint64_t stop_at_poll(Interpreter& jail, uint64_t nth, Ending& ending) const {
    uint64_t polls = 0;
    jail.on_sample([&](Span<const SampledFrame>) {
      jail.interrupt().raise(++polls == nth ? Interrupt::kCpu : Interrupt::kSample);
    });
    jail.interrupt().raise(Interrupt::kSample);
    ending = run_program(jail);
    jail.on_sample([](Span<const SampledFrame>) {});
    return polls;
  }

  static std::string traceback_of(const Ending& ending) {
    return ending.error ? ending.error->traceback : "";
  }

  int null_ = open("/dev/null", O_RDWR | O_CLOEXEC);
  StreamHost host_{{null_, null_, null_}};
  std::string text_;
};

TEST_P(Interruption, RefusedAllocationIsAMemoryError) {
  const InterpreterSettings settings = {.collects_at_every_allocation = true};
  PlannedRefusal plan;
  uint64_t total = 0;
  {
    Interpreter jail(host_, settings);
    plan.refuse(0);
    ASSERT_EQ(run_program(jail).status, Status::Ok);
    total = plan.count();
  }
  size_t reported = 0;
  for (uint64_t nth : spread_up_to(total)) {
    SCOPED_TRACE(nth);
    Interpreter jail(host_, settings);
    plan.refuse(nth);
    Ending ending = run_program(jail);
    plan.refuse(0);
    // The program may catch the error, and then finish or fail in its own way.
    EXPECT_TRUE(ending.status == Status::Memory || ending.status == Status::Ok ||
                traceback_of(ending).contains("MemoryError"))
        << traceback_of(ending);
    reported += ending.status == Status::Memory ? 1 : 0;
    expect_usable(jail);
  }
  EXPECT_GT(reported, spread_up_to(total).size() / 2);
}

TEST_P(Interruption, LimitAtAPollEndsTheRun) {
  Ending ending;
  uint64_t total = 0;
  {
    Interpreter jail(host_, {});
    total = stop_at_poll(jail, 0, ending);
    ASSERT_EQ(ending.status, Status::Ok);
    ASSERT_GT(total, 100U);
  }
  for (uint64_t nth : spread_up_to(total)) {
    SCOPED_TRACE(nth);
    Interpreter jail(host_, {});
    uint64_t polls = stop_at_poll(jail, nth, ending);
    EXPECT_EQ(ending.status, polls >= nth ? Status::Cpu : Status::Ok) << traceback_of(ending);
    expect_usable(jail);
  }
}

INSTANTIATE_TEST_SUITE_P(Programs, Interruption,
                         testing::Values("core_async_kitchen", "core_bank_ledger",
                                         "core_binary_frames", "core_error_groups",
                                         "core_generator_pipeline", "core_model_fields",
                                         "core_unicode_text", "lib_editor_history",
                                         "lib_regex_logs"),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace stockade::py
