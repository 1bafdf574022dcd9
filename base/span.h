// Span: a pointer that travels with its length. Indexing is checked in release builds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "base/check.h"

namespace stockade {

template <class T>
class Span {
 public:
  constexpr Span() = default;
  constexpr Span(T* data, size_t size) : data_(data), size_(size) {}
  template <size_t N>
  constexpr Span(T (&array)[N]) : data_(array), size_(N) {}
  // For arguments only: a braced list dies with the call's full expression.
  constexpr Span(std::initializer_list<std::remove_const_t<T>> list)
    requires std::is_const_v<T>
      : Span(list.begin(), list.size()) {}
  constexpr operator Span<const T>() const { return Span<const T>(data_, size_); }

  constexpr T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }

  constexpr T& operator[](size_t index) const {
    CHECK(index < size_);
    return data_[index];
  }
  constexpr T& back() const { return (*this)[size_ - 1]; }

  constexpr Span window(size_t from, size_t count) const {
    CHECK(from <= size_ && count <= size_ - from);  // subtract, because from + count can wrap
    return Span(data_ + from, count);
  }
  constexpr Span first(size_t count) const { return window(0, count); }
  constexpr Span from(size_t index) const { return window(index, size_ - index); }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

using ByteView = Span<const uint8_t>;

}  // namespace stockade
