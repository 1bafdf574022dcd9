// Nested ledgers in one process, and the ledger that processes share.
#include "accounting/ledger.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "accounting/shared_ledger.h"
#include "accounting/size.h"

namespace stockade {
namespace {

using enum Resource;

TEST(Ledger, LimitFromBothSides) {
  Ledger ledger;
  ledger.set_limit(Memory, 100);
  EXPECT_FALSE(ledger.try_charge(Memory, 101));
  EXPECT_EQ(ledger.peak(Memory), 0U);
  EXPECT_TRUE(ledger.try_charge(Memory, 100));
  EXPECT_FALSE(ledger.try_charge(Memory, UINT64_MAX));
  ledger.refund(Memory, 60);
  EXPECT_EQ(ledger.usage(Memory), 40U);
  EXPECT_EQ(ledger.peak(Memory), 100U);
  EXPECT_EQ(ledger.remaining(Cpu), Ledger::kUnlimited);
}

TEST(Ledger, AncestorsLimitsHold) {
  Ledger root;
  Ledger middle(&root);
  Ledger leaf(&middle);
  root.set_limit(Memory, 100);
  leaf.set_limit(Memory, 1000);
  EXPECT_TRUE(middle.try_charge(Memory, 30));
  EXPECT_FALSE(leaf.try_charge(Memory, 71));
  EXPECT_EQ(leaf.usage(Memory), 0U);
  EXPECT_TRUE(leaf.try_charge(Memory, 70));
  EXPECT_EQ(root.usage(Memory), 100U);
}

TEST(Ledger, ReserveAndTimeMayPassTheLimit) {
  Ledger ledger;
  ledger.set_limit(Memory, 100);
  EXPECT_FALSE(ledger.try_charge(Memory, 111, 10));
  EXPECT_TRUE(ledger.try_charge(Memory, 110, 10));
  EXPECT_EQ(ledger.remaining(Memory), 0U);
  ledger.set_limit(Cpu, 5);
  ledger.record(Cpu, 8);
  EXPECT_EQ(ledger.usage(Cpu), 8U);
}

TEST(Size, AcceptsWhatPeopleWriteAndNothingElse) {
  EXPECT_EQ(parse_size("0"), 0U);
  EXPECT_EQ(parse_size("4096b"), 4096U);
  EXPECT_EQ(parse_size("64M"), 64U << 20);
  EXPECT_EQ(parse_size("2kB"), 2048U);
  EXPECT_EQ(parse_size("1.5GiB"), 3U << 29);
  for (const char* text : {"", "M", "-1", "1ib", "1ki", "1x", "1 M", "inf", "nan", "99999999t"}) {
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
  }
}

class Shared : public testing::Test {
 protected:
  Shared() { ledger.initialize(100); }

  // Never unmapped: this thread's list of robust mutexes leads into it.
  SharedLedger& ledger = *static_cast<SharedLedger*>(mmap(
      nullptr, sizeof(SharedLedger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
};

TEST_F(Shared, ProcessCountsUntilItIsKilled) {
  SharedLedger::Share& share = ledger.join();
  pid_t child = fork();
  if (child == 0) {
    ledger.record(ledger.join(), 70);
    raise(SIGSTOP);
    _exit(0);
  }
  waitpid(child, nullptr, WUNTRACED);
  EXPECT_FALSE(ledger.try_charge(share, 31));
  EXPECT_TRUE(ledger.try_charge(share, 30));
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  EXPECT_TRUE(ledger.try_charge(share, 70));
  EXPECT_FALSE(ledger.has_room_for(1));
  EXPECT_EQ(ledger.peak(), 100U);
}

TEST_F(Shared, RefundIsAtMostWhatTheShareOwes) {
  SharedLedger::Share& one = ledger.join();
  SharedLedger::Share& other = ledger.join();
  ledger.record(one, 50);
  ledger.record(other, 10);
  ledger.refund(other, 40);
  EXPECT_EQ(ledger.usage(), 50U);
}

}  // namespace
}  // namespace stockade
