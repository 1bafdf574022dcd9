// The controller with a worker that keeps the rules.
#include <thread>

#include "tests/sandbox/stand_in.h"

namespace stockade::sandbox {
namespace {

using GoodWorker = StandIn;

TEST_F(GoodWorker, Finishes) {
  const Outcome outcome = run("hello");
  EXPECT_EQ(output_, "hello\n");
  EXPECT_EQ(outcome.status, Status::kOk);
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_FALSE(outcome.error || outcome.signal || outcome.killed);
}

TEST_F(GoodWorker, FailureToStartIsAnException) {
  EXPECT_THROW(run("fail to prepare"), std::runtime_error);
  settings_.worker = "/no/such/worker";
  EXPECT_THROW(run("hello"), std::system_error);
}

TEST_F(GoodWorker, TimeLimitEndsASleep) {
  limits_.time = 50ms;
  const Outcome outcome = run("sleep within limits");
  EXPECT_EQ(outcome.exit_code, 124);
  EXPECT_FALSE(outcome.killed);
}

TEST_F(GoodWorker, TimeLimitEndsAReadOfSilentInput) {
  const Pipe silent;
  settings_.input = silent.reader.get();
  limits_.time = 50ms;
  const Outcome outcome = run("read within limits");
  EXPECT_EQ(outcome.status, Status::kWall);
  EXPECT_FALSE(outcome.killed);
}

TEST_F(GoodWorker, TimeLimitEndsAWriteThatNobodyReads) {
  const Pipe unread;
  settings_.output = unread.writer.get();
  limits_.time = 50ms;
  const Outcome outcome = run("write within limits");
  EXPECT_EQ(outcome.status, Status::kWall);
  EXPECT_FALSE(outcome.killed);
}

TEST_F(GoodWorker, KeyboardInterruptEndsARead) {
  const Pipe silent;
  settings_.input = silent.reader.get();
  settings_.output = [this](std::string_view) { controller_->interrupt(); };
  EXPECT_EQ(run("read within limits").exit_code, 7);
}

TEST_F(GoodWorker, OutputStopsExactlyAtTheLimit) {
  limits_.output_bytes = 12'345;
  EXPECT_EQ(run("write within limits").exit_code, 153);
  EXPECT_EQ(output_.size(), 12'345U);

  limits_.output_bytes = 6;
  EXPECT_EQ(run("hello").status, Status::kOk);
}

TEST_F(GoodWorker, PaysForTheControllersCpu) {
  // The worker alone would need a minute to use this much.
  limits_.cpu = 100ms;
  settings_.policy = [](Request&) {
    const std::clock_t start = std::clock();
    while (std::clock() - start < CLOCKS_PER_SEC / 100) {
    }
    return std::nullopt;
  };
  const Outcome outcome = run("stat within limits");
  EXPECT_EQ(outcome.status, Status::kCpu);
  EXPECT_FALSE(outcome.killed);
  EXPECT_GE(outcome.cpu, limits_.cpu);
}

TEST_F(GoodWorker, OutlivesTheThreadThatStartedIt) {
  std::optional<WorkerProcess> worker;
  const std::string job = encode(Job{.program = "hello"});
  std::thread([&] {
    worker.emplace(STAND_IN_WORKER, Message{Operation::kStart, {kProtocolVersion}, {job}});
  }).join();
  Supervisor supervisor(*worker, limits_, {});
  EXPECT_EQ(supervisor.next_message().value().strings[0], "hello\n");
}

TEST_F(GoodWorker, RefusesAnotherProtocol) {
  WorkerProcess worker(STAND_IN_WORKER, {Operation::kStart, {kProtocolVersion + 1}});
  EXPECT_FALSE(Supervisor(worker, limits_, {}).next_message());
  EXPECT_TRUE(worker.reap().last_words.contains("protocol"));
}

using Policies = StandIn;

TEST_F(Policies, RefusalHoldsHoweverThePathIsSpelled) {
  settings_.policy = [](Request& request) -> std::optional<Reply> {
    if (request.strings[0] == "/secret") return refuse(EACCES);
    return std::nullopt;
  };
  for (const char* path : {"/secret", "secret", "/tmp/../secret", "/tmp/link", "/no/../tmp/link"}) {
    run("cat", {path});
    EXPECT_EQ(output_, "EACCES") << path;
  }
  run("cat", {"/public"});
  EXPECT_EQ(output_, "shown");
}

TEST_F(Policies, CanChangeARequest) {
  settings_.policy = [](Request& request) {
    if (request.operation == Operation::kOpen) request.strings[0] = "/public";
    return std::nullopt;
  };
  run("cat", {"/any/other/path"});
  EXPECT_EQ(output_, "shown");
}

TEST_F(Policies, CanAnswerARequest) {
  settings_.policy = [](Request& request) -> std::optional<Reply> {
    if (request.operation == Operation::kRead) return Reply{8, "invented"};
    return std::nullopt;
  };
  run("cat", {"/public"});
  EXPECT_EQ(output_, "invented");
}

TEST_F(Policies, RequestsAreDescribedInPlainText) {
  std::vector<std::string> lines;
  settings_.on_request = [&](const Request& request, int64_t result) {
    lines.push_back(describe(request, result));
  };
  run("cat", {"/\x1b[2J"});
  EXPECT_EQ(lines, (std::vector<std::string>{R"(open("/\x1b[2J", 0o0, 0o0) = ENOENT)",
                                             R"(write(1, "ENOENT") = 6)"}));
}

}  // namespace
}  // namespace stockade::sandbox
