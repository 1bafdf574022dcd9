// Each operation walks from a ledger up to its root.
#include "accounting/ledger.h"

#include <algorithm>

#include "base/check.h"

namespace stockade {

uint64_t Ledger::remaining(Resource resource, uint64_t reserve) const {
  uint64_t least = kUnlimited;
  for (const Ledger* ledger = this; ledger != nullptr; ledger = ledger->parent_) {
    const Account& account = ledger->account(resource);
    if (account.limit == 0) continue;
    uint64_t ceiling = account.limit + std::min(reserve, kUnlimited - account.limit);
    least = std::min(least, ceiling - std::min(ceiling, account.usage));
  }
  return least;
}

bool Ledger::try_charge(Resource resource, uint64_t amount, uint64_t reserve) {
  if (amount > remaining(resource, reserve)) return false;
  record(resource, amount);
  return true;
}

void Ledger::record(Resource resource, uint64_t amount) {
  for (Ledger* ledger = this; ledger != nullptr; ledger = ledger->parent_) {
    Account& account = ledger->account(resource);
    account.usage += amount;
    account.peak = std::max(account.peak, account.usage);
  }
}

void Ledger::refund(Resource resource, uint64_t amount) {
  CHECK(amount <= usage(resource));
  for (Ledger* ledger = this; ledger != nullptr; ledger = ledger->parent_) {
    ledger->account(resource).usage -= amount;
  }
}

}  // namespace stockade
