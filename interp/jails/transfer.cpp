// acquire() and release(): giving an object to another jail without moving it.
//
// A collection bills each cell to the account of its slab. Cells that have changed hands are listed
// here, and their charges are moved again after each one.
#include "interp/heap/account.h"
#include "interp/jails/views.h"
#include "interp/objects/binary/bytes.h"

#include "interp/objects/containers/dict.h"

#include "interp/objects/containers/set.h"
#include "interp/objects/module.h"
#include "interp/objects/resolution.h"

#include "interp/vm/frame_object.h"

namespace stockade::py {
namespace {

// Open addressing. The collector does not see the slots.
struct MovedCells {
  struct Slot {
    const void* cell;
    Jail* payer;  // null once the cell has died
  };

  Span<Slot> slots;
  size_t filled;

  Slot& slot_for(const void* cell) const {
    for (size_t at = reinterpret_cast<uintptr_t>(cell) * 0x9E3779B97F4A7C15 >> 32;; ++at) {
      Slot& slot = slots[at & (slots.size() - 1)];
      if (slot.cell == cell || slot.cell == nullptr) return slot;
    }
  }

  void make_room(Vm& vm, size_t more) {
    if (2 * (filled + more) <= slots.size()) return;
    size_t live = more;
    for (Slot slot : slots) live += slot.payer != nullptr ? 1 : 0;
    size_t size = 16;
    while (size < 3 * live) size *= 2;
    MovedCells larger{allocate_common<Slot>(vm, size), 0};
    for (Slot slot : slots) {
      if (slot.payer != nullptr) larger.set(slot.cell, *slot.payer);
    }
    *this = larger;
  }

  void set(const void* cell, Jail& payer) {
    Slot& slot = slot_for(cell);
    filled += slot.cell == nullptr ? 1 : 0;
    slot = {cell, &payer};
  }

  Account& account_for(Vm& vm, const void* cell) const {
    Jail* payer = slot_for(cell).payer;
    return payer != nullptr ? *payer->account : vm.heap.account_of(cell);
  }
};

// An object's own cell and its backing stores.
class Belongings {
 public:
  static constexpr size_t kMost = 8;

  Belongings(Vm& vm, Object& object) : vm_(vm) { add_object(object); }

  Span<const Span<std::byte>> cells() const { return {cells_, cell_count_}; }
  Span<Object* const> objects() const { return {objects_, object_count_}; }

 private:
  void add_cell(const void* inside) {
    Span<std::byte> cell = vm_.heap.cell_of(inside);
    for (Span<std::byte> known : cells()) {
      if (known.data() == cell.data()) return;
    }
    if (!cell.empty()) Span{cells_}[cell_count_++] = cell;
  }

  void add_object(Object& object) {
    Span{objects_}[object_count_++] = &object;
    add_cell(&object);
    if (has_layout<List>(object) && as<List>(object)->items.capacity() != 0)
      add_cell(as<List>(object)->items.data());
    if (has_layout<ByteArray>(object) && as<ByteArray>(object)->bytes.capacity() != 0) {
      add_cell(as<ByteArray>(object)->bytes.data());
    }
    if (has_layout<Set>(object)) add_cell(as<Set>(object)->table);
    if (has_layout<Str>(object) && as<Str>(object)->length() != 0) add_cell(as<Str>(object)->data);
    if (has_layout<Dict>(object)) {
      add_cell(as<Dict>(object)->entries);
      add_cell(as<Dict>(object)->indices);
    }
    if (has_layout<Instance>(object) && !as<Instance>(object)->uses_table())
      add_cell(as<Instance>(object)->values);
    if (object_count_ != 1) return;
    Dict* attributes =
        has_layout<Type>(object) ? as<Type>(object)->attributes : existing_table(vm_, object);
    if (attributes != nullptr && attributes != &object && attributes->owner == object.owner)
      add_object(*attributes);
  }

