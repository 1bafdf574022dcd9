#include "interp/objects/containers/tuple.h"
#include "interp/objects/errors.h"
#include "interp/objects/ownership.h"
#include "interp/objects/text/str.h"

namespace stockade::py {
namespace {

constexpr size_t kBytesBetweenPolls = size_t{1} << 18;

}  // namespace

constinit thread_local Viewpoint viewpoint{};

Vm::Vm(Arena& arena, Host* host, HeapClient* client) : host(host), heap(arena, client) {
  heap.open_reserve();  // so that any limit lets a jail start
  jail = static_cast<Jail*>(heap.allocate(sizeof(Jail), Contents::Pointers));
  heap.close_reserve();
  jail->recursion_limit = 1000;
  jail->account = &heap.account();
  root = jail;
}

size_t next_state_slot() {
  static size_t used = 0;
  CHECK(used < Jail::kStateSlots);
  return used++;
}

void Vm::answer_interrupt() {
  uint32_t reasons = interrupt.pending();
  if ((reasons & Interrupt::kSample) != 0) {
    interrupt.clear(Interrupt::kSample);
    if (on_sample != nullptr) on_sample(sample_context);
  }
  if ((reasons & Interrupt::kLimits) != 0) throw LimitReached{};
  if ((reasons & Interrupt::kAlarm) != 0) check_jail_clocks(*this);
  if ((reasons & Interrupt::kKeyboard) != 0) {
    interrupt.clear(Interrupt::kKeyboard);
    throw Interrupted{};
  }
}

Exception* Vm::handled_exception() const {
  for (const HandledException* link = handled; link != nullptr; link = link->outer) {
    if (link->exception != nullptr) return link->exception;
  }
  return nullptr;
}

Raised raise_recursion_error(Vm& vm, const char* where) {
  // Made directly: calling the class would check the stack again.
  Tuple* args = Tuple::of(vm, {message(vm, "maximum recursion depth exceeded{}", where)});
  auto* error = make<Exception>(vm, exc::RecursionError);
  error->args = args;
  return raise(vm, error);
}

void copy_long(Vm& vm, void* to, const void* from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kBytesBetweenPolls) {
    vm.poll();
    size_t piece = bytes - done < kBytesBetweenPolls ? bytes - done : kBytesBetweenPolls;
    __builtin_memcpy(static_cast<char*>(to) + done, static_cast<const char*>(from) + done, piece);
  }
}

void fill_bytes(Vm& vm, void* to, uint8_t byte, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kBytesBetweenPolls) {
    if (done != 0) vm.poll();
    size_t piece = bytes - done < kBytesBetweenPolls ? bytes - done : kBytesBetweenPolls;
    __builtin_memset(static_cast<char*>(to) + done, byte, piece);
  }
}

}  // namespace stockade::py
