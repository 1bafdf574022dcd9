#include "interp/objects/lifetime.h"

#include <utility>

#include "interp/objects/call.h"
#include "interp/objects/errors.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

using Stage = CollectionHook::Stage;

const CollectionHook* hooks = nullptr;

struct Finalizers {
  struct Entry {
    Object* object;  // null once it has been finalized
    bool due;        // it was found dead, and is kept alive until then
  };

  WeakVector<Entry> entries;
  size_t cursor;  // no entry before it is due
  bool running;
};

// Calls visit() with each jail in turn as the current one. It is for collections only.
template <class Visit>
void in_each_jail(Vm& vm, Visit visit) {
  if (vm.jails.empty()) return visit();
  Jail* running = vm.jail;
  Vm* viewer = std::exchange(viewpoint.vm, nullptr);
  for (Jail* jail : vm.jails) {
    vm.jail = jail;
    if (jail != nullptr) visit();
  }
  vm.jail = running;
  viewpoint.vm = viewer;
}

void run_hooks(Vm& vm, Marker& marker, Stage stage) {
  in_each_jail(vm, [&] {
    for (const CollectionHook* hook = hooks; hook != nullptr; hook = hook->next) {
      if (hook->stage == stage) hook->run(vm, marker);
    }
  });
}

void keep_due_objects(Finalizers& finalizers, Marker& marker) {
  for (Finalizers::Entry& entry : finalizers.entries) {
    if (entry.due) marker.mark_range(&entry.object, &entry.object + 1);
  }
}

// Most generators run to their end, which leaves their flags zero and them nothing to clean up.
bool needs_no_finalizer(const Object* object) {
  return object == nullptr || (object->kind == Kind::Generator && object->flags == 0);
}

void finalize(Vm& vm, Object& object) {
  Value method = object.type().special(Special::Del);
  if (!method) return;
  try {
    if (call_unbound(vm, method, {object}).failed())
      report_unraisable(vm, object.kind == Kind::Generator ? object : method);
  } catch (const OutOfMemory&) {
    vm.raised = nullptr;  // nobody could catch it, and there is no room to report it
  }
}

class Running {
 public:
  explicit Running(bool& flag) : flag_(flag) { flag_ = true; }
  Running(const Running&) = delete;
  ~Running() { flag_ = false; }

 private:
  bool& flag_;
};

bool has_work_due(const Jail& jail) {
  const auto* finalizers = static_cast<const Finalizers*>(jail.states[kStateSlot<Finalizers>]);
  return (finalizers != nullptr && finalizers->cursor < finalizers->entries.size()) ||
         has_weak_callbacks_due(jail);
}

void run_own_finalizers(Vm& vm) {
  run_weak_callbacks(vm);
  auto* finalizers = vm.existing_state<Finalizers>();
  if (finalizers == nullptr || finalizers->running) return;
  Running running(finalizers->running);
  while (finalizers->cursor < finalizers->entries.size()) {
    Finalizers::Entry& entry = finalizers->entries[finalizers->cursor++];
    if (!entry.due) continue;
    Object* object = entry.object;
    entry = {};
    finalize(vm, *object);
    vm.poll();
  }
}

}  // namespace

CollectionHook::CollectionHook(Stage stage, void (*run)(Vm&, Marker&))
    : stage(stage), run(run), next(hooks) {
  hooks = this;
}

void register_finalizer(Vm& vm, Object& object) {
  vm.state<Finalizers>().entries.push(vm, {&object, false});
}

void finish_marking_roots(Vm& vm, Marker& marker) {
  run_hooks(vm, marker, Stage::BeforeNativeStack);
}

void finish_marking(Vm& vm, Marker& marker) {
  // The finalizers of a jail that nothing refers to end with it.
  auto with_finalizers = [&](auto work) {
    in_each_jail(vm, [&] {
      auto* finalizers = vm.existing_state<Finalizers>();
      if (finalizers != nullptr && marker.is_marked(finalizers)) work(*finalizers);
    });
    mark_jails(vm, marker);
  };
  mark_jails(vm, marker);
  with_finalizers([&](Finalizers& finalizers) { keep_due_objects(finalizers, marker); });
  run_hooks(vm, marker, Stage::BeforeFinalizers);
  with_finalizers([&](Finalizers& finalizers) {
    finalizers.entries.remove_if(
        [](Finalizers::Entry entry) { return needs_no_finalizer(entry.object); });
    finalizers.cursor = 0;
    for (Finalizers::Entry& entry : finalizers.entries) {
      entry.due = entry.due || !marker.is_marked(entry.object);
      if (entry.due) vm.interrupt.raise(Interrupt::kHousekeeping);
    }
    keep_due_objects(finalizers, marker);
  });
  run_hooks(vm, marker, Stage::AfterFinalizers);
  forget_dead_jails(vm, marker);
}

void run_pending_finalizers(Vm& vm) {
  vm.interrupt.clear(Interrupt::kHousekeeping);
  run_own_finalizers(vm);
  // Each jail's run as that jail. Those of the jails outside wait until this one has been left.
  for (size_t id = 0; id < vm.jails.size(); ++id) {
    Jail* jail = vm.jails[id];
    if (jail == nullptr || jail == vm.jail || !has_work_due(*jail)) continue;
    if (!is_within(*jail, *vm.jail)) {
      vm.has_waiting_finalizers = true;
    } else if (run_as(vm, *jail, [&] { return run_own_finalizers(vm), kNone; }).failed()) {
      take_raised(vm);
    }
  }
}

void run_all_finalizers(Vm& vm) {
  auto* finalizers = vm.existing_state<Finalizers>();
  if (finalizers == nullptr) return;
  // Files go last, so that other finalizers can still write to them.
  for (bool natives_too : {false, true}) {
    for (Finalizers::Entry& entry : finalizers->entries) {
      if (entry.object == nullptr) continue;
      entry.due = entry.due || natives_too || entry.object->kind != Kind::Other;
    }
    finalizers->cursor = 0;
    run_pending_finalizers(vm);
  }
}

}  // namespace stockade::py
