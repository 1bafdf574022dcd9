#include "interp/objects/lifetime.h"

#include "interp/objects/call.h"
#include "interp/objects/errors.h"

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

void run_hooks(Vm& vm, Marker& marker, Stage stage) {
  for (const CollectionHook* hook = hooks; hook != nullptr; hook = hook->next) {
    if (hook->stage == stage) hook->run(vm, marker);
  }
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
    if (call_unbound(vm, method, {object}).failed()) report_unraisable(vm, method);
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
  auto* finalizers = vm.existing_state<Finalizers>();
  if (finalizers != nullptr) keep_due_objects(*finalizers, marker);
  run_hooks(vm, marker, Stage::BeforeFinalizers);
  if (finalizers != nullptr) {
    finalizers->entries.remove_if(
        [](Finalizers::Entry entry) { return needs_no_finalizer(entry.object); });
    finalizers->cursor = 0;
    for (Finalizers::Entry& entry : finalizers->entries) {
      entry.due = entry.due || !marker.is_marked(entry.object);
      if (entry.due) vm.interrupt.raise(Interrupt::kHousekeeping);
    }
    keep_due_objects(*finalizers, marker);
  }
  run_hooks(vm, marker, Stage::AfterFinalizers);
}

void run_pending_finalizers(Vm& vm) {
  vm.interrupt.clear(Interrupt::kHousekeeping);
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
