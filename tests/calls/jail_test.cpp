// What in-process and pooled jails do alike.
#include "interp/embed/jail.h"

#include <gtest/gtest.h>

#include <map>
#include <thread>

#include "sandbox/pool/pool.h"

namespace stockade {
namespace {

using namespace std::chrono_literals;

enum class Place : uint8_t { kInProcess, kPooled, kReused };

// One list of numbers, with id 1, and opaque objects with the other ids.
class Numbers final : public HostObjects {
 public:
  Answer operate(HostRequest& request) override {
    if (request.id != 1) return Answer::error("JailError", "untouchable");
    if (request.action == Action::kLength) return Answer::of(to_encoded(items.size()));
    if (request.action != Action::kGetItem)
      return Answer::error("Missing", "no such", "LookupError");
    const auto [index] = from_encoded<std::tuple<size_t>>(request.operands);
    return index < items.size() ? Answer::of(to_encoded(items[index]))
                                : Answer::error("IndexError", "too far");
  }
  void release(uint64_t id, uint64_t count) override { released += count; }

  std::vector<int> items{10, 20};
  uint64_t released = 0;
};

class AnyJail : public testing::TestWithParam<Place> {
 protected:
  BasicJail& open(JailLimits limits = {}) {
    static sandbox::Pool fresh({.worker = WORKER, .ready_workers = 1});
    static sandbox::Pool reused({.worker = WORKER, .ready_workers = 1, .jails_per_worker = 100});
    if (GetParam() == Place::kInProcess) {
      jail_ = std::make_unique<interp::Jail>(interp::JailSettings{limits, {"A=b"}, numbers_});
    } else {
      jail_ = std::make_unique<sandbox::Jail>(
          (GetParam() == Place::kPooled ? fresh : reused)
              .jail({.limits = limits, .environment = {"A=b"}, .objects = numbers_}));
    }
    return *jail_;
  }

  // The repr of the value, or the traceback.
  std::string text(std::string_view code, std::string_view inputs = {}) {
    const Turn turn = jail_->run(code, inputs, {.wants_text = true});
    return turn.error ? turn.error->traceback : turn.text;
  }

  void define_echo() {
    ASSERT_TRUE(jail_->define_encoded(
        "echo", [](HostRequest& request) { return Answer::of(std::string(request.operands)); }));
  }

