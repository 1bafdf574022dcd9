// Account: the slabs that one jail allocates from, and what it has to pay for.
//
// The root jail's limit is the arena's, which the Budget keeps for all accounts together. A nested
// jail's account adds ledgers of its own, below those of the nested jails around it.
//
// A nested account lies in a Data cell. Its holder keeps that alive for as long as the account has
// cells, or accounts below it.
#pragma once

#include "accounting/ledger.h"
#include "allocator/slabs/size_classes.h"
#include "interp/heap/heap.h"

namespace stockade {
struct Slab;
}

namespace stockade::py {

class Account {
 public:
  explicit Account(Account* parent = nullptr);

  // Zero is no limit of its own. Pages held are capped as an arena's are.
  void set_limit(size_t bytes);
  size_t limit() const { return bytes_.limit(Resource::Memory); }
  // Of this account and those below it, as of the last Heap::collect().
  size_t usage() const;
  size_t room() const { return bytes_.remaining(Resource::Memory); }
  bool is_below(const Account& other) const;
  // Moves a charge, whatever the limits say. Each collection undoes it.
  void move_charge_to(Account& other, size_t bytes);

  Jail* holder = nullptr;  // not a reference, as far as the collector goes

 private:
  friend class Heap;

  // Where the cells of one size class and contents come from.
  struct Supply {
    Slab* slabs = nullptr;  // with free cells; runs come from the first
    uint16_t cursor = 0;    // the first slab has no free cell before this one
    uint16_t runs_taken = 0;
    uint32_t slab_count = 0;
  };
  static constexpr size_t kSupplies = kSizeClassCount * kContentsCount;

  bool is_root() const { return parent_ == nullptr; }
  size_t allowance(bool from_reserve) const;
  bool may_hold(size_t page_bytes) const;
  void add(ptrdiff_t bytes, ptrdiff_t page_bytes);
  void clear_charges();

  Heap::Run runs_[kSupplies];
  Supply supplies_[kSupplies];
  Account* parent_;
  Account* next_ = nullptr;  // among all the heap's accounts
  Ledger bytes_;
  Ledger pages_;
  size_t own_bytes_ = 0;
  size_t own_pages_ = 0;
  bool handling_refusal_ = false;
};

// A borrowed callable that takes a cell and the jail that pays for it.
class CellVisitor {
 public:
  template <class Visit>
  CellVisitor(const Visit& visit)
      : visit_(&visit), run_([](const void* visit, Jail* jail, Span<std::byte> cell) {
          (*static_cast<const Visit*>(visit))(jail, cell);
        }) {}
  void operator()(Jail* jail, Span<std::byte> cell) const { run_(visit_, jail, cell); }

 private:
  const void* visit_;
  void (*run_)(const void*, Jail*, Span<std::byte>);
};

// During a collection: the reached, scanned cells of each account whose holder is not reached.
void for_each_cell_of_unreached_holders(Marker& marker, CellVisitor visit);

}  // namespace stockade::py
