// What only pooled jails do: processes, files, and surviving deaths and forks.
#include "sandbox/pool/pool.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

namespace stockade::sandbox {
namespace {

using namespace std::chrono_literals;

size_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

std::set<int> children() {
  std::set<int> ids;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream list(task.path() / "children");
    for (int id = 0; list >> id;) ids.insert(id);
  }
  return ids;
}

// Its id stays the pool's to reap.
void kill_and_wait(int id) {
  siginfo_t ending{};
  if (kill(id, SIGKILL) == 0) waitid(P_PID, id, &ending, WEXITED | WNOWAIT);
}

TEST(Pool, EachJailHasItsOwnWorkerAndRandomState) {
  Pool pool({.worker = WORKER, .workers_per_template = 8});
  std::set<int> workers;
  std::set<double> draws;
  std::set<int64_t> hashes;
  for (int i = 0; i < 20; ++i) {
    Jail jail = pool.jail();
    workers.insert(jail.process_id());
    draws.insert(jail.evaluate<double>("import random; random.random()").value());
    hashes.insert(jail.evaluate<int64_t>("hash('seed')").value());
  }
  EXPECT_EQ(workers.size(), 20U);
  EXPECT_EQ(draws.size(), 20U);
  EXPECT_GT(hashes.size(), 1U);
}

TEST(Pool, AReusedWorkerStartsClean) {
  Pool pool({.worker = WORKER, .max_workers = 1, .jails_per_worker = 2});
  std::vector<int> workers;
  for (int i = 0; i < 3; ++i) {
    Jail jail = pool.jail();
    workers.push_back(jail.process_id());
    EXPECT_EQ(jail.evaluate<bool>("import os, math; found = hasattr(math, 'x') or "
                                  "bool(os.listdir()); math.x = open('f', 'w'); found"),
              false);
  }
  EXPECT_EQ(workers[0], workers[1]);
  EXPECT_NE(workers[1], workers[2]);
}

TEST(Pool, TheCapMakesCallersWait) {
  Pool impatient({.worker = WORKER, .max_workers = 1, .wait = 10ms});
  const Jail held = impatient.jail();
  EXPECT_THROW(impatient.jail(), PoolExhausted);

  Pool patient({.worker = WORKER, .max_workers = 1});
  Jail first = patient.jail();
  EXPECT_THROW(patient.jail({}, [] { return false; }), PoolExhausted);
  Jail second = patient.jail({}, [&] {
    first.close();
    return true;
  });
  EXPECT_EQ(second.evaluate<int>("2"), 2);
}

TEST(Pool, DeadWorkersAndTemplatesAreReplaced) {
  const std::set<int> others = children();
  Pool pool({.worker = WORKER, .ready_workers = 2});
  Jail jail = pool.jail();
  while (pool.counts().ready_workers < 2) std::this_thread::sleep_for(1ms);
  ASSERT_TRUE(jail.define("die", [&] {
    for (const int id : children()) {
      if (!others.contains(id)) kill_and_wait(id);
    }
  }));
  const Turn turn = jail.run("print('so far'); die()");
  EXPECT_EQ(turn.status(), CallStatus::kCrashed);
  EXPECT_EQ(turn.output, "so far\n");
  EXPECT_FALSE(jail.is_alive());
  EXPECT_EQ(pool.jail().evaluate<int>("3"), 3);
}

TEST(Pool, BadSettingsNameTheirCause) {
  EXPECT_THROW(Pool({.worker = "/nonexistent"}).jail(), std::system_error);
  Pool pool({.worker = WORKER, .ready_workers = 0});
  EXPECT_THROW(pool.jail({.mounts = {{"/nonexistent", "/data"}}}), std::system_error);
  EXPECT_THROW(pool.jail({.environment = {"=x"}}), std::invalid_argument);
  EXPECT_EQ(pool.counts().open_jails, 0U);
  pool.close();
  EXPECT_THROW(pool.jail(), std::runtime_error);
}

TEST(Pool, FilesPassBothWays) {
  const std::string folder = testing::TempDir() + "stockade-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  std::ofstream(folder + "/mine.py") << "answer = 42";
  Pool pool({.worker = WORKER, .ready_workers = 0});
  Jail jail = pool.jail({.file_bytes = 100, .mounts = {{folder, "/lib"}}, .search_path = {"/lib"}});
  jail.write_file("/tmp/in/a.txt", "hello");
  EXPECT_EQ(
      jail.evaluate<int>(
          "open('out', 'w').write(open('in/a.txt').read().upper()); import mine; mine.answer"),
      42);
  EXPECT_THROW(jail.write_file("/lib/x", ""), std::system_error);
  EXPECT_THROW(jail.write_file("/tmp/big", std::string(101, 'x')), std::system_error);
  jail.remove_file("/tmp/big");
  jail.close();
  EXPECT_EQ(jail.list_files(), (std::vector<std::string>{"/tmp/in/a.txt", "/tmp/out"}));
  EXPECT_EQ(jail.read_file("/tmp/out"), "HELLO");
  std::filesystem::remove_all(folder);
}

TEST(Pool, AWaitingCallerCanGiveUp) {
  Pool pool({.worker = WORKER, .ready_workers = 0});
  Jail jail = pool.jail();
  EXPECT_EQ(
      jail.run("import time; time.sleep(99)", {}, {.keep_waiting = [] { return false; }}).status(),
      CallStatus::kCancelled);
  EXPECT_EQ(jail.evaluate<int>("1"), 1);
}

TEST(Pool, ASlowHostFunctionDoesNotCostTheWorker) {
  Pool pool({.worker = WORKER, .ready_workers = 0, .margins = {.time = 500ms}});
  Jail jail = pool.jail();
  ASSERT_TRUE(jail.define("slow", [] { std::this_thread::sleep_for(800ms); }));
  EXPECT_EQ(jail.evaluate("slow()", {.time = 200ms}).error().status, CallStatus::kTime);
  EXPECT_TRUE(jail.is_alive());
}

TEST(Pool, TheBackstopKillsAStuckWorker) {
  Pool pool({.worker = WORKER, .ready_workers = 0, .margins = {.cpu = 10ms, .time = 10ms}});
  Jail jail = pool.jail();
  kill(jail.process_id(), SIGSTOP);
  const Turn turn = jail.run("1", {}, {.limits = {.time = 10ms}});
  EXPECT_EQ(turn.status(), CallStatus::kTime);
  EXPECT_TRUE(turn.killed);
}

TEST(Pool, AForkedHostGetsWorkersOfItsOwn) {
  Pool pool({.worker = WORKER, .ready_workers = 1});
  Jail jail = pool.jail();
  jail.run("x = 5");
  const pid_t child = fork();
  if (child == 0) {
    const bool works =
        jail.run("x = 6").status() == CallStatus::kCrashed && pool.jail().evaluate<int>("7") == 7;
    jail.close();
    pool.close();
    _exit(works ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(jail.evaluate<int>("x"), 5);
}

TEST(Pool, ManyThreadsLeaveNothingBehind) {
  const std::set<int> others = children();
  const size_t descriptors = open_descriptors();
  for (const size_t jails_per_worker : {1, 10}) {
    Pool pool({.worker = WORKER, .max_workers = 6, .jails_per_worker = jails_per_worker});
    Jail shared = pool.jail();
    shared.run("total = 0");
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int thread = 0; thread < 8; ++thread) {
      threads.emplace_back([&, thread] {
        for (int i = 0; i < 20; ++i) {
          Jail jail = pool.jail();
          if (i % 10 == 3)
            EXPECT_EQ(jail.run("while True: pass", {}, {.limits = {.cpu = 1ms}}).status(),
                      CallStatus::kCpu);
          EXPECT_EQ(jail.compile("lambda a, b: a * 100 + b").call<int>({}, thread, i),
                    thread * 100 + i);
          if (i % 10 == 7) kill_and_wait(jail.process_id());
          shared.run("total += 1");
        }
      });
    }
    threads.clear();
    EXPECT_EQ(shared.evaluate<int>("total"), 160);
  }
  EXPECT_EQ(children(), others);
  EXPECT_EQ(open_descriptors(), descriptors);
}

}  // namespace
}  // namespace stockade::sandbox
