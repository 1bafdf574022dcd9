// Heap: a jail's garbage-collected memory, on the slabs of its arena.
//
// The collector marks and sweeps, never moves a cell, and is conservative everywhere:
//  - any word on the native stack or in a register that points into a cell keeps it alive. So does
//    one that points just past its end, as an optimised loop's may, unless the cell is a scanned
//    one of at most kLargestQuick bytes and the word is also the address of the next live cell;
//  - so does any word in a live Pointers cell that is a multiple of 4 and points into a cell.
// Tagged numbers are never multiples of 4, so a program cannot spell a pointer. Native types need
// no code to list their references, and a pointer that native code holds cannot dangle.
//
// Every allocation may collect, and may throw OutOfMemory. A collection runs no Python code.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/span.h"

namespace stockade {
class Arena;
}

namespace stockade::py {

class Account;
struct Jail;

enum class Contents : uint8_t {
  Data,      // never scanned
  Pointers,  // scanned word by word
  Frame,     // the same, after HeapClient::prune_frame
};

inline constexpr size_t kContentsCount = 3;

// The limit refused an allocation, even after a collection. Nothing was changed.
struct OutOfMemory {};

class Marker {
 public:
  // Keeps alive the cells that these words point into, and all that they reach.
  virtual void mark_range(const void* begin, const void* end) = 0;
  // Whether the cell that holds `address` has been reached. True outside the heap.
  virtual bool is_marked(const void* address) const = 0;
  // Visits the account of each slab of a nested jail in which a cell has been reached.
  virtual void for_each_used_account(void (*visit)(Marker&, Account&)) = 0;

 protected:
  ~Marker() = default;
};

// The interpreter's part in a collection. None of these may allocate.
class HeapClient {
 public:
  virtual void mark_roots(Marker& marker) = 0;
  // Clears the dead registers of a live Frame cell, which may still be all zeros.
  virtual void prune_frame(void* cell) = 0;
  // Everything reachable is marked: clear weak references, and mark what must be finalized.
  virtual void after_marking(Marker& marker) = 0;
  // Called about once a millisecond while marking from the roots or clearing a huge cell. It may
  // throw, which abandons that collection and allocation and changes nothing.
  virtual void poll_limits() {}
  // Each account now pays for just its own live cells.
  virtual void after_sweeping() {}
  // A cell of at least kNotableBytes has been made.
  virtual void note_large_cell() {}
  static constexpr size_t kNotableBytes = size_t{256} << 10;

 protected:
  ~HeapClient() = default;
};

class Heap {
 public:
  static constexpr size_t kGranule = 16;
  static constexpr size_t kLargestQuick = 256;

  // Without a client the heap never collects. One to an arena, whose reset or end frees it.
  Heap(Arena& arena, HeapClient* client);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  // Zeroed, aligned to kGranule, and charged before it is touched. Any size is safe to ask for.
  [[gnu::always_inline, gnu::returns_nonnull]] void* allocate(size_t bytes, Contents contents) {
    if (bytes - 1 < kLargestQuick) [[likely]] {
      size_t granules = (bytes + kGranule - 1) / kGranule;
      Run& run = runs_[run_index(granules - 1, contents)];
      if (std::byte* cell = run.next; cell != run.end) [[likely]] {
        run.next = cell + granules * kGranule;
        return cell;
      }
    }
    return allocate_slowly(bytes, contents);
  }

  // The whole cell that holds `address`, which may be longer than was asked for; empty if none.
  Span<std::byte> cell_of(const void* address) const;
  // The size of the cell that allocate(bytes) gives, so that a growing array can use all of it.
  static size_t cell_size_for(size_t bytes);
  // A small number that no other live cell shares and that reveals no address. It also serves for
  // cells of the one heap that has no client, and for static objects.
  uint64_t identity_of(const void* address) const;

  // The account that pays for what is allocated from now on. The first is the root's.
  void use_account(Account& account);
  Account& account() const;
  // A new one below the present one, which pays for it.
  Account& add_account();
  // The account whose slab holds a live cell.
  Account& account_of(const void* address) const;

  // Where the scan of the native stack ends. Set it on each entry from outside.
  void set_stack_base(const void* base);
  void collect();
  // Off: collect only when the limit would refuse an allocation.
  void set_automatic(bool automatic);
  bool is_automatic() const;
  // For tests: collect at every allocation.
  void set_stress(bool stress);
  // While open, allocations may pass the limit by a small reserve, to build and report an error.
  // They nest. After an OutOfMemory, part of the reserve stays open for the program's handler.
  void open_reserve();
  void close_reserve();

  // Exact, and inclusive of garbage not yet collected.
  size_t bytes_in_use();
  size_t bytes_live_at_last_collection() const;
  uint64_t collection_count() const;
  // Visits every cell of Pointers or Frame contents. `visit` must not allocate.
  void for_each_scanned_cell(void (*visit)(void* context, Span<std::byte> cell), void* context);

 private:
  friend class Account;

  // Free cells of one size that are already zeroed and charged.
  struct Run {
    std::byte* next = nullptr;
    std::byte* end = nullptr;
  };
  class State;  // in the arena, so that its layout is no concern of this header's users

  void* allocate_slowly(size_t bytes, Contents contents);

  static constexpr size_t run_index(size_t size_class, Contents contents) {
    return size_class * kContentsCount + static_cast<size_t>(contents);
  }

  Run* runs_;  // the present account's
  State* state_;
};

}  // namespace stockade::py
