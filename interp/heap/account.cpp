#include "interp/heap/account.h"

#include <algorithm>

namespace stockade::py {
namespace {

// How far a nested jail may pass its limit: in the handler of a MemoryError, and to build one.
constexpr size_t kHandlerRoom = size_t{16} << 10;
constexpr size_t kErrorRoom = size_t{80} << 10;

void adjust(Ledger& ledger, size_t& own, ptrdiff_t change) {
  own += change;
  if (change >= 0) {
    ledger.record(Resource::Memory, change);
  } else {
    ledger.refund(Resource::Memory, -change);
  }
}

}  // namespace

Account::Account(Account* parent)
    : parent_(parent),
      bytes_(parent != nullptr && !parent->is_root() ? &parent->bytes_ : nullptr),
      pages_(parent != nullptr && !parent->is_root() ? &parent->pages_ : nullptr) {}

void Account::set_limit(size_t bytes) {
  bytes_.set_limit(Resource::Memory, bytes);
  pages_.set_limit(Resource::Memory, bytes == 0 ? 0 : bytes + bytes / 4 + (size_t{1} << 20));
}

size_t Account::usage() const {
  size_t used = bytes_.usage(Resource::Memory);
  bool is_in_reserve =
      handling_refusal_ && limit() != 0 && used > limit() && used - limit() <= kErrorRoom;
  return is_in_reserve ? limit() : used;
}

bool Account::is_below(const Account& other) const {
  const Account* at = this;
  while (at != nullptr && at != &other) at = at->parent_;
  return at != nullptr;
}

void Account::move_charge_to(Account& other, size_t bytes) {
  if (!is_root()) bytes = std::min(bytes, own_bytes_);
  add(-static_cast<ptrdiff_t>(bytes), 0);
  other.add(static_cast<ptrdiff_t>(bytes), 0);
}

size_t Account::allowance(bool from_reserve) const {
  if (is_root()) return SIZE_MAX;
  return bytes_.remaining(Resource::Memory, from_reserve        ? kErrorRoom
                                            : handling_refusal_ ? kHandlerRoom
                                                                : 0);
}

bool Account::may_hold(size_t page_bytes) const {
  return is_root() ||
         page_bytes <= pages_.remaining(Resource::Memory, handling_refusal_ ? kErrorRoom : 0);
}

void Account::add(ptrdiff_t bytes, ptrdiff_t page_bytes) {
  if (is_root()) return;
  if (bytes != 0) adjust(bytes_, own_bytes_, bytes);
  if (page_bytes != 0) adjust(pages_, own_pages_, page_bytes);
}

void Account::clear_charges() {
  if (room() >= kHandlerRoom) handling_refusal_ = false;
  add(-static_cast<ptrdiff_t>(own_bytes_), -static_cast<ptrdiff_t>(own_pages_));
}

}  // namespace stockade::py
