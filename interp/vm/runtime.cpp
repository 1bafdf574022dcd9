#include "interp/vm/runtime.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <climits>

#include "interp/host/host.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/ownership.h"
#include "interp/objects/shared.h"
#include "interp/vm/generator.h"
#include "interp/vm/scrubbing.h"
#include "interp/vm/unwinding.h"

namespace stockade::py {
namespace {

// For what runs between two checks of the stack: GMP's scratch, signal handlers, unwinding.
constexpr size_t kStackMargin = 256 << 10;
// Native stack is not charged to the jail, so it is capped.
constexpr size_t kMostStack = 16 << 20;

thread_local uintptr_t lowest_stack_address = 0;

uintptr_t find_stack_end() {
  if (gettid() == getpid() &&
      getauxval(AT_EXECFN) > reinterpret_cast<uintptr_t>(__builtin_frame_address(0))) {
    // glibc would read /proc for the main thread. The program's name is at the very top.
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    size_t size = limit.rlim_cur < kMostStack ? limit.rlim_cur : kMostStack;
    uintptr_t end = getauxval(AT_EXECFN) - size + PATH_MAX + 4096;
    if (end < reinterpret_cast<uintptr_t>(__builtin_frame_address(0))) return end;
  }
  pthread_attr_t attributes;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(lowest) + (size > kMostStack ? size - kMostStack : 0);
}

}  // namespace

void Runtime::prepare_thread() {
  if (lowest_stack_address != 0) return;
  initialize_shared_runtime();
  lowest_stack_address = find_stack_end();
}

Runtime::Runtime(Arena& arena, Host& host) : vm_(arena, &host, this) {
  host.attach(&vm_.interrupt);
  vm_.alarm = &alarm_;
  enter([](Vm& vm) {
    vm.jail->id = 1;
    vm.set_jail(*vm.jail);
    vm.depth_left = vm.jail->recursion_limit;
    vm.last_shape_id = shared_runtime.last_shape_id;
    vm.heap.open_reserve();
    prepare_unwinding(vm);
    vm.jail->builtins = shared_runtime.builtins->copy(vm);
    vm.jail->modules = make<Dict>(vm);
    vm.heap.close_reserve();
  });
}

Runtime::~Runtime() { vm_.host->attach(nullptr); }

Runtime::Entry::Entry(Runtime& runtime, const void* stack_base)
    : runtime_(runtime), outer_(viewpoint) {
  Vm& vm = runtime.vm_;
  if (runtime.entries_++ == 0) {
    viewpoint = {};
    prepare_thread();
    vm.heap.set_stack_base(stack_base);
    vm.native_stack_limit = reinterpret_cast<const void*>(lowest_stack_address + kStackMargin);
  }
  viewpoint = {vm.jail_id, &vm};
}

Runtime::Entry::~Entry() {
  if (--runtime_.entries_ == 0) runtime_.alarm_.disarm();
  viewpoint = outer_;
}

void Runtime::note_large_cell() {
  scrub_before_this_step(vm_);
  // Clearing the cell may be all the work that an operation does, so this must be a poll.
  poll_limits();
  bool has_rung = (vm_.interrupt.pending() & Interrupt::kAlarm) != 0;
  if (has_rung && vm_.frame != nullptr && !is_abandoning_frames(vm_)) check_jail_clocks(vm_);
}

void Runtime::after_sweeping() { restore_moved_charges(vm_); }

void Runtime::mark_roots(Marker& marker) {
  mark_frames(vm_, marker);
  marker.mark_range(&vm_, &vm_.heap);
  finish_marking_roots(vm_, marker);
}

void Runtime::prune_frame(void* cell) {
  Frame& frame = static_cast<Generator*>(cell)->frame;
  if (frame.executable != nullptr) clear_dead_registers(frame);
}

void Runtime::poll_limits() {
  bool is_due = (vm_.interrupt.pending() & Interrupt::kLimits) != 0;
  if (is_due && vm_.frame != nullptr && !is_abandoning_frames(vm_)) throw LimitReached{};
}

void Runtime::after_marking(Marker& marker) { finish_marking(vm_, marker); }

}  // namespace stockade::py
