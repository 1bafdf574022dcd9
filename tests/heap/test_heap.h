// A heap whose roots are a few slots, for tests and benchmarks.
#pragma once

#include <cstring>
#include <functional>

#include "allocator/arena.h"
#include "allocator/pages/page.h"
#include "interp/heap/heap.h"

namespace stockade::py {

struct Node {
  Node* left;
  Node* right;
};

class TestHeap final : public HeapClient {
 public:
  // The native stack is scanned only within run().
  explicit TestHeap(size_t limit = 0) : arena(limit), heap(arena, this) {
    heap.set_stack_base(&no_stack_);
  }

  Node* node(Node* left = nullptr, Node* right = nullptr) {
    return new (heap.allocate(sizeof(Node), Contents::Pointers)) Node{left, right};
  }

  size_t live_bytes() {
    heap.collect();
    return heap.bytes_in_use();
  }

  // Runs `work` with its frames, and no others, as the native stack.
  [[gnu::noinline]] void run(const std::function<void()>& work) {
    heap.set_stack_base(wipe_stack_below());
    work();
    heap.set_stack_base(&no_stack_);
  }

  void mark_roots(Marker& marker) override { marker.mark_range(roots, std::end(roots)); }
  // The second word of a frame is a dead register.
  void prune_frame(void* cell) override { static_cast<Node*>(cell)->right = nullptr; }
  void after_marking(Marker& marker) override {
    if (on_marked) on_marked(marker);
  }
  void poll_limits() override {
    if (on_poll) on_poll();
  }

  Arena arena;
  Heap heap;
  void* roots[4] = {};
  std::function<void(Marker&)> on_marked;
  std::function<void()> on_poll;

 private:
  [[gnu::noinline, clang::no_sanitize("address")]] static const void* wipe_stack_below() {
    std::byte stale[16 * kKiB];
    explicit_bzero(stale, sizeof stale);
    return __builtin_frame_address(0);
  }

  static inline char no_stack_;  // below every stack, so that the scan is empty
};

}  // namespace stockade::py
