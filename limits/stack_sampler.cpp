// The signal handler fills a ring of samples, and the same thread empties it.
#include "limits/stack_sampler.h"

#define UNW_LOCAL_ONLY
#include <cxxabi.h>
#include <libunwind.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "limits/thread_timer.h"

namespace stockade {
namespace {

constinit thread_local StackSampler* thread_sampler = nullptr;

// The handler's own frames end at the one that the kernel pushed for the signal.
void record_interrupted_stack(NativeStack& stack) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  unw_init_local(&cursor, &context);
  stack.depth = 0;
  bool past_handler = false;
  while (stack.depth < NativeStack::kMaxDepth && unw_step(&cursor) > 0) {
    past_handler = past_handler || unw_is_signal_frame(&cursor) > 0;
    if (!past_handler) continue;
    unw_word_t address = 0;
    unw_get_reg(&cursor, UNW_REG_IP, &address);
    // A return address may be the first byte of the next function.
    stack.addresses[stack.depth] = stack.depth == 0 ? address : address - 1;
    ++stack.depth;
  }
}

}  // namespace

StackSampler::StackSampler(Interrupt& interrupt, Nanoseconds period)
    : interrupt_(interrupt), period_(period) {
  CHECK(thread_sampler == nullptr && period != 0);
  record_interrupted_stack(samples_[0]);  // so that libunwind sets itself up outside a handler
  cpu_sampled_ = thread_cpu_time();
  timer_ = create_thread_timer(SIGRTMIN + 5, on_tick);
  thread_sampler = this;
  set_timer(timer_, monotonic_time() + period, period);
}

StackSampler::~StackSampler() {
  thread_sampler = nullptr;
  timer_delete(timer_);
}

void StackSampler::on_tick(int signal) {
  int saved_errno = errno;
  if (thread_sampler != nullptr) thread_sampler->sample();
  errno = saved_errno;
}

void StackSampler::sample() {
  Nanoseconds cpu_now = thread_cpu_time() + period_ / 2;  // to round to the nearest tick
  auto ticks = static_cast<uint32_t>((cpu_now - cpu_sampled_) / period_);
  if (ticks == 0) return;
  cpu_sampled_ += ticks * period_;
  if (stored_ - __atomic_load_n(&taken_, __ATOMIC_ACQUIRE) == kCapacity) {
    samples_[(stored_ - 1) % kCapacity].ticks += ticks;
  } else {
    NativeStack& stack = samples_[stored_ % kCapacity];
    record_interrupted_stack(stack);
    stack.ticks = ticks;
    __atomic_store_n(&stored_, stored_ + 1, __ATOMIC_RELEASE);
  }
  interrupt_.raise(Interrupt::kSample);
}

bool StackSampler::take(NativeStack& stack) {
  if (taken_ == __atomic_load_n(&stored_, __ATOMIC_ACQUIRE)) return false;
  stack = samples_[taken_ % kCapacity];
  __atomic_store_n(&taken_, taken_ + 1, __ATOMIC_RELEASE);
  return true;
}

size_t StackSampler::function_name(uintptr_t address, Span<char> buffer) {
  char symbol[1024] = "";
  unw_word_t offset = 0;
  unw_get_accessors(unw_local_addr_space)
      ->get_proc_name(unw_local_addr_space, address, symbol, sizeof symbol, &offset, nullptr);
  char* demangled = std::strncmp(symbol, "_Z", 2) == 0
                        ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr)
                        : nullptr;
  const char* name = demangled != nullptr ? demangled : symbol;
  size_t length = std::min(std::strlen(name), buffer.size());
  std::copy_n(name, length, buffer.data());
  std::free(demangled);
  return length;
}

}  // namespace stockade
