// `gc`. The collector has no generations, and shows a program no object that it could not reach.
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/module.h"
#include "interp/vm/scrubbing.h"

namespace stockade::py {
namespace {

// Programs may set these and read them back, but the collector sets its own pace.
struct CollectorSettings {
  Value thresholds[3];
  int debug;
  List* callbacks;
};

Dict* collection_info(Vm& vm, int generation) {
  auto* info = make<Dict>(vm);
  info->set_name(vm, "generation"_s, Value::small(generation));
  info->set_name(vm, "collected"_s, Value::small(0));
  info->set_name(vm, "uncollectable"_s, Value::small(0));
  return info;
}

void announce(Vm& vm, Str* phase, int generation) {
  List& callbacks = *vm.state<CollectorSettings>().callbacks;
  for (size_t i = 0; i < callbacks.size(); ++i) {
    vm.poll();
    Value callback = callbacks.items[i];
    if (call(vm, callback, {phase, collection_info(vm, generation)}).failed())
      report_unraisable(vm, callback);
  }
}

Result<int> start_collection(Vm& vm, Optional<int> generation) {
  if (generation.value < 0 || generation.value > 2)
    return raise(vm, exc::ValueError, "invalid generation");
  ENTER_RECURSION(vm, " in gc.collect()");
  announce(vm, "start"_s, generation.value_or(2));
  scrub_before_this_step(vm);
  return generation.value_or(2);
}

// CPython counts the objects that were in cycles, which this collector cannot tell from others.
[[gnu::noinline]] Result<Value> finish_collection(Vm& vm, Value generation) {
  ENTER_RECURSION(vm, " in gc.collect()");
  run_pending_finalizers(vm);
  announce(vm, "stop"_s, static_cast<int>(generation.as_small()));
  return Value::small(0);
}

// Its frame has no room for a stale pointer, which would keep a just-deleted object alive.
Result<Value> gc_collect(Vm& vm, const Args& args) {
  Value generation;
  [[clang::noinline]] generation = TRY(binding::entry<start_collection>(vm, args));
  vm.heap.collect();
  return finish_collection(vm, generation);
}

template <bool kAutomatic>
void gc_set_automatic(Vm& vm) {
  vm.heap.set_automatic(kAutomatic);
}
bool gc_isenabled(Vm& vm) { return vm.heap.is_automatic(); }

Tuple* gc_get_threshold(Vm& vm) {
  const Value* set = vm.state<CollectorSettings>().thresholds;
  return Tuple::of(vm, {set[0].value_or(Value::small(700)), set[1].value_or(Value::small(10)),
                        set[2].value_or(Value::small(10))});
}

void gc_set_threshold(Vm& vm, int first, Optional<int> second, Optional<int> third) {
  Value* set = vm.state<CollectorSettings>().thresholds;
  set[0] = Value::small(first);
  if (second.given) set[1] = Value::small(second.value);
  if (third.given) set[2] = Value::small(third.value);
}

int gc_get_debug(Vm& vm) { return vm.state<CollectorSettings>().debug; }
void gc_set_debug(Vm& vm, int flags) { vm.state<CollectorSettings>().debug = flags; }

// The first is what has been allocated since the last collection, in the heap's smallest cells.
Tuple* gc_get_count(Vm& vm) {
  size_t now = vm.heap.bytes_in_use();
  size_t then = vm.heap.bytes_live_at_last_collection();
  auto cells = static_cast<int64_t>(now > then ? (now - then) / Heap::kGranule : 0);
  return Tuple::of(vm, {Value::small(cells), Value::small(0), Value::small(0)});
}

List* gc_get_stats(Vm& vm) {
  auto* all = make<List>(vm);
  for (uint64_t count : {uint64_t{0}, uint64_t{0}, vm.heap.collection_count()}) {
    Dict* info = collection_info(vm, 0);
    info->remove_name(vm, "generation"_s);
    info->set_name(vm, "collections"_s, make_wide_int(vm, count));
    all->append(vm, info);
  }
  return all;
}

// Freezing spares forked children the copying of pages, and a jail cannot fork.
void gc_freeze(Vm&) {}
int gc_get_freeze_count(Vm&) { return 0; }

bool gc_is_tracked(Vm&, Value value) {
  if (!value.is_object() || value.as_object()->is_shared()) return false;
  Kind kind = type_of(value).instance_kind;
  bool is_atom = kind == Kind::Int || kind == Kind::Float || kind == Kind::Str ||
                 kind == Kind::Bytes || kind == Kind::ByteArray || kind == Kind::Instance;
  return !is_atom || type_of(value).has(kHeapType);
}

// The items of the builtin containers, and an instance's __dict__ and class.
List* gc_get_referents(Vm& vm, Values objects) {
  auto* found = make<List>(vm);
  for (Value object : objects) {
    vm.poll();
    if (is<List>(object)) found->items.append(vm, as<List>(object)->items.view());
    if (is<Tuple>(object)) found->items.append(vm, as<Tuple>(object)->items());
    if (auto* set = try_as<Set>(object)) {
      for (size_t at = 0; Value key = set->next(at); vm.poll()) found->append(vm, key);
    }
    if (auto* dict = try_as<Dict>(object)) {
      for (size_t at = 0; const DictEntry* entry = dict->next(at); vm.poll())
        found->items.append(vm, {entry->value, entry->key});
    }
    if (!type_of(object).has(kHeapType) || is<Type>(object)) continue;
    if (Dict* attributes = instance_dict(vm, object)) found->append(vm, attributes);
    found->append(vm, type_of(object));
  }
  return found;
}

Result<Value> refuse_search(Vm& vm, Args args) {
  return raise(vm, exc::NotImplementedError, "gc.{}() is not available in the jail",
               args.callee->name);
}

Status initialize(Vm& vm, Module& module) {
  vm.scrubs_stack = true;
  List*& callbacks = vm.state<CollectorSettings>().callbacks;
  if (callbacks == nullptr) callbacks = make<List>(vm);
  module.add(vm, "callbacks", callbacks);
  module.add(vm, "garbage", make<List>(vm));
  module.add(vm, "DEBUG_STATS", Value::small(1));
  module.add(vm, "DEBUG_COLLECTABLE", Value::small(2));
  module.add(vm, "DEBUG_UNCOLLECTABLE", Value::small(4));
  module.add(vm, "DEBUG_SAVEALL", Value::small(32));
  module.add(vm, "DEBUG_LEAK", Value::small(2 | 4 | 32));
  return {};
}

constexpr Member kFunctions[] = {
    binding::describe("collect", Member::Role::Function, gc_collect, "generation"),
    function<gc_set_automatic<true>>("enable"),
    function<gc_set_automatic<false>>("disable"),
    function<gc_isenabled>("isenabled"),
    function<gc_get_threshold>("get_threshold"),
    function<gc_set_threshold>("set_threshold"),
    function<gc_get_debug>("get_debug"),
    function<gc_set_debug>("set_debug"),
    function<gc_get_count>("get_count"),
    function<gc_get_stats>("get_stats"),
    function<gc_freeze>("freeze"),
    function<gc_freeze>("unfreeze"),
    function<gc_get_freeze_count>("get_freeze_count"),
    function<gc_is_tracked>("is_tracked"),
    function<gc_get_referents>("get_referents"),
    function<refuse_search>("get_objects"),
    function<refuse_search>("get_referrers"),
};

const NativeModule kModule{"gc", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
