// Vm: the running state of one root jail. One thread uses it at a time.
//
// It points only into its own arena and at shared objects, and the collector scans all of it.
#pragma once

#include "interp/heap/heap.h"
#include "interp/objects/object.h"
#include "limits/interrupt.h"

namespace stockade {
class Watchdog;
}

namespace stockade::py {

class Grant;
class Host;
struct Frame;
struct Module;
struct AttributeCache;

// A limit is spent: no more of the jail's code may run. It unwinds through native code.
struct LimitReached {};
// Ctrl-C. It unwinds to the running bytecode, where it becomes KeyboardInterrupt.
struct Interrupted {};

// sys.exception() is the first that is set along this list. Each running generator adds a link.
struct HandledException {
  Exception* exception;
  HandledException* outer;
};

// What each jail has of its own.
struct Jail {
  static constexpr size_t kStateSlots = 64;

  uint16_t id;
  uint16_t depth;  // how many jails are around it
  Jail* parent;
  Account* account;
  Object* object;  // the `jail` that programs see; null for the root
  int64_t recursion_limit;
  // The Vm's and the heap's own settings, while another jail runs.
  int64_t depth_left;
  bool collects_only_at_limit;
  bool is_traced;
  Dict* builtins;
  Dict* modules;  // sys.modules
  void* states[kStateSlots];
};

// The jail that this thread is running, for casts, which are given no Vm.
struct Viewpoint {
  uint16_t jail_id;
  Vm* vm;  // null while everything is in view: as the process starts, and in a collection
};
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Viewpoint viewpoint;

size_t next_state_slot();
template <class T>
inline const size_t kStateSlot = next_state_slot();

class Vm {
 public:
  Vm(Arena& arena, Host* host, HeapClient* client);
  Vm(const Vm&) = delete;

  // Every loop whose length a program controls calls this at least once a millisecond.
  // It may throw LimitReached or Interrupted, and runs no Python code.
  void poll() {
    if ((interrupt.pending() & ~(Interrupt::kHousekeeping | Interrupt::kTracing)) != 0) [[unlikely]]
      answer_interrupt();
  }
  // For loops whose steps take only nanoseconds.
  void poll_at(size_t step) {
    if (step % 4096 == 4095) [[unlikely]]
      poll();
  }

  bool native_stack_is_low() const { return __builtin_frame_address(0) < native_stack_limit; }

  // The current jail's one T, which starts as zeros: the place for a native module's variables.
  template <class T>
  T& state() {
    return state_of<T>(*jail);
  }
  // The one T that the root jail has for all the jails in it.
  template <class T>
  T& root_state() {
    return state_of<T>(*root);
  }
  // The same, if it has been made. Safe during a collection.
  template <class T>
  T* existing_state() const {
    return static_cast<T*>(jail->states[kStateSlot<T>]);
  }

  template <class T>
  T* existing_root_state() const {
    return static_cast<T*>(root->states[kStateSlot<T>]);
  }

  bool is_nested() const { return jail != root; }
  Jail& owner_of(const Object& object) const { return *jails[object.owner]; }
  // Makes new objects `next`'s. Entering a jail takes more: see run_as().
  void set_jail(Jail& next) {
    jail = &next;
    jail_id = viewpoint.jail_id = next.id;
    heap.use_account(*next.account);
  }

  // A key was added to or removed from a watched Dict, or its entries moved.
  void invalidate_global_caches() { globals_epoch += globals_epoch != kNeverCached ? 1 : 0; }
  Exception* handled_exception() const;

  // Counters stop here, and no cache is filled with it.
  static constexpr uint32_t kNeverCached = UINT32_MAX;

  Interrupt interrupt;
  uint32_t globals_epoch = 1;
  Frame* frame = nullptr;  // the innermost that is running
  std::byte* stack_top = nullptr;
  std::byte* stack_end = nullptr;
  int64_t depth_left = 0;  // calls, until RecursionError
  uint16_t jail_id = 0;
  bool scrubs_stack = false;  // see vm/scrubbing.h
  uint32_t last_shape_id = 0;
  Exception* raised = nullptr;  // pending while a Result has failed
  HandledException* handled = &outermost_handled;
  HandledException outermost_handled{};
  const void* native_stack_limit = nullptr;
  AttributeCache* attribute_cache = nullptr;
  Jail* jail = nullptr;
  Jail* root = nullptr;
  // By id, with gaps; the collector does not look in it. Empty until a nested jail is made.
  Span<Jail*> jails;
  Jail* served = nullptr;  // the jail that the running code is doing a guarded operation for
  Grant* grants = nullptr;
  bool has_waiting_finalizers = false;
  bool watches_lifetimes = false;
  Watchdog* alarm = nullptr;  // for the deadlines of nested jails
  Host* host;
  // Called at a poll when the profiler asks for the Python frames.
  void (*on_sample)(void* context) = nullptr;
  void* sample_context = nullptr;
  Heap heap;

 private:
  template <class T>
  T& state_of(Jail& holder) {
    static_assert(std::is_trivially_destructible_v<T>);
    void*& slot = holder.states[kStateSlot<T>];
    if (slot == nullptr) [[unlikely]]
      slot = heap.allocate(sizeof(T), Contents::Pointers);
    return *static_cast<T*>(slot);
  }
  [[gnu::cold]] void answer_interrupt();
};

// Counts one level of native recursion. Use it through ENTER_RECURSION.
class RecursionLevel {
 public:
  explicit RecursionLevel(Vm& vm) : vm_(vm) { --vm_.depth_left; }
  RecursionLevel(const RecursionLevel&) = delete;
  ~RecursionLevel() { ++vm_.depth_left; }
  bool too_deep() const { return vm_.depth_left < 0 || vm_.native_stack_is_low(); }

 private:
  Vm& vm_;
};
[[gnu::cold]] Raised raise_recursion_error(Vm& vm, const char* where);

// Opens every native function that can recurse as deep as a program likes. It also polls.
// `where` ends the message, as in " in comparison".
#define ENTER_RECURSION(vm, where)                     \
  (vm).poll();                                         \
  ::stockade::py::RecursionLevel recursion_level_(vm); \
  if (recursion_level_.too_deep()) [[unlikely]]        \
  return ::stockade::py::raise_recursion_error(vm, where)

// Size arithmetic. What overflows becomes a size that the heap refuses.
constexpr size_t saturating_add(size_t a, size_t b) { return a + b < a ? SIZE_MAX : a + b; }
constexpr size_t saturating_multiply(size_t a, size_t b) {
  size_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

// memcpy and memset that poll when long. `to` is new memory, or may be left half written.
void copy_long(Vm& vm, void* to, const void* from, size_t bytes);
void fill_bytes(Vm& vm, void* to, uint8_t byte, size_t bytes);
inline void copy_bytes(Vm& vm, void* to, const void* from, size_t bytes) {
  if (bytes > 1U << 18) [[unlikely]]
    return copy_long(vm, to, from, bytes);
  if (bytes != 0) __builtin_memcpy(to, from, bytes);
}

}  // namespace stockade::py
