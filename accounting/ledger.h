// Ledger: what one run has used of memory, CPU time and real time, and what it may use.
//
// Ledgers nest: whatever is charged to one is charged to all its ancestors, whose limits all hold.
// Charge before using. A refused charge changes nothing, so the caller may make room and ask again.
//
// One thread at a time uses a ledger and its ancestors. For processes, see shared_ledger.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stockade {

// Memory is counted in bytes, and both times in nanoseconds.
enum class Resource : uint8_t { Memory, Cpu, Time };

class Ledger {
 public:
  // What remaining() gives when no limit applies.
  static constexpr uint64_t kUnlimited = UINT64_MAX;

  explicit Ledger(Ledger* parent = nullptr) : parent_(parent) {}
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;

  Ledger* parent() const { return parent_; }
  uint64_t usage(Resource resource) const { return account(resource).usage; }
  uint64_t peak(Resource resource) const { return account(resource).peak; }
  // Zero means no limit of this ledger's own.
  uint64_t limit(Resource resource) const { return account(resource).limit; }
  void set_limit(Resource resource, uint64_t limit) { account(resource).limit = limit; }
  void reset_peak(Resource resource) { account(resource).peak = usage(resource); }

  // The most that could be charged now, if each limit were higher by `reserve`.
  uint64_t remaining(Resource resource, uint64_t reserve = 0) const;
  [[nodiscard]] bool try_charge(Resource resource, uint64_t amount, uint64_t reserve = 0);
  // Charges whatever the limits say: time that has passed cannot be refused.
  void record(Resource resource, uint64_t amount);
  void refund(Resource resource, uint64_t amount);

 private:
  struct Account {
    uint64_t usage = 0;
    uint64_t peak = 0;
    uint64_t limit = 0;
  };

  Account& account(Resource resource) { return accounts_[static_cast<size_t>(resource)]; }
  const Account& account(Resource resource) const {
    return accounts_[static_cast<size_t>(resource)];
  }

  Ledger* parent_;
  Account accounts_[3];
};

}  // namespace stockade
