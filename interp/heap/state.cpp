// Runs are found in the bitmaps, and a sweep is four words of arithmetic for each slab.
#include "interp/heap/state.h"

#include <algorithm>
#include <cstring>
#include <new>

namespace stockade::py {
namespace {

// A class's runs start short and double, and its first slabs are compact, so that a jail which
// uses many classes a little is charged for little and touches few pages.
constexpr size_t kFirstRunBytes = 256;
constexpr uint16_t kMostRunDoublings = 5;
constexpr uint32_t kCompactSlabs = 8;
constexpr size_t kPagesClearedPerPoll = 2 * kMiB / kPageSize;

template <class Action>
class AtExit {
 public:
  explicit AtExit(Action action) : action_(action) {}
  AtExit(const AtExit&) = delete;
  AtExit& operator=(const AtExit&) = delete;
  ~AtExit() { action_(); }

 private:
  Action action_;
};

// Frees the cells that marking did not reach, and returns how many are left.
size_t free_unreached_cells(Slab& slab) {
  if constexpr (kPoisons) {
    slab.flagged.for_each_set([&](size_t index) { poison(slab.cell(index), slab.cell_size); });
  }
  size_t left = 0;
  for (size_t index = 0; index < CellBits::kWords; ++index) {
    uint64_t& taken = slab.taken.words[index];
    taken &= ~slab.flagged.words[index];
    if (taken != 0) left += count_bits(taken);
  }
  return left;
}

}  // namespace

Heap::State::State(Heap& heap, Arena& arena, HeapClient* client)
    : space(arena.slabs()), client(client), budget(arena.ledger(), space.pages()), heap_(heap) {}

Heap::Run& Heap::State::run_for(size_t contents, size_t size_class) {
  return size_class < kQuickClasses ? heap_.runs_[contents][size_class]
                                    : slow_runs_[contents][size_class - kQuickClasses];
}

void* Heap::State::try_allocate(size_t bytes, Contents contents, Pace pace) {
  CHECK(!collecting_);
  if (stress && pace == Pace::Paced) [[unlikely]]
    return nullptr;
  if (bytes > kLargestCell) return allocate_large(bytes, contents, pace);
  size_t size_class = size_class_for(std::max<size_t>(bytes, 1));
  Run& run = run_for(static_cast<size_t>(contents), size_class);
  if (run.next == run.end && !refill(run, size_class, contents, pace)) return nullptr;
  std::byte* cell = run.next;
  run.next += kSizeClasses[size_class].size;
  return cell;
}

bool Heap::State::charge(size_t bytes, Pace pace) {
  if (bytes <= budget.credit()) [[likely]]
    return true;
  if (pace == Pace::Paced && automatic && client != nullptr && budget.is_collection_due(bytes)) {
    return false;
  }
  return budget.secure(bytes);
}

bool Heap::State::refill(Run& run, size_t size_class, Contents contents, Pace pace) {
  size_t size = kSizeClasses[size_class].size;
  if (!charge(size, pace)) return false;
  Supply& supply = supplies_[static_cast<size_t>(contents)][size_class];
  Slab* slab = supply.slabs;
  size_t first = 0;
  while (slab != nullptr && (first = slab->taken.find(false, supply.cursor)) >= slab->cell_count) {
    supply.slabs = slab = slab->next;
    supply.cursor = first = 0;
  }
  if (slab == nullptr) slab = add_slab(supply, size_class, contents);
  if (slab == nullptr) return false;

  size_t count = std::min<size_t>(slab->taken.find(true, first), slab->cell_count) - first;
  size_t most_bytes =
      stress ? size : std::min(kFirstRunBytes << supply.runs_taken, budget.credit());
  if (count * size > most_bytes) count = std::max<size_t>(most_bytes * slab->reciprocal >> 32, 1);
  if (supply.runs_taken < kMostRunDoublings) ++supply.runs_taken;
  supply.cursor = static_cast<uint16_t>(first + count);
  slab->taken.set(first, count);
  budget.spend(count * size);

  run = {slab->cell(first), slab->cell(first + count)};
  unpoison(run.next, count * size);
  std::memset(run.next, 0, count * size);
  return true;
}

Slab* Heap::State::add_slab(Supply& supply, size_t size_class, Contents contents) {
  const SizeClass& sizes = kSizeClasses[size_class];
  size_t pages = supply.slab_count < kCompactSlabs ? sizes.compact_pages : sizes.roomy_pages;
  supply.slabs = space.add_slab(slab_use_for(contents), size_class,
                                {.count = pages, .reserve = budget.page_reserve()});
  if (supply.slabs != nullptr) ++supply.slab_count;
  return supply.slabs;
}

void* Heap::State::allocate_large(size_t bytes, Contents contents, Pace pace) {
  PageRequest request{.count = pages_for(bytes), .reserve = budget.page_reserve()};
  if (!space.pages().has_room_for(request.count, request.reserve) ||
      !charge(request.count * kPageSize, pace)) {
    return nullptr;
  }
  Slab* slab = space.add_large(slab_use_for(contents), request);
  if (slab == nullptr) return nullptr;
  clear_large(*slab);
  budget.spend(slab->cell_size);
  return slab->start;
}

void Heap::State::clear_large(Slab& slab) {
  size_t cleared = 0;
  AtExit undo_if_abandoned([&] {
    if (cleared == slab.pages.count) return;
    space.remove(slab, Remains::Bytes);
    budget.settle();
  });
  while (cleared < slab.pages.count) {
    if (cleared != 0 && client != nullptr) client->poll_limits();
    size_t pages = std::min(slab.pages.count - cleared, kPagesClearedPerPoll);
    space.pages().clear(slab.pages.first + cleared, pages);
    cleared += pages;
  }
}

// A run always lies in the first slab of its supply.
void Heap::State::retire(Run& run, Supply& supply) {
  if (auto bytes = static_cast<size_t>(run.end - run.next); bytes != 0) {
    Slab& slab = *supply.slabs;
    supply.cursor = static_cast<uint16_t>(slab.index_of(address_of(run.next)));
    slab.taken.clear(supply.cursor, bytes / slab.cell_size);
    poison(run.next, bytes);
    budget.unspend(bytes);
  }
  run = {};  // the client may scan the Heap, and a spent run points at a neighbour
}

void Heap::State::settle() {
  for (size_t contents = 0; contents < kContentsCount; ++contents) {
    for (size_t size_class = 0; size_class < kSizeClassCount; ++size_class) {
      retire(run_for(contents, size_class), supplies_[contents][size_class]);
    }
  }
  budget.settle();
}

void Heap::State::collect(const void* stack_top) {
  CHECK(!collecting_ && stack_base != nullptr);
  collecting_ = true;
  AtExit finish([&] { collecting_ = false; });
  settle();
  if (mark_stack_ == nullptr) {
    mark_stack_ = new (space.allocate_metadata(sizeof(Tracer::Stack))) Tracer::Stack;
  }
  Tracer tracer(space, *client, *mark_stack_);
  client->mark_roots(tracer);
  tracer.mark_native_stack(stack_top, stack_base);
  tracer.stop_polling();
  client->after_marking(tracer);
  budget.note_collection(sweep());
  ++collections;
}

// Returns the bytes that are left.
size_t Heap::State::sweep() {
  for (auto& supplies : supplies_) {
    for (Supply& supply : supplies) {
      supply.slabs = nullptr;
      supply.cursor = 0;
      supply.slab_count /= 2;  // a class that falls idle goes back to compact slabs
    }
  }
  size_t live = 0;
  for (Slab& slab : space.slabs()) {
    if (!slab.is_collected()) continue;
    size_t cells = free_unreached_cells(slab);
    live += cells * slab.cell_size;
    if (cells == 0) {
      space.remove(slab, Remains::Bytes);
    } else if (cells < slab.cell_count) {
      Supply& supply = supplies_[static_cast<size_t>(contents_of(slab))][slab.size_class];
      slab.next = supply.slabs;
      supply.slabs = &slab;
    }
  }
  return live;
}

}  // namespace stockade::py
