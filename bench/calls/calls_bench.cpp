// What a jail costs from C++: starting one, calling into it, and its calls out.
#include <benchmark/benchmark.h>

#include <map>
#include <thread>

#include "base/check.h"
#include "interp/embed/jail.h"
#include "sandbox/pool/pool.h"

namespace stockade {
namespace {

using namespace std::chrono_literals;

constexpr CallLimits kDeadline{.cpu = 1s, .time = 1s};
constexpr CallLimits kNoDeadline{.cpu = 0s, .time = 0s};

interp::Jail in_process() { return interp::Jail(); }

sandbox::Jail pooled() {
  static sandbox::Pool pool({.worker = WORKER});
  return pool.jail();
}

sandbox::Jail reused() {
  static sandbox::Pool pool({.worker = WORKER, .jails_per_worker = SIZE_MAX});
  return pool.jail();
}

template <auto kOpen>
void start_evaluate_end(benchmark::State& state) {
  kOpen();
  for (auto _ : state) CHECK(kOpen().template evaluate<int>("1+1") == 2);
}
BENCHMARK(start_evaluate_end<in_process>);
BENCHMARK(start_evaluate_end<reused>)->UseRealTime();
BENCHMARK(start_evaluate_end<pooled>)->UseRealTime();

void first_result_from_a_warm_pool(benchmark::State& state) {
  pooled();
  for (auto _ : state) {
    std::this_thread::sleep_for(5ms);
    const auto start = std::chrono::steady_clock::now();
    sandbox::Jail jail = pooled();
    CHECK(jail.evaluate<int>("1+1") == 2);
    state.SetIterationTime(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
}
BENCHMARK(first_result_from_a_warm_pool)->UseManualTime()->Iterations(200);

template <auto kOpen>
void evaluate(benchmark::State& state) {
  auto jail = kOpen();
  for (auto _ : state) CHECK(jail.template evaluate<int>("1+1") == 2);
}
BENCHMARK(evaluate<in_process>);
BENCHMARK(evaluate<pooled>)->UseRealTime();

template <auto kOpen>
void call_compiled(benchmark::State& state) {
  auto jail = kOpen();
  const Function function = jail.compile("lambda x: x * 1.5");
  for (auto _ : state) CHECK(function.call<double>(kDeadline, 2) == 3.0);
}
BENCHMARK(call_compiled<in_process>);
BENCHMARK(call_compiled<pooled>)->UseRealTime();

template <auto kOpen>
void call_host(benchmark::State& state) {
  constexpr int kBatch = 1000;
  auto jail = kOpen();
  CHECK(jail.define("same", [](int value) { return value; }).has_value());
  const Function loop = jail.compile("def loop(n):\n  for i in range(n): same(i)");
  while (state.KeepRunningBatch(kBatch)) CHECK(loop.call({}, kBatch).has_value());
}
BENCHMARK(call_host<in_process>);
BENCHMARK(call_host<pooled>)->UseRealTime();

// The values stay encoded on this side, so this is the jail's share and the transport's.
template <auto kOpen>
void ten_thousand_records(benchmark::State& state) {
  auto jail = kOpen();
  const std::string inputs = jail.run(
                                     "{'rows': [{'id': i, 'name': f'n{i}', 'price': i / 2, 'ok': "
                                     "True} for i in range(10000)]}")
                                 .value;
  for (auto _ : state) CHECK(!jail.run("rows", inputs).error);
}
BENCHMARK(ten_thousand_records<in_process>);
BENCHMARK(ten_thousand_records<pooled>)->UseRealTime();

void interpret(benchmark::State& state, JailLimits limits) {
  interp::Jail jail({.limits = limits});
  const Function work = jail.compile(R"(
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def work(): return fib(22) + len({str(i): [i] for i in range(20000)})
)");
  for (auto _ : state) CHECK(work.call<int>({}) == 37711);
}
BENCHMARK_CAPTURE(interpret, with_limits, {});
BENCHMARK_CAPTURE(interpret, without_limits, {.memory_bytes = 0, .per_call = kNoDeadline});

}  // namespace
}  // namespace stockade
