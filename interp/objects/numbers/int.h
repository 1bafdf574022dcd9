// Integers. An exact int that fits a small Value is always one; Int holds the rest, and the
// instances of subclasses, whatever their size. True and False are Values of their own.
#pragma once

#include <string_view>

#include "interp/objects/type.h"

namespace stockade::py {

// `count` limbs follow, least significant first. The last is not zero.
struct Int : Object {
  static constexpr Kind kKind = Kind::Int;
  enum Flags : uint8_t { kNegative = 1 };
  static constexpr Type& klass = int_type;

  bool is_negative() const { return (flags & kNegative) != 0; }
  Span<uint64_t> limbs() { return {reinterpret_cast<uint64_t*>(this + 1), count}; }
};

// isinstance(value, int), and type(value) is int.
inline bool is_int(Value value) { return value.is_small() || value.is_bool() || is<Int>(value); }
inline bool is_exact_int(Value value) { return value.is_small() || is_exact<Int>(value); }

Value make_wide_int(Vm& vm, __int128 number);
inline Value make_int(Vm& vm, int64_t number) {
  return Value::fits_small(number) ? Value::small(number) : make_wide_int(vm, number);
}

// The parameters of the rest are ints of any sort, and the results are exact ints.
Value exact_int(Vm& vm, Value integer);
int int_sign(Value integer);
// False if it does not fit.
bool int_to_int64(Value integer, int64_t& out);
int int_compare(Value left, Value right);
int64_t int_hash(Vm& vm, Value integer);
Result<double> int_to_double(Vm& vm, Value integer);
Result<Str*> int_to_str(Vm& vm, Value integer);
// Not for MatMul. TrueDiv and Pow may give a float, and DivMod gives a tuple.
Result<Value> int_binary(Vm& vm, BinaryOp op, Value left, Value right);
// Digits from our own compiler, as ConstantImage::Kind::BigInt holds them.
Result<Value> int_from_literal(Vm& vm, std::string_view text);

inline constexpr uint64_t kHashModulus = (uint64_t{1} << 61) - 1;
constexpr int64_t small_int_hash(int64_t number) {
  if (static_cast<uint64_t>(number) < kHashModulus) [[likely]]
    return number;
  int64_t hash = number % static_cast<int64_t>(kHashModulus);
  return hash == -1 ? -2 : hash;
}

}  // namespace stockade::py
