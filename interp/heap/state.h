// Heap::State: the heap's slabs, and the slow paths that allocate from them and sweep them.
//
// Invariant: the budget is charged for exactly the taken cells of collected slabs, which include
// the unused parts of runs. A free cell holds old bytes until it joins a run.
#pragma once

#include <cstddef>
#include <cstdint>

#include "allocator/arena.h"
#include "allocator/slabs/slab_space.h"
#include "interp/heap/account.h"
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
  // Frees the unused parts of runs and settles the budget: for all accounts, or the present one.
  void settle();
  void settle_present();
  void use(Account& next);
  void note_refusal();
  void enlist(Account& added);

  SlabSpace& space;
  HeapClient* const client;
  Budget budget;
  Account root;
  Account* account = &root;
  const void* stack_base = nullptr;
  uint64_t collections = 0;
  bool automatic = true;
  bool stress = false;

 private:
  using Supply = Account::Supply;

  bool charge(size_t bytes, Pace pace);
  bool refill(Run& run, size_t size_class, Contents contents, Pace pace);
  Slab* add_slab(Supply& supply, size_t size_class, Contents contents);
  void* allocate_large(size_t bytes, Contents contents, Pace pace);
  void clear_large(Slab& slab);
  void retire(Account& owner);
  size_t allowance() const { return account->allowance(budget.is_reserve_open()); }
  size_t sweep();

  Heap& heap_;
  Tracer::Stack* mark_stack_ = nullptr;  // made at the first collection
  bool collecting_ = false;
};

}  // namespace stockade::py
