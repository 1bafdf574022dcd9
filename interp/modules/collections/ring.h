// Ring: the items of a deque, in a block whose size is a power of two. All zeros is empty.
#pragma once

#include <bit>
#include <utility>

#include "interp/objects/vector.h"

namespace stockade::py {

class Ring {
 public:
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  // Changes whenever an item is added, removed or moved.
  uint64_t version() const { return version_; }

  Value& operator[](size_t index) const {
    CHECK(index < size_);
    return slot(index);
  }

  void push_back(Vm& vm, Value item) {
    make_room(vm);
    slot(size_++) = item;
  }
  void push_front(Vm& vm, Value item) {
    make_room(vm);
    --head_;
    ++size_;
    slot(0) = item;
  }
  Value pop_back() {
    Value item = std::exchange((*this)[size_ - 1], Value());
    --size_;
    ++version_;
    return item;
  }
  Value pop_front() {
    Value item = std::exchange((*this)[0], Value());
    ++head_;
    --size_;
    ++version_;
    return item;
  }

  // These move the items on the shorter side.
  void insert(Vm& vm, size_t index, Value item) {
    if (index < size_ / 2) {
      push_front(vm, item);
      for (size_t i = 0; i < index; ++i) slot(i) = slot(i + 1);
    } else {
      push_back(vm, item);
      for (size_t i = size_ - 1; i > index; --i) slot(i) = slot(i - 1);
    }
    (*this)[index] = item;
  }
  void erase(size_t index) {
    CHECK(index < size_);
    if (index < size_ / 2) {
      for (size_t i = index; i > 0; --i) slot(i) = slot(i - 1);
      pop_front();
    } else {
      for (size_t i = index + 1; i < size_; ++i) slot(i - 1) = slot(i);
      pop_back();
    }
  }
  // Takes the last `count` items to the front.
  void rotate(Vm& vm, size_t count) {
    if (count <= size_ / 2) {
      for (size_t i = 0; i < count; ++i) push_front(vm, pop_back());
    } else {
      for (size_t i = count; i < size_; ++i) push_back(vm, pop_front());
    }
  }
  void reverse() {
    for (size_t i = 0; i < size_ / 2; ++i) std::swap(slot(i), slot(size_ - 1 - i));
    ++version_;
  }

  void clear() {
    data_ = nullptr;
    size_ = capacity_ = 0;
    ++version_;
  }
  void reserve(Vm& vm, size_t size) {
    if (size > SIZE_MAX / 2) throw OutOfMemory{};
    if (size > capacity_) move_to_block(vm, std::bit_ceil(size));
  }
  // Leaves a large block that has become mostly empty, if there is room to do so.
  void shrink(Vm& vm) {
    if (size_ >= capacity_ / 16 || capacity_ <= kLargestKept) [[likely]]
      return;
    try {
      move_to_block(vm, capacity_ / 8);
    } catch (const OutOfMemory&) {
      return;  // the old block serves as well
    }
  }

 private:
  static constexpr size_t kLargestKept = 1024;

  Value& slot(size_t index) const { return data_[(head_ + index) & (capacity_ - 1)]; }

  void make_room(Vm& vm) {
    if (size_ == capacity_) [[unlikely]]
      move_to_block(vm, capacity_ == 0 ? 8 : capacity_ * 2);
    ++version_;
  }

  [[gnu::noinline]] void move_to_block(Vm& vm, size_t capacity) {
    Span<Value> block = allocate_array<Value>(vm, capacity);
    for (size_t i = 0; i < size_; ++i) {
      vm.poll_at(i);
      block[i] = slot(i);
    }
    data_ = block.data();
    capacity_ = capacity;
    head_ = 0;
  }

  Value* data_;  // spare slots are empty, so that they hold no garbage alive
  size_t capacity_;
  size_t head_;  // modulo the capacity
  size_t size_;
  uint64_t version_;
};

}  // namespace stockade::py
