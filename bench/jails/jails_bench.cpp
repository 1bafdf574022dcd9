// What it costs to cross a jail's wall, and to make a jail.
#include <benchmark/benchmark.h>

#include <string>

#include "interp/embed/interpreter.h"
#include "interp/host/stream_host.h"

namespace stockade::py {
namespace {

constexpr benchmark::IterationCount kBatch = 100'000;

constexpr std::string_view kSetUp = R"(
LOOP = 'def repeat(f, n):\n for _ in range(n): f()\nrepeat'
exec(LOOP)
def plain(): pass
limited = jail(memory=10**8, cpu=10**6, time=10**6)
jailed = limited.execute('lambda: None')
repeat_in_jail = limited.execute(LOOP)
guarded = guard(plain, call='outside')
def use_once(): jail().execute('1')
)";

void repeat(benchmark::State& state, const std::string& start_of_call) {
  StreamHost host;
  Interpreter interpreter(host, {});
  CHECK(!interpreter.run({.text = kSetUp}, {}).error);
  const std::string call = start_of_call + std::to_string(kBatch) + ")";
  while (state.KeepRunningBatch(kBatch)) CHECK(!interpreter.run({.text = call}, {}).error);
}

BENCHMARK_CAPTURE(repeat, plain_call, "repeat(plain, ");
BENCHMARK_CAPTURE(repeat, call_into_a_jail, "repeat(jailed, ");
BENCHMARK_CAPTURE(repeat, call_through_a_guard, "repeat_in_jail(guarded, ");
BENCHMARK_CAPTURE(repeat, make_a_jail, "repeat(jail, ");
BENCHMARK_CAPTURE(repeat, make_a_jail_and_execute, "repeat(use_once, ");

}  // namespace
}  // namespace stockade::py
