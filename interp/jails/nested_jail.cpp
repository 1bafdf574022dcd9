// Making jails, and ending those that nothing refers to.
#include "interp/jails/nested_jail.h"

#include "interp/heap/account.h"
#include "interp/objects/errors.h"
#include "interp/objects/text/str.h"

namespace stockade::py {
namespace {

constexpr size_t kMostJails = size_t{UINT16_MAX} + 1;

struct FreeIds {
  size_t cursor;  // none before it is free
};

// Zero if every id is taken.
uint16_t free_id(Vm& vm) {
  size_t& cursor = vm.root_state<FreeIds>().cursor;
  if (cursor < 2) cursor = 2;
  while (cursor < vm.jails.size() && vm.jails[cursor] != nullptr) ++cursor;
  if (cursor == kMostJails) return 0;
  if (cursor >= vm.jails.size()) {
    Span<Jail*> larger = allocate_common<Jail*>(vm, vm.jails.empty() ? 16 : 2 * vm.jails.size());
    for (size_t id = 0; id < vm.jails.size(); ++id) larger[id] = vm.jails[id];
    larger[vm.root->id] = vm.root;
    vm.jails = larger;
    return free_id(vm);  // a collection may have freed a lower one
  }
  return static_cast<uint16_t>(cursor);
}

// The collector's callbacks take no context, and one thread runs one collection at a time.
thread_local bool kept_another = false;

}  // namespace

Result<NestedJail*> make_jail(Vm& vm, JailObject& object) {
  Jail& parent = *vm.jail;
  if (parent.depth == NestedJail::kDeepest) {
    return raise(vm, exc::RecursionError, "jails nest at most {} deep", NestedJail::kDeepest);
  }
  auto* jail = static_cast<NestedJail*>(vm.heap.allocate(sizeof(NestedJail), Contents::Pointers));
  jail->parent = &parent;
  jail->account = &vm.heap.add_account();
  jail->id = free_id(vm);
  if (jail->id == 0) {
    vm.heap.collect();
    jail->id = free_id(vm);
  }
  if (jail->id == 0) return raise(vm, exc::MemoryError, "there are too many jails");
  jail->account->holder = jail;
  jail->depth = parent.depth + 1;
  jail->object = &object;
  jail->recursion_limit = jail->depth_left = 1000;
  return static_cast<NestedJail*>(vm.jails[jail->id] = jail);
}

bool is_within(const Jail& jail, const Jail& ancestor) {
  const Jail* at = &jail;
  while (at->depth > ancestor.depth) at = at->parent;
  return at == &ancestor;
}

void keep_jail(Marker& marker, Jail& jail) {
  if (marker.is_marked(&jail)) return;
  // Only its objects are left, so nobody can run code in its namespace again.
  auto& nested = static_cast<NestedJail&>(jail);
  if (!marker.is_marked(nested.names)) nested.names = nullptr;
  Jail* pointer = &jail;
  marker.mark_range(&pointer, &pointer + 1);
  kept_another = true;
}

void mark_jails(Vm& vm, Marker& marker) {
  for (kept_another = !vm.jails.empty(); kept_another;) {
    kept_another = false;
    marker.for_each_used_account([](Marker& marker, Account& account) {
      if (account.holder != nullptr) keep_jail(marker, *account.holder);
    });
    mark_receivers(vm, marker);
  }
}

void forget_dead_jails(Vm& vm, Marker& marker) {
  if (vm.jails.empty()) return;
  forget_dead_transfers(vm, marker);
  for (Jail*& jail : vm.jails) {
    if (jail != nullptr && !marker.is_marked(jail)) jail = nullptr;
  }
  vm.existing_root_state<FreeIds>()->cursor = 0;
}

void OnBehalfOf::begin(uint16_t owner) {
  running_ = vm_.jail;
  vm_.heap.open_reserve();
  vm_.set_jail(*vm_.jails[owner]);
}

void OnBehalfOf::end() {
  vm_.heap.close_reserve();
  vm_.set_jail(*running_);
}

}  // namespace stockade::py
