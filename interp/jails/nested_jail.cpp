// Making jails.
#include "interp/jails/nested_jail.h"

#include "interp/heap/account.h"
#include "interp/jails/clocks.h"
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

}  // namespace

Result<NestedJail*> make_jail(Vm& vm, JailObject& object) {
  Jail& parent = *vm.jail;
  if (parent.depth == NestedJail::kDeepest) {
    return raise(vm, exc::RecursionError, "jails nest at most {} deep", NestedJail::kDeepest);
  }
  prepare_clocks(vm);
  uint16_t id = free_id(vm);
  if (id == 0) {
    vm.heap.collect();
    id = free_id(vm);
  }
  if (id == 0) return raise(vm, exc::MemoryError, "there are too many jails");
  auto* jail = static_cast<NestedJail*>(vm.heap.allocate(sizeof(NestedJail), Contents::Pointers));
  jail->account = &vm.heap.add_account();
  jail->parent = &parent;
  jail->id = id;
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

void reuse_jail_ids(Vm& vm) { vm.existing_root_state<FreeIds>()->cursor = 0; }

void OnBehalfOf::begin(uint16_t owner) {
  running_ = vm_.jail;
  hold_alarm(vm_, true);
  vm_.heap.open_reserve();
  vm_.set_jail(*vm_.jails[owner]);
}

void OnBehalfOf::end() {
  hold_alarm(vm_, false);
  vm_.heap.close_reserve();
  vm_.set_jail(*running_);
}

}  // namespace stockade::py
