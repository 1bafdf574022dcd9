// Vector: a growable array on the jail's heap, for fields and for scratch. All zeros is empty.
//
// Growing leaves the old block to the collector, so an earlier view() stays safe to read.
#pragma once

#include "interp/objects/vm.h"

namespace stockade::py {

template <class T>
inline constexpr Contents kContentsOf =
    std::is_arithmetic_v<T> ? Contents::Data : Contents::Pointers;

template <class T>
Span<T> allocate_array(Vm& vm, size_t count, Contents contents = kContentsOf<T>) {
  return {static_cast<T*>(vm.heap.allocate(saturating_multiply(count, sizeof(T)), contents)),
          count};
}

// A Data block that serves all jails, and that the root pays for.
void* allocate_common_bytes(Vm& vm, size_t bytes);
template <class T>
Span<T> allocate_common(Vm& vm, size_t count) {
  return {static_cast<T*>(allocate_common_bytes(vm, saturating_multiply(count, sizeof(T)))), count};
}

// A block of at least `wanted` items, and room to grow, that starts with the `used` ones of `old`.
Span<std::byte> grow_block(Vm& vm, const void* old, size_t used, size_t wanted, size_t item_size,
                           Contents contents);

template <class T, Contents kContents = kContentsOf<T>>
class Vector {
 public:
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  Span<T> view() const { return {data_, size_}; }
  T& operator[](size_t index) const { return view()[index]; }
  T& back() const { return view().back(); }

  void reserve(Vm& vm, size_t wanted) {
    if (wanted > capacity_) [[unlikely]] {
      Span<std::byte> block = grow_block(vm, data_, size_, wanted, sizeof(T), kContents);
      data_ = reinterpret_cast<T*>(block.data());
      capacity_ = block.size() / sizeof(T);
    }
  }
  void push(Vm& vm, T item) {
    reserve(vm, size_ + 1);
    data_[size_++] = item;
  }
  void append(Vm& vm, Span<const T> items) {
    reserve(vm, saturating_add(size_, items.size()));
    copy_bytes(vm, data_ + size_, items.data(), items.size() * sizeof(T));
    size_ += items.size();
  }
  T pop() {
    T item = back();
    truncate(size_ - 1);
    return item;
  }
  // Adds zeroed items, or drops some.
  void resize(Vm& vm, size_t size) {
    if (size < size_) return truncate(size);
    reserve(vm, size);
    size_ = size;
  }
  // Spare items are kept zero, so that they hold no garbage alive. Beware of earlier views.
  void truncate(size_t size) {
    CHECK(size <= size_);
    if (size < size_)
      __builtin_memset(static_cast<void*>(data_ + size), 0, (size_ - size) * sizeof(T));
    size_ = size;
  }
  // Lets go of the block.
  void reset() { *this = {}; }
  // Takes over a zeroed heap block whose first `size` items are in use.
  void adopt(Span<T> block, size_t size) {
    CHECK(size <= block.size());
    data_ = block.data();
    size_ = size;
    capacity_ = block.size();
  }

  template <class Predicate>
  void remove_if(Predicate doomed) {
    size_t kept = 0;
    for (T item : *this) {
      if (!doomed(item)) data_[kept++] = item;
    }
    truncate(kept);
  }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// The collector does not see its items. Whoever owns one drops the dead ones after marking.
template <class T>
using WeakVector = Vector<T, Contents::Data>;

}  // namespace stockade::py
