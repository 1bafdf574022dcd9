// Runtime: a root jail's Vm, ready to run bytecode and joined to its collector.
#pragma once

#include "interp/objects/vm.h"
#include "limits/watchdog.h"

namespace stockade::py {

class Runtime final : private HeapClient {
 public:
  Runtime(Arena& arena, Host& host);
  Runtime(const Runtime&) = delete;
  ~Runtime();

  Vm& vm() { return vm_; }

  // Finds the bounds of this thread's stack and builds what jails share, as the first entry would.
  // It makes system calls that a confined process may not.
  static void prepare_thread();

  // Calls work(vm). No Value may be kept outside such a call, as the collector would not see it.
  template <class Work>
  auto enter(Work work) {
    char base = 0;
    Entry entry(*this, &base);
    return call_below(work);
  }

 private:
  template <class Work>
  [[gnu::noinline, clang::not_tail_called]] auto call_below(Work& work) {
    return work(vm_);
  }

  class Entry {
   public:
    Entry(Runtime& runtime, const void* stack_base);
    Entry(const Entry&) = delete;
    ~Entry();

   private:
    Runtime& runtime_;
    Viewpoint outer_;  // a host function may be running another Runtime, or this one
  };

  void mark_roots(Marker& marker) override;
  void prune_frame(void* cell) override;
  void after_marking(Marker& marker) override;
  void poll_limits() override;
  void after_sweeping() override;
  void note_large_cell() override;

  Vm vm_;
  uint32_t entries_ = 0;  // that are open
  Watchdog alarm_{vm_.interrupt, Interrupt::kAlarm};
};

}  // namespace stockade::py
