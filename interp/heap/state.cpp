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
    : space(arena.slabs()), client(client), budget(arena.ledger(), space.pages()), heap_(heap) {
  use(root);
}

void Heap::State::use(Account& next) {
  account = &next;
  heap_.runs_ = next.runs_;
}

void Heap::State::enlist(Account& added) {
  added.next_ = root.next_;
  root.next_ = &added;
}

void Heap::State::note_refusal() {
  settle_present();
  budget.note_refusal();
  account->handling_refusal_ = true;
}

void* Heap::State::try_allocate(size_t bytes, Contents contents, Pace pace) {
  CHECK(!collecting_);
  if (stress && pace == Pace::Paced) [[unlikely]]
    return nullptr;
  if (bytes > kLargestCell) return allocate_large(bytes, contents, pace);
  size_t size_class = size_class_for(std::max<size_t>(bytes, 1));
  Run& run = account->runs_[run_index(size_class, contents)];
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
  size_t allowed = allowance();
  if (size > allowed || !charge(size, pace)) return false;
  Supply& supply = account->supplies_[run_index(size_class, contents)];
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
      stress ? size : std::min({kFirstRunBytes << supply.runs_taken, budget.credit(), allowed});
  if (count * size > most_bytes) count = std::max<size_t>(most_bytes * slab->reciprocal >> 32, 1);
  if (supply.runs_taken < kMostRunDoublings) ++supply.runs_taken;
  supply.cursor = static_cast<uint16_t>(first + count);
  slab->taken.set(first, count);
  budget.spend(count * size);
  account->add(static_cast<ptrdiff_t>(count * size), 0);

  run = {slab->cell(first), slab->cell(first + count)};
  unpoison(run.next, count * size);
  std::memset(run.next, 0, count * size);
  return true;
}

Slab* Heap::State::add_slab(Supply& supply, size_t size_class, Contents contents) {
  const SizeClass& sizes = kSizeClasses[size_class];
  size_t pages = supply.slab_count < kCompactSlabs ? sizes.compact_pages : sizes.roomy_pages;
  if (!account->may_hold(pages * kPageSize)) return nullptr;
  supply.slabs = space.add_slab(slab_use_for(contents), size_class,
                                {.count = pages, .reserve = budget.page_reserve()});
  if (supply.slabs == nullptr) return nullptr;
  ++supply.slab_count;
  supply.slabs->payer = account;
  account->add(0, static_cast<ptrdiff_t>(pages * kPageSize));
  return supply.slabs;
}

void* Heap::State::allocate_large(size_t bytes, Contents contents, Pace pace) {
  PageRequest request{.count = pages_for(bytes), .reserve = budget.page_reserve()};
  if (!space.pages().has_room_for(request.count, request.reserve) ||
      request.count * kPageSize > allowance() || !account->may_hold(request.count * kPageSize) ||
      !charge(request.count * kPageSize, pace)) {
    return nullptr;
  }
  Slab* slab = space.add_large(slab_use_for(contents), request);
  if (slab == nullptr) return nullptr;
  clear_large(*slab);
  budget.spend(slab->cell_size);
  slab->payer = account;
  account->add(static_cast<ptrdiff_t>(slab->cell_size), static_cast<ptrdiff_t>(slab->cell_size));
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
void Heap::State::retire(Account& owner) {
  for (size_t index = 0; index < Account::kSupplies; ++index) {
    Run& run = owner.runs_[index];
    auto bytes = static_cast<size_t>(run.end - run.next);
    if (bytes == 0) continue;
    Supply& supply = owner.supplies_[index];
    Slab& slab = *supply.slabs;
    supply.cursor = static_cast<uint16_t>(slab.index_of(address_of(run.next)));
    slab.taken.clear(supply.cursor, bytes / slab.cell_size);
    poison(run.next, bytes);
    budget.unspend(bytes);
    owner.add(-static_cast<ptrdiff_t>(bytes), 0);
    run = {};
  }
}

void Heap::State::settle() {
  for (Account* each = &root; each != nullptr; each = each->next_) retire(*each);
  budget.settle();
}

void Heap::State::settle_present() {
  retire(*account);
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
  for (Account* each = &root; each != nullptr; each = each->next_) each->clear_charges();
  for (Account* each = &root; each != nullptr; each = each->next_) {
    while (each->next_ != nullptr && !tracer.is_marked(each->next_))
      each->next_ = each->next_->next_;
  }
  budget.note_collection(sweep());
  client->after_sweeping();
  ++collections;
}

// Returns the bytes that are left.
size_t Heap::State::sweep() {
  for (Account* each = &root; each != nullptr; each = each->next_) {
    for (Supply& supply : each->supplies_) {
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
      continue;
    }
    Account& payer = *static_cast<Account*>(slab.payer);
    payer.add(static_cast<ptrdiff_t>(cells * slab.cell_size),
              static_cast<ptrdiff_t>(slab.pages.count * kPageSize));
    if (cells < slab.cell_count) {
      Supply& supply = payer.supplies_[run_index(slab.size_class, contents_of(slab))];
      slab.next = supply.slabs;
      supply.slabs = &slab;
    }
  }
  return live;
}

}  // namespace stockade::py
