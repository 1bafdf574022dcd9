// Array: a growable list in a Workspace. Outgrown storage stays readable until the work ends.
#pragma once

#include <cstring>
#include <type_traits>

#include "base/span.h"
#include "interp/syntax/workspace.h"

namespace stockade::py {

// `count` zeroed items.
template <class T>
Span<T> allocate_span(Workspace& workspace, size_t count) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, sizeof(T), &bytes)) bytes = SIZE_MAX;
  return {static_cast<T*>(workspace.allocate(bytes)), count};
}

template <class T>
class Array {
 public:
  explicit Array(Workspace& workspace) : workspace_(&workspace) {}

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  Span<T> span() const { return {data_, size_}; }
  T& operator[](size_t index) const { return span()[index]; }
  T& back() const { return span().back(); }

  T& push(const T& item) {
    reserve(size_ + 1);
    std::memcpy(static_cast<void*>(end()), &item, sizeof(T));
    return data_[size_++];
  }
  void append(Span<const T> items) {
    if (items.empty()) return;
    reserve(size_ + items.size());
    std::memcpy(static_cast<void*>(end()), items.data(), items.size() * sizeof(T));
    size_ += items.size();
  }
  T pop() {
    T last = back();
    --size_;
    return last;
  }
  // New items are zeroed.
  void resize(size_t size) {
    reserve(size);
    if (size > size_) std::memset(static_cast<void*>(end()), 0, (size - size_) * sizeof(T));
    size_ = size;
  }
  void clear() { size_ = 0; }
  void reserve(size_t capacity) {
    if (capacity > capacity_) [[unlikely]]
      grow(capacity);
  }

 private:
  [[gnu::noinline]] void grow(size_t needed) {
    static_assert(std::is_trivially_copyable_v<T>);
    size_t doubled = capacity_ == 0 ? 2 : capacity_ * 2;
    Span<T> larger = allocate_span<T>(*workspace_, needed > doubled ? needed : doubled);
    if (size_ != 0) std::memcpy(static_cast<void*>(larger.data()), data_, size_ * sizeof(T));
    data_ = larger.data();
    capacity_ = larger.size();
  }

  Workspace* workspace_;
  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace stockade::py