  std::shared_ptr<Numbers> numbers_ = std::make_shared<Numbers>();
  std::unique_ptr<BasicJail> jail_;
};

INSTANTIATE_TEST_SUITE_P(Places, AnyJail,
                         testing::Values(Place::kInProcess, Place::kPooled, Place::kReused));

TEST_P(AnyJail, NamesLastBetweenCalls) {
  BasicJail& jail = open();
  EXPECT_EQ(text("[name for name in globals() if not name.startswith('__')]"), "[]");
  EXPECT_EQ(text("y = x * 2", to_encoded(std::map<std::string, int>{{"x", 21}})), "None");
  EXPECT_EQ(jail.evaluate<int>("y"), 42);
  EXPECT_EQ(text("import os; dict(os.environ)"), "{'A': 'b'}");
}

TEST_P(AnyJail, CompiledFunctionsCallDefinedOnes) {
  BasicJail& jail = open();
  ASSERT_TRUE(
      jail.define("rate", [](const std::string& name) { return name == "tea" ? 1.5 : 2.0; }));
  const Function cheapest = jail.compile(
      "def other(): pass\ndef f(names, n): return rate(sorted(names, key=rate)[0]) * n");
  EXPECT_EQ(cheapest.call<double>({.cpu = 1s}, std::vector<std::string>{"milk", "tea"}, 4), 6.0);
  EXPECT_EQ(cheapest.call<std::string>({}, std::vector{"tea"}, 1).error().message,
            "expected a str or bytes, not float");
  EXPECT_EQ(jail.evaluate("rate(1)").error().message, "rate(): expected a str or bytes, not int");
  EXPECT_EQ(jail.evaluate("rate()").error().message, "rate(): takes 1 positional argument, not 0");
  EXPECT_EQ(jail.compile("def f(:").call({}).error().type, "SyntaxError");
  EXPECT_FALSE(jail.compile("1"));
  EXPECT_EQ(jail.compile("lambda x: x + 1").call<uint64_t>({}, UINT64_MAX - 1), UINT64_MAX);
}

TEST_P(AnyJail, PlainDataComesBackEqual) {
  open();
  define_echo();
  EXPECT_EQ(text(R"(
from datetime import *
from decimal import Decimal
zone = timezone(timedelta(hours=-5, minutes=1), "here")
all = [None, True, -1, 2**63, -7**200, 1.5, 1e300, 2j, "", "é€😀\ud800" * 99, b"\0", bytearray(b"a"), (), {1: {2}},
       frozenset([(1, "a")]), date(2020, 2, 29), time(1, 2, 3, 4, timezone.utc, fold=1),
       datetime(1999, 1, 2, 3, tzinfo=zone), timedelta(-3, 4, 5), Decimal("-1.50")]
repr(echo(all)[1]) == repr(all)
)"),
            "True");
}

TEST_P(AnyJail, SharingAndCyclesAreKept) {
  open();
  define_echo();
  EXPECT_EQ(text(R"(
t = ()
for _ in range(60): t = (t, t)
loop = []; loop.append((loop, t))
back = echo(loop)[1]
back[0][0] is back and back[0][1][0] is back[0][1][1]
)"),
            "True");
  EXPECT_EQ(text("t").size(), 10'000U);
  EXPECT_LT(jail_->run("t").value.size(), 400U);
}

TEST_P(AnyJail, AValueThatCannotCrossSaysWhere) {
  open();
  define_echo();
  const CallError error =
      jail_->evaluate("x = []\nfor _ in range(600): x = [x]\necho(1, {'k': x})").error();
  EXPECT_EQ(
      error.message,
      "the list at args[1]['k'][0][0][0][0][0]... cannot leave the jail: it is nested too deeply");
}

TEST_P(AnyJail, SixMegabytesPassUnderSixteen) {
  BasicJail& jail = open({.memory_bytes = 16 << 20});
  ASSERT_TRUE(jail.define("size", [](std::string_view text) { return text.size(); }));
  ASSERT_TRUE(jail.define("same", [](std::string text) { return text; }));
  EXPECT_EQ(text("x = 'a' * 6_000_000\nsize(x), same(x) == x"), "(6000000, True)");
}

TEST_P(AnyJail, EachLimitLeavesTheVariables) {
  BasicJail& jail = open({.memory_bytes = 2 << 20, .value_bytes = 1 << 20});
  ASSERT_TRUE(jail.define("ping", [] {}));
  const auto status = [&](const char* code, CallLimits limits = {}) {
    const CallStatus found = jail.run(code, {}, {.limits = limits}).status();
    EXPECT_EQ(text("kept"), "7") << code;
    return found;
  };
  EXPECT_EQ(status("kept = 7"), CallStatus::kOk);
  EXPECT_EQ(status("while True: pass", {.cpu = 20ms}), CallStatus::kCpu);
  EXPECT_EQ(status("import time; time.sleep(99)", {.time = 20ms}), CallStatus::kTime);
  EXPECT_EQ(status("while True: print('x')", {.output_bytes = 1000}), CallStatus::kOutput);
  EXPECT_EQ(status("while True:\n try: ping()\n except BaseException: pass", {.max_calls = 50}),
            CallStatus::kCalls);
  EXPECT_EQ(jail.usage().host_calls, 50U);
  EXPECT_EQ(status("['x' * 60] * 50_000"), CallStatus::kOutput);
  EXPECT_EQ(status("len(bytes(1 << 20))"), CallStatus::kOk);
  EXPECT_EQ(status("x = None\nwhile True: x = [x]"), CallStatus::kMemory);
  EXPECT_EQ(status("del x"), CallStatus::kOk);
  EXPECT_EQ(status("raise MemoryError"), CallStatus::kError);
}

TEST_P(AnyJail, LifeLimitsAddUp) {
  BasicJail& jail = open({.cpu = 30ms});
  EXPECT_EQ(jail.run("while True: pass", {}, {.limits = {.cpu = 5ms}}).status(), CallStatus::kCpu);
  EXPECT_TRUE(jail.run("while True: pass").error->message.ends_with("the jail's limit is 0.03 s"));
  EXPECT_EQ(jail.run("1").status(), CallStatus::kCpu);
}

TEST_P(AnyJail, SourcesDoNotPileUp) {
  BasicJail& jail = open({.memory_bytes = 1 << 20});
  const std::string code = "1 #" + std::string(10'000, '-');
  for (int i = 0; i < 500; ++i) ASSERT_EQ(jail.evaluate<int>(code), 1);
}

TEST_P(AnyJail, TracebacksQuoteEarlierCalls) {
  BasicJail& jail = open();
  jail.run("class Mine(KeyError): pass\ndef f():\n    raise Mine('no')");
  jail.run("import gc; gc.collect()");
  const Turn turn = jail.run("f()");
  EXPECT_EQ(turn.error->traceback, R"(Traceback (most recent call last):
  File "<call 3>", line 1, in <module>
    f()
  File "<call 1>", line 3, in f
    raise Mine('no')
Mine: 'no'
)");
  EXPECT_EQ(turn.error->base, "KeyError");
  EXPECT_EQ(turn.error_output, "");
  EXPECT_EQ(jail.run("raise SystemExit").error->type, "SystemExit");
}

TEST_P(AnyJail, StreamsBelongToEachCall) {
  BasicJail& jail = open();
  Turn turn =
      jail.run("import sys; print(input()); print('e', file=sys.stderr)", {}, {.input = "hi\n"});
  EXPECT_EQ(turn.output, "hi\n");
  EXPECT_EQ(turn.error_output, "e\n");
  std::string streamed;
  turn = jail.run(
      "print(input())", {},
      {.input = "again\n", .on_output = [&](std::string_view piece) { streamed += piece; }});
  EXPECT_EQ(streamed + "|" + turn.output, "again\n|");
  EXPECT_THROW(jail.run("while True: print(1)", {},
                        {.on_output = [](std::string_view) { throw std::range_error(""); }}),
               std::range_error);
  EXPECT_EQ(text("1"), "1");
}

TEST_P(AnyJail, HostObjectsStayWithTheHost) {
  BasicJail& jail = open();
  wire::StringWriter inputs;
  inputs.begin(wire::Tag::kDict, 2);
  inputs.text("rows");
  inputs.host_reference({1});
  inputs.text("secret");
  inputs.host_reference({2});
  EXPECT_EQ(text("len(rows), rows[1]", inputs.view()), "(2, 20)");
  EXPECT_EQ(jail.evaluate("rows[2]").error().type, "IndexError");
  EXPECT_EQ(text("try: rows.x\nexcept LookupError as e: r = repr(e)\nr"), "\"Missing('no such')\"");
  EXPECT_EQ(jail.evaluate("secret.x").error().type, "JailError");
  EXPECT_EQ(jail.evaluate("jail().execute('x[0]', inputs={'x': rows})").error().type, "JailError");

  ASSERT_TRUE(jail.define_encoded("make", [](HostRequest&) {
    wire::StringWriter out;
    out.host_reference({3});
    return Answer::of(std::move(out).take());
  }));
  jail.run("import gc\nfor _ in range(100): make()\ngc.collect()");
  EXPECT_GT(numbers_->released, 90U);
}

TEST_P(AnyJail, GuestObjectsLiveUntilReleased) {
  BasicJail& jail = open();
  const Turn turn = jail.run("range(5, 9)");
  wire::Cursor cursor(turn.value);
  cursor.byte();
  const wire::Reference reference = cursor.reference();
  EXPECT_EQ(reference.type_name, "range");
  EXPECT_EQ(value_as<int>(jail.operate(Action::kGetItem, reference.id, to_encoded(std::tuple(1)))),
            6);
  EXPECT_EQ(jail.operate(Action::kGetItem, reference.id, to_encoded(std::tuple())).error->type,
            "TypeError");
  jail.release(reference.id);
  EXPECT_EQ(jail.operate(Action::kLength, reference.id, to_encoded(std::tuple())).error->type,
            "ReferenceError");
}

TEST_P(AnyJail, AHostFunctionCanCallItsJail) {
  BasicJail& jail = open();
  ASSERT_TRUE(jail.define("ask", [&](const std::string& code) {
    const Expected<int> result = jail.evaluate<int>(code);
    if (!result) throw std::runtime_error(result.error().type);
    return *result;
  }));
  EXPECT_EQ(text("x = 4; ask('ask(\"x\") + 1') + 1"), "6");
  EXPECT_EQ(jail.evaluate("code = 'ask(code)'; ask(code)").error().type, "RuntimeError");
  EXPECT_EQ(jail.evaluate("try: ask('while True: pass')\nexcept Exception: x = 0", {.cpu = 20ms})
                .error()
                .status,
            CallStatus::kCpu);
  EXPECT_EQ(text("x"), "4");
}

TEST_P(AnyJail, DeferredAnswersOverlap) {
  BasicJail& jail = open();
  std::vector<Completion> waiting;
  std::jthread answerer;
  int abandoned = 0;
  ASSERT_TRUE(jail.define_encoded("later", [&](HostRequest& request) {
    waiting.push_back(request.defer([&] { ++abandoned; }));
    if (waiting.size() == 3) {
      answerer = std::jthread([all = waiting] {
        all[2](Answer::error("ValueError", "third"));
        all[1](Answer::of(to_encoded(2)));
        all[0](Answer::of(to_encoded(1)));
      });
    }
    return Answer::pending();
  }));
  EXPECT_EQ(text("import asyncio\nawait asyncio.gather(later(), later(), later(), "
                 "return_exceptions=True)"),
            "[1, 2, ValueError('third')]");
  EXPECT_EQ(jail.evaluate("await asyncio.wait_for(later(), 0.001)").error().type, "TimeoutError");
  EXPECT_EQ(jail.evaluate("await later()", {.time = 100ms}).error().status, CallStatus::kTime);
  EXPECT_EQ(abandoned, 2);
  EXPECT_EQ(jail.evaluate("await asyncio.sleep(0)\nwhile True: pass", {.cpu = 20ms}).error().status,
            CallStatus::kCpu);
  EXPECT_EQ(text("await asyncio.sleep(0, 5)"), "5");
  EXPECT_EQ(text("await asyncio.sleep(0)\nraise OSError"),
            "Traceback (most recent call last):\n  File \"<call 6>\", line 2, in <module>\n    "
            "raise OSError\nOSError\n");
}

TEST_P(AnyJail, AnotherThreadCanCancel) {
  BasicJail& jail = open();
  std::jthread canceller;
  ASSERT_TRUE(jail.define("started", [&] { canceller = std::jthread([&] { jail.cancel(); }); }));
  for (const char* rest : {"while True: pass", "import time; time.sleep(99)"}) {
    EXPECT_EQ(jail.run(std::string("x = 1; started()\n") + rest).status(), CallStatus::kCancelled);
    canceller.join();
  }
  std::stop_source source;
  source.request_stop();
  EXPECT_EQ(jail.run("x = 2", {}, {.stop = source.get_token()}).status(), CallStatus::kCancelled);
  EXPECT_EQ(text("x"), "1");
}

TEST_P(AnyJail, ClosingEndsARunningCall) {
  BasicJail& jail = open();
  ASSERT_TRUE(jail.define("close", [&] { jail.close(); }));
  EXPECT_EQ(jail.run("close()\nwhile True: pass").status(), CallStatus::kCancelled);
  EXPECT_FALSE(jail.is_alive());
  EXPECT_EQ(jail.run("1").error->message, "the jail is closed");
}

}  // namespace
}  // namespace stockade
