// Result: a T, or the news that a Python exception is pending in the Vm.
#pragma once

#include <type_traits>

#include "interp/objects/value.h"

namespace stockade::py {

// What raise() returns. It converts to a failed Result of any type.
struct [[nodiscard]] Raised {};

template <class T>
class [[nodiscard]] Result {
 public:
  Result(Raised) : failed_(true) {}
  Result(T value) : value_(value) {}
  bool failed() const { return failed_; }
  T take() const { return value_; }

 private:
  T value_{};
  bool failed_ = false;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Raised) : failed_(true) {}
  bool failed() const { return failed_; }
  void take() const {}

 private:
  bool failed_ = false;
};
using Status = Result<void>;

template <>
class [[nodiscard]] Result<Value> {
 public:
  Result(Raised) : value_(kFailure) {}
  Result(Value value) : value_(value) {}
  Result(const Object* object) : value_(object) {}
  Result(const Object& object) : value_(object) {}
  template <class T>
  Result(Result<T*> other) : value_(other.failed() ? kFailure : Value(other.take())) {}
  bool failed() const { return value_ == kFailure; }
  Value take() const { return value_; }

 private:
  static constexpr Value kFailure = Value::from_bits(0x2C);
  Value value_;
};

}  // namespace stockade::py

// Gives the value of a Result, or returns its failure from the enclosing function.
#undef TRY
#define TRY(...)                       \
  ({                                   \
    auto tried_ = (__VA_ARGS__);       \
    if (tried_.failed()) [[unlikely]]  \
      return ::stockade::py::Raised{}; \
    tried_.take();                     \
  })
