// The controller with a worker that sends garbage, floods, stalls, stops reading or dies.
#include "tests/sandbox/stand_in.h"

namespace stockade::sandbox {
namespace {

class HostileWorker : public StandIn {
 protected:
  HostileWorker() { settings_.margins = {.cpu = 50ms, .time = 50ms, .memory_bytes = 64 << 20}; }

  void expect_killed(const char* behaviour, Status status) {
    const Outcome outcome = run(behaviour);
    EXPECT_EQ(outcome.status, status) << behaviour;
    EXPECT_TRUE(outcome.killed) << behaviour;
    EXPECT_EQ(outcome.signal, SIGKILL) << behaviour;
  }
};

TEST_F(HostileWorker, GarbageIsACrash) {
  for (const char* behaviour :
       {"unknown operation", "oversized", "out of turn", "start again", "bad ending"}) {
    const Outcome outcome = run(behaviour);
    EXPECT_EQ(outcome.exit_code, 134) << behaviour;
    EXPECT_TRUE(outcome.error.value().message.starts_with("the worker sent a")) << behaviour;
  }
}

TEST_F(HostileWorker, AnyWellFormedRequestGetsAnAnswer) {
  EXPECT_EQ(run("random requests").status, Status::kOk);
}

TEST_F(HostileWorker, StallingEndsAtTheTimeLimit) {
  limits_.time = 50ms;
  expect_killed("stall", Status::kWall);
  expect_killed("never take the reply", Status::kWall);
}

TEST_F(HostileWorker, SpinningAndFloodingEndAtTheCpuLimit) {
  limits_.cpu = 50ms;
  for (const char* behaviour : {"spin", "flood requests", "flood doorbell"}) {
    expect_killed(behaviour, Status::kCpu);
  }
}

TEST_F(HostileWorker, FloodedOutputStaysWithinItsLimit) {
  limits_.cpu = 200ms;
  limits_.output_bytes = 7000;
  expect_killed("flood output", Status::kCpu);
  EXPECT_EQ(output_.size(), 7000U);
}

TEST_F(HostileWorker, AFullPipeDoesNotHoldUpTheBackstop) {
  const Pipe unread;
  settings_.output = unread.writer.get();
  limits_.time = 50ms;
  expect_killed("flood output", Status::kWall);
}

TEST_F(HostileWorker, HoardingEndsAtTheMemoryLimit) {
  limits_.memory_bytes = 1 << 20;
  expect_killed("hoard", Status::kMemory);
}

TEST_F(HostileWorker, CannotHideTheOutputLimit) {
  limits_.output_bytes = 25;
  EXPECT_EQ(run("hide lost output").status, Status::kOutput);
}

TEST_F(HostileWorker, AnEarlyExitIsACrash) {
  const Outcome outcome = run("exit");
  EXPECT_EQ(outcome.status, Status::kCrashed);
  EXPECT_EQ(outcome.error.value().message, "the worker exited with code 3 before it finished");
}

TEST_F(HostileWorker, ADeathKeepsOutputAndLastWords) {
  const Outcome outcome = run("abort");
  EXPECT_EQ(outcome.status, Status::kCrashed);
  EXPECT_EQ(outcome.signal, SIGABRT);
  EXPECT_FALSE(outcome.killed);
  EXPECT_EQ(outcome.error.value().traceback, "last words");
  EXPECT_EQ(output_, "so far");
}

}  // namespace
}  // namespace stockade::sandbox
