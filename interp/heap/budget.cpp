// The heap's policies: when to collect, when to give up, and how far an error may pass the limit.
#include "interp/heap/budget.h"

#include <algorithm>

#include "base/check.h"

namespace stockade::py {
namespace {

constexpr size_t kErrorReserve = 64 * kKiB;
constexpr size_t kHandlerPages = PageStore::kLargestReserve / 2;
constexpr uint32_t kMostFutileCollections = 5;

// A small heap may grow eightfold, by no more than stays in cache; a large one doubles.
size_t growth_allowed(size_t live) { return std::clamp(8 * live, 4 * kMiB, 8 * kMiB) + live; }

}  // namespace

Budget::Budget(Ledger& ledger, const PageStore& pages)
    : ledger_(ledger), pages_(pages), collect_at_(growth_allowed(0)) {}

bool Budget::secure(size_t bytes) {
  if (bytes <= credit_) return true;
  size_t needed = bytes - credit_;
  size_t room = ledger_.remaining(Resource::Memory, reserve());
  if (needed > room) return false;
  size_t batch = std::clamp(charged_ / 16, 2 * kKiB, 64 * kKiB);
  size_t amount = std::min(std::max(batch, needed), room);
  ledger_.record(Resource::Memory, amount);
  credit_ += amount;
  charged_ += amount;
  return true;
}

void Budget::settle() {
  ledger_.refund(Resource::Memory, credit_);
  charged_ -= credit_;
  credit_ = 0;
}

bool Budget::is_collection_due(size_t bytes) const { return charged_ + bytes > collect_at_; }

void Budget::note_collection(size_t live) {
  ledger_.refund(Resource::Memory, charged_ - live);
  allocated_in_last_cycle_ = charged_ - live_;
  charged_ = live_ = live;
  collect_at_ = live + growth_allowed(live);
  if (has_room_to_spare()) handling_refusal_ = false;
}

bool Budget::is_thrashing() {
  size_t worthwhile = live_ / 64;
  bool is_full = ledger_.remaining(Resource::Memory) < worthwhile ||
                 !pages_.has_room_for(pages_for(worthwhile), 0);
  bool futile = is_full && allocated_in_last_cycle_ < worthwhile;
  futile_collections_ = futile ? futile_collections_ + 1 : 0;
  return futile_collections_ > kMostFutileCollections && reserves_open_ == 0;
}

void Budget::note_refusal() {
  futile_collections_ = 0;
  if (!has_room_to_spare()) handling_refusal_ = true;
}

void Budget::close_reserve() {
  CHECK(reserves_open_ != 0);
  --reserves_open_;
}

size_t Budget::handler_room() const {
  return std::clamp<size_t>(ledger_.usage(Resource::Memory) / 32, 16 * kKiB, 128 * kKiB);
}

size_t Budget::reserve() const {
  if (reserves_open_ != 0) return handler_room() + kErrorReserve;
  return handling_refusal_ ? handler_room() : 0;
}

size_t Budget::page_reserve() const {
  if (reserves_open_ != 0) return PageStore::kLargestReserve;
  return handling_refusal_ ? kHandlerPages : 0;
}

bool Budget::has_room_to_spare() const {
  return ledger_.remaining(Resource::Memory) >= handler_room() &&
         pages_.has_room_for(kHandlerPages / kPageSize, 0);
}

}  // namespace stockade::py
