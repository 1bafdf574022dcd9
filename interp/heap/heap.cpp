// The heap's entry points.
//
// A collection scans every frame above it, unused slots included. So the functions here, which can
// be above one, keep tiny frames, and the stack below is wiped after work that left addresses
// there.
#include "interp/heap/heap.h"

#include <cstring>
#include <new>

#include "interp/heap/planned_refusal.h"
#include "interp/heap/state.h"

namespace stockade::py {
namespace {

[[gnu::noinline, clang::no_sanitize("address")]] void wipe_dead_stack() {
  std::byte dead[4 * kKiB];
  explicit_bzero(dead, sizeof dead);
}

// Below all of its caller's frame.
[[gnu::noinline]] const void* stack_top() { return __builtin_frame_address(0); }

}  // namespace

Heap::Heap(Arena& arena, HeapClient* client)
    : state_(new(arena.slabs().allocate_metadata(sizeof(State))) State(*this, arena, client)) {}

void* Heap::allocate_slowly(size_t bytes, Contents contents) {
  State& state = *state_;
  void* cell = state.try_allocate(bytes, contents, State::Pace::Paced);
  if (cell == nullptr) [[unlikely]] {
    PlannedRefusal* plan = state.stress ? PlannedRefusal::current() : nullptr;
    if (plan == nullptr) collect();
    bool is_refused = plan != nullptr ? !state.budget.is_reserve_open() && plan->refuses_next()
                                      : !state.stress && state.budget.is_thrashing();
    if (!is_refused) cell = state.try_allocate(bytes, contents, State::Pace::Unpaced);
    if (cell == nullptr) {
      state.note_refusal();
      throw OutOfMemory();
    }
  }
  if (bytes >= HeapClient::kNotableBytes && state.client != nullptr)
    state.client->note_large_cell();
  if (bytes > kLargestCell) wipe_dead_stack();
  return cell;
}

[[gnu::noinline]] void Heap::collect() {
  if (state_->client == nullptr) {
    state_->settle();
    return;
  }
  __builtin_unwind_init();  // spills the callers' registers into this frame
  state_->collect(static_cast<const std::byte*>(stack_top()) + 2 * sizeof(void*));
  wipe_dead_stack();
}

Span<std::byte> Heap::cell_of(const void* address) const {
  const Slab* slab = state_->space.slab_at(address);
  if (slab == nullptr || !slab->is_collected()) return {};
  return slab->taken_cell_at(address);
}

size_t Heap::cell_size_for(size_t bytes) {
  if (bytes <= kLargestCell) return kSizeClasses[size_class_for(bytes == 0 ? 1 : bytes)].size;
  return bytes > SIZE_MAX - kPageSize ? bytes : pages_for(bytes) * kPageSize;
}

uint64_t Heap::identity_of(const void* address) const {
  enum Home : uint8_t { kOwn, kShared, kStatic, kHomes = 4 };
  constexpr uint64_t kFirst = uint64_t{1} << 40;  // leaves room for offsets below the anchor
  static constexpr uint64_t kStaticAnchor = 0;
  Home home = state_->client != nullptr ? kOwn : kShared;
  uintptr_t base = state_->space.table().base;
  if (!state_->space.table().covers(address_of(address))) {
    const SlabSpace* other = SlabSpace::holding(address);
    home = other != nullptr ? kShared : kStatic;
    base = other != nullptr ? other->table().base : address_of(&kStaticAnchor);
  }
  return kFirst + (address_of(address) - base) * kHomes + home * sizeof(void*);
}

void Heap::use_account(Account& account) { state_->use(account); }
Account& Heap::account() const { return *state_->account; }

Account& Heap::add_account() {
  auto* added = new (allocate(sizeof(Account), Contents::Data)) Account(state_->account);
  state_->enlist(*added);
  return *added;
}

Account& Heap::account_of(const void* address) const {
  CHECK(!cell_of(address).empty());
  return *static_cast<Account*>(state_->space.slab_at(address)->payer);
}

void Heap::set_stack_base(const void* base) { state_->stack_base = base; }
void Heap::set_automatic(bool automatic) { state_->automatic = automatic; }
bool Heap::is_automatic() const { return state_->automatic; }

void Heap::set_stress(bool stress) {
  state_->settle();
  state_->stress = stress;
}

void Heap::open_reserve() { state_->budget.open_reserve(); }

void Heap::close_reserve() {
  state_->budget.close_reserve();
  state_->settle_present();  // credit and runs drawn from the reserve are not for the program
}

size_t Heap::bytes_in_use() {
  state_->settle();
  return state_->budget.bytes_in_use();
}

size_t Heap::bytes_live_at_last_collection() const { return state_->budget.bytes_live(); }
uint64_t Heap::collection_count() const { return state_->collections; }

void Heap::for_each_scanned_cell(void (*visit)(void* context, Span<std::byte> cell),
                                 void* context) {
  state_->settle();
  for (const Slab& slab : state_->space.slabs()) {
    if (!slab.is_collected() || contents_of(slab) == Contents::Data) continue;
    slab.taken.for_each_set(
        [&](size_t index) { visit(context, {slab.cell(index), slab.cell_size}); });
  }
}

}  // namespace stockade::py