  Vm& vm_;
  Span<std::byte> cells_[kMost];
  Object* objects_[2] = {};
  size_t cell_count_ = 0;
  size_t object_count_ = 0;
};

// Generators and frames are part of a run in one jail, guards carry its rights, and the other
// native objects have parts that only they know of.
bool can_move(const Object& object) {
  switch (object.kind) {
    case Kind::Other:
    case Kind::Generator:
    case Kind::RangeIterator:
    case Kind::ListIterator:
    case Kind::TupleIterator:
      return is_scalar(object);
    default:
      return true;
  }
}

bool is_mutable_container(const Object& object) {
  return (object.kind >= Kind::ByteArray && object.kind <= Kind::Set && object.kind != Kind::Tuple);
}

bool has_part_built_in(Vm& vm, Object& object, const Jail& to) {
  Belongings belongings(vm, object);
  for (const Object* part : belongings.objects()) {
    if (is_mutable_container(*part) && is_built_in(vm, *part, to, object)) return true;
  }
  return false;
}

}  // namespace

Status transfer(Vm& vm, Object& object, Jail& to) {
  if (!can_move(object))
    return raise(vm, exc::TypeError, "a '{}' object cannot change jails", object.type());
  Jail& from = vm.owner_of(object);
  if (&from == &to) return {};
  bool loses_access = !is_within(to, from);
  auto is_needed = [&] { return loses_access && has_part_built_in(vm, object, to); };
  if (is_needed() && (vm.heap.collect(), is_needed())) {
    return raise(vm, exc::ValueError, "this {} is part of another object in the jail",
                 object.type());
  }
  auto* function = has_layout<Function>(object) ? as<Function>(object) : nullptr;
  Code* code = nullptr;
  if (function != nullptr) {
    OnBehalfOf receiver(vm, to.id);
    code = function->code->copy(vm);
  }
  MovedCells& moved = vm.root_state<MovedCells>();
  moved.make_room(vm, Belongings::kMost);

  Belongings belongings(vm, object);
  size_t bytes = 0;
  for (Span<std::byte> cell : belongings.cells()) bytes += cell.size();
  // On the way out, every limit that is left has been paying for it already.
  auto fits = [&] { return is_within(from, to) || bytes <= to.account->room(); };
  if (!fits()) vm.heap.collect();
  if (!fits())
    return raise(vm, exc::MemoryError, "an object of {} bytes does not fit in the jail", bytes);

  for (Span<std::byte> cell : belongings.cells()) {
    moved.account_for(vm, cell.data()).move_charge_to(*to.account, cell.size());
    moved.set(cell.data(), to);
  }
  for (Object* part : belongings.objects()) {
    part->owner = to.id;
    if (loses_access && is_mutable_container(*part)) revoke_views(vm, *part);
  }
  if (function != nullptr) {
    function->code = code;
    function->executable = nullptr;
    function->flags = 0;
  }
  note_mixed_owners(vm, has_layout<Type>(object) ? *as<Type>(object) : object.type());
  if (has_layout<Type>(object)) as<Type>(object)->changed(vm);
  vm.invalidate_global_caches();
  return {};
}

void for_each_received_cell(Vm& vm, Marker& marker, CellVisitor visit) {
  const auto* moved = vm.existing_root_state<MovedCells>();
  for (MovedCells::Slot slot : moved != nullptr ? moved->slots : Span<MovedCells::Slot>()) {
    if (slot.payer != nullptr && marker.is_marked(slot.cell))
      visit(slot.payer, vm.heap.cell_of(slot.cell));
  }
}

void forget_dead_transfers(Vm& vm, Marker& marker) {
  auto* moved = vm.existing_root_state<MovedCells>();
  for (MovedCells::Slot& slot : moved != nullptr ? moved->slots : Span<MovedCells::Slot>()) {
    if (slot.payer != nullptr && !marker.is_marked(slot.cell)) slot.payer = nullptr;
  }
}

void restore_moved_charges(Vm& vm) {
  const auto* moved = vm.existing_root_state<MovedCells>();
  for (MovedCells::Slot slot : moved != nullptr ? moved->slots : Span<MovedCells::Slot>()) {
    if (slot.payer == nullptr) continue;
    vm.heap.account_of(slot.cell).move_charge_to(*slot.payer->account,
                                                 vm.heap.cell_of(slot.cell).size());
  }
}

}  // namespace stockade::py
