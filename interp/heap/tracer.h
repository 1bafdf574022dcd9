// Tracer: the marking phase of one collection.
//
// Every taken cell starts flagged, and reaching it clears the flag, so one bit answers both "is
// there a cell here?" and "is it new?". Cells wait to be scanned on a stack of fixed size. When
// that is full, the cell's slab is queued instead, and its reached cells are all scanned again
// later.
#pragma once

#include <cstddef>
#include <cstdint>

#include "allocator/slabs/slab_space.h"
#include "interp/heap/heap.h"

namespace stockade::py {

inline SlabUse slab_use_for(Contents contents) {
  return static_cast<SlabUse>(static_cast<uint8_t>(SlabUse::Collected) +
                              static_cast<uint8_t>(contents));
}

inline Contents contents_of(const Slab& slab) {
  return static_cast<Contents>(static_cast<uint8_t>(slab.use) -
                               static_cast<uint8_t>(SlabUse::Collected));
}

class Tracer final : public Marker {
 public:
  struct Words {
    const uintptr_t* begin;
    const uintptr_t* end;
  };
  struct Stack {
    static constexpr size_t kCapacity = 12 * 1024;
    Words entries[kCapacity];
  };

  Tracer(SlabSpace& space, HeapClient& client, Stack& stack);

  void mark_native_stack(const void* top, const void* base);
  void mark_range(const void* begin, const void* end) override;
  bool is_marked(const void* address) const override;
  void for_each_used_account(void (*visit)(Marker&, Account&)) override;
  SlabSpace& space() const { return space_; }
  // From here on the client changes things, so the collection must finish.
  void stop_polling() { polling_ = false; }

 private:
  // These return the new top of the stack, which hot loops keep in a register.
  Words* reach(const SlabTable& table, uintptr_t address, Words* top);
  Words* push(Slab& slab, size_t index, Words* top);
  bool may_be_end_of_cell(uintptr_t address) const;
  void drain(Words* top);
  void rescan_queued_slabs();

  SlabSpace& space_;
  SlabTable table_;
  HeapClient& client_;
  Stack& stack_;
  Slab* queued_ = nullptr;
  ptrdiff_t words_until_poll_;
  bool polling_ = true;
};

}  // namespace stockade::py
