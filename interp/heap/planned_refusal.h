// PlannedRefusal: makes one chosen allocation fail, for tests.
#pragma once

#include <cstdint>

namespace stockade::py {

// While one exists, this thread's stressed heaps count allocations instead of collecting at each.
// Those that draw on an open reserve are left out, since no limit refuses them.
class PlannedRefusal {
 public:
  PlannedRefusal() { current_ = this; }
  ~PlannedRefusal() { current_ = nullptr; }
  PlannedRefusal(const PlannedRefusal&) = delete;
  PlannedRefusal& operator=(const PlannedRefusal&) = delete;

  static PlannedRefusal* current() { return current_; }

  // Counts from 1, starting now. 0 refuses none.
  void refuse(uint64_t nth) {
    nth_ = nth;
    count_ = 0;
  }
  uint64_t count() const { return count_; }
  bool refuses_next() { return ++count_ == nth_; }

 private:
  static inline thread_local PlannedRefusal* current_ = nullptr;
  uint64_t nth_ = 0;
  uint64_t count_ = 0;
};

}  // namespace stockade::py
