// What happens when the collector finds an object dead: weak references, then finalizers.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct Code;

// The object's __del__ is to be called, once, after it becomes unreachable or as the jail ends.
// make<T>(vm, cls) does this for every class that has one; plain make<T>(vm) does not.
void register_finalizer(Vm& vm, Object& object);

// A global that registers work for a stage of marking. It may not allocate.
struct CollectionHook {
  enum class Stage : uint8_t {
    BeforeNativeStack,  // what only native code holds is still unmarked
    BeforeFinalizers,   // dead objects that have finalizers are still unmarked
    AfterFinalizers,    // what is unmarked now is about to be freed
  };
  CollectionHook(Stage stage, void (*run)(Vm&, Marker&));
  CollectionHook(const CollectionHook&) = delete;

  Stage stage;
  void (*run)(Vm&, Marker&);
  const CollectionHook* next;
};
void finish_marking_roots(Vm& vm, Marker& marker);
void finish_marking(Vm& vm, Marker& marker);

// Calls the weak-reference callbacks and finalizers that collections have left. The VM does so
// between instructions when Interrupt::kHousekeeping is raised.
void run_pending_finalizers(Vm& vm);
void run_weak_callbacks(Vm& vm);
bool has_weak_callbacks_due(const Jail& jail);
// The program has made an object whose death it can observe; see vm/prompt_collection.cpp.
void watch_lifetimes(Vm& vm);
// For where it could notice. Call it only if Vm::watches_lifetimes; it runs Python code.
void collect_promptly(Vm& vm);
// As against the library's.
bool is_programs_own(Vm& vm, const Code& code);
// For the end of a program: finalizes every object that is still registered.
void run_all_finalizers(Vm& vm);

}  // namespace stockade::py
