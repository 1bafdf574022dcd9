// Budget: what a heap may still allocate, before the next collection and before the limit.
//
// Credit is taken from the ledger in batches, so most charges are a subtraction.
#pragma once

#include <cstddef>
#include <cstdint>

#include "accounting/ledger.h"
#include "allocator/pages/page_store.h"

namespace stockade::py {

class Budget {
 public:
  Budget(Ledger& ledger, const PageStore& pages);

  size_t credit() const { return credit_; }
  void spend(size_t bytes) { credit_ -= bytes; }
  void unspend(size_t bytes) { credit_ += bytes; }
  // Raises the credit to at least `bytes`, unless the limit forbids it.
  [[nodiscard]] bool secure(size_t bytes);
  // Returns the credit, so that the ledger is exact.
  void settle();

  // Once settled.
  size_t bytes_in_use() const { return charged_; }
  size_t bytes_live() const { return live_; }
  bool is_collection_due(size_t bytes) const;
  // A collection, begun when settled, has left only this much.
  void note_collection(size_t live);
  // Call after each collection for an allocation: whether they keep winning too little to go on.
  bool is_thrashing();
  void note_refusal();

  void open_reserve() { ++reserves_open_; }
  void close_reserve();
  bool is_reserve_open() const { return reserves_open_ != 0; }
  // By how much the cap on pages may be passed now.
  size_t page_reserve() const;

 private:
  size_t handler_room() const;
  size_t reserve() const;
  bool has_room_to_spare() const;

  Ledger& ledger_;
  const PageStore& pages_;
  size_t credit_ = 0;
  size_t charged_ = 0;  // credit included
  size_t live_ = 0;
  size_t allocated_in_last_cycle_ = 0;
  size_t collect_at_;
  uint32_t reserves_open_ = 0;
  uint32_t futile_collections_ = 0;
  bool handling_refusal_ = false;
};

}  // namespace stockade::py
