// Ending the jails that nothing refers to.
//
// A jail lives on while its `jail` object does, or any object of its own that could run as it. If
// only plain data is left, such as a result that the caller keeps, the jail loses its namespace and
// modules, and just its record stays to say whose that data is.
#include <algorithm>

#include "interp/heap/account.h"
#include "interp/jails/cells.h"
#include "interp/vm/unwinding.h"

namespace stockade::py {
namespace {

void mark(Marker& marker, const Jail* jail) { marker.mark_range(&jail, &jail + 1); }

bool is_unreached(const Marker& marker, const Jail* jail) {
  return jail != nullptr && !marker.is_marked(jail);
}

bool can_act(const Object& object) {
  if (is_scalar(object)) return false;
  return object.type().has(kHeapType) || object.kind < Kind::ByteArray || object.kind > Kind::Range;
}

// A jail is emptied before the one around it is marked, so that marking it revives nothing.
void keep_record(Marker& marker, Jail* jail) {
  for (Jail* at = jail; is_unreached(marker, at); at = at->parent) {
    at->object = nullptr;
    at->builtins = at->modules = NestedJail::of(*at)->names = nullptr;
    at->is_traced = false;
    std::ranges::fill(at->states, nullptr);
  }
  mark(marker, jail);
}

}  // namespace

void mark_jails(Vm& vm, Marker& marker) {
  for (bool kept_another = !vm.jails.empty(); kept_another;) {
    kept_another = false;
    auto keep_if_active = [&](Jail* jail, Span<std::byte> cell) {
      const Object* object = is_unreached(marker, jail) ? object_in(vm, cell) : nullptr;
      if (object == nullptr || !can_act(*object)) return;
      mark(marker, jail);
      kept_another = true;
    };
    for_each_cell_of_unreached_holders(marker, keep_if_active);
    // These may hold raw bytes, so they are not examined.
    for_each_received_cell(vm, marker, [&](Jail* jail, Span<std::byte>) {
      kept_another = kept_another || is_unreached(marker, jail);
      mark(marker, jail);
    });
  }
}

void forget_dead_jails(Vm& vm, Marker& marker) {
  if (vm.jails.empty()) return;
  marker.for_each_used_account(
      [](Marker& marker, Account& account) { keep_record(marker, account.holder); });

  // A stale word may keep an account alone, which would then outlive the ledgers above it.
  for (Jail* jail : vm.jails) {
    if (is_unreached(marker, jail) && marker.is_marked(jail->account)) keep_record(marker, jail);
  }
  forget_dead_transfers(vm, marker);
  for (Jail*& jail : vm.jails) {
    if (is_unreached(marker, jail)) jail = nullptr;
  }
  reclaim_last_resort(vm);
  reuse_jail_ids(vm);
}

}  // namespace stockade::py
