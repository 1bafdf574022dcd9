// Heap::State: the heap's slabs, and the slow paths that allocate from them and sweep them.
//
// Invariant: the budget is charged for exactly the taken cells of collected slabs, which include
// the unused parts of runs. A free cell holds old bytes until it joins a run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "allocator/arena.h"
#include "allocator/slabs/slab_space.h"
#include "interp/heap/budget.h"
#include "interp/heap/heap.h"
#include "interp/heap/tracer.h"

namespace stockade::py {

class Heap::State {
 public:
  // Whether an allocation fails, so that its caller can collect, when a collection is due.
  enum class Pace : uint8_t { Paced, Unpaced };

  State(Heap& heap, Arena& arena, HeapClient* client);

  // Null if a collection must come first, or the limit refuses.
  void* try_allocate(size_t bytes, Contents contents, Pace pace);
  void collect(const void* stack_top);
  // Frees the unused parts of runs and settles the budget.
  void settle();

  SlabSpace& space;
  HeapClient* const client;
  Budget budget;
  const void* stack_base = nullptr;
  uint64_t collections = 0;
  bool automatic = true;
  bool stress = false;

 private:
  static constexpr size_t kContentsCount = 3;
  static constexpr size_t kQuickClasses = kLargestQuick / kGranule;

  // Where the cells of one size class and contents come from.
  struct Supply {
    Slab* slabs = nullptr;  // with free cells; runs come from the first
    uint16_t cursor = 0;    // the first slab has no free cell before this one
    uint16_t runs_taken = 0;
    uint32_t slab_count = 0;
  };

  Run& run_for(size_t contents, size_t size_class);
  bool charge(size_t bytes, Pace pace);
  bool refill(Run& run, size_t size_class, Contents contents, Pace pace);
  Slab* add_slab(Supply& supply, size_t size_class, Contents contents);
  void* allocate_large(size_t bytes, Contents contents, Pace pace);
  void clear_large(Slab& slab);
  void retire(Run& run, Supply& supply);
  size_t sweep();

  Heap& heap_;
  Tracer::Stack* mark_stack_ = nullptr;  // made at the first collection
  bool collecting_ = false;
  Supply supplies_[kContentsCount][kSizeClassCount];
  Run slow_runs_[kContentsCount][kSizeClassCount - kQuickClasses];
};

}  // namespace stockade::py
