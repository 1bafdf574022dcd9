// Value: any Python value, in one word.
//
//   ...xxx1  a 63-bit integer
//   ...xx10  a float, self-tagged (arXiv 2411.16544); other floats are boxed
//   ...x100  None, False, True, NotImplemented or Ellipsis
//   ...x000  a pointer to an Object
//
// All zeros is the empty Value: an unbound variable, a missing key, the end of an iteration. It is
// never shown to a program.
#pragma once

#include <cstdint>

#include "base/check.h"

namespace stockade::py {

struct Object;

class Value {
 public:
  static constexpr int64_t kLargestSmall = INT64_MAX >> 1;
  static constexpr int64_t kLeastSmall = INT64_MIN >> 1;

  constexpr Value() = default;
  Value(const Object* object) : bits_(reinterpret_cast<uintptr_t>(object)) {}
  Value(const Object& object) : Value(&object) {}
  static constexpr Value from_bits(uint64_t bits) { return __builtin_bit_cast(Value, bits); }
  constexpr uint64_t bits() const { return bits_; }

  // Whether there is a value at all. Python's truth is is_true().
  constexpr explicit operator bool() const { return bits_ != 0; }
  // Python's `is`.
  constexpr bool operator==(const Value&) const = default;

  static constexpr bool fits_small(int64_t number) {
    return number >= kLeastSmall && number <= kLargestSmall;
  }
  // The caller knows that it fits; otherwise use make_int().
  static constexpr Value small(int64_t number) {
    return from_bits(static_cast<uint64_t>(number) << 1 | 1);
  }
  constexpr bool is_small() const { return (bits_ & 1) != 0; }
  constexpr int64_t as_small() const { return static_cast<int64_t>(bits_) >> 1; }

  // Usable only if is_tagged_float() then holds; make_float() boxes the rest.
  static constexpr Value tag_float(double number) {
    return from_bits(__builtin_rotateleft64(__builtin_bit_cast(uint64_t, number) + kFloatBias, 4));
  }
  constexpr bool is_tagged_float() const { return (bits_ & 3) == 2; }
  constexpr double as_tagged_float() const {
    return __builtin_bit_cast(double, __builtin_rotateright64(bits_, 4) - kFloatBias);
  }

  static constexpr Value boolean(bool truth) { return from_bits(truth ? 0x14 : 0x04); }
  constexpr bool is_bool() const { return (bits_ | 0x10) == 0x14; }
  constexpr bool is_none() const { return bits_ == 0x0C; }

  // True of the empty Value too.
  constexpr bool is_object() const { return (bits_ & 7) == 0; }
  Object* as_object() const { return reinterpret_cast<Object*>(bits_); }

  constexpr Value value_or(Value fallback) const { return bits_ != 0 ? *this : fallback; }

 private:
  // Turns the exponents around 0, 1 and infinity into the tag once the word is rotated.
  static constexpr uint64_t kFloatBias = uint64_t{5} << 59;

  uint64_t bits_ = 0;
};

inline constexpr Value kFalse = Value::boolean(false);
inline constexpr Value kNone = Value::from_bits(0x0C);
inline constexpr Value kTrue = Value::boolean(true);
inline constexpr Value kNotImplemented = Value::from_bits(0x1C);
inline constexpr Value kEllipsis = Value::from_bits(0x24);

}  // namespace stockade::py
