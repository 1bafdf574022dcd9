// Integer arithmetic for native code. Parameters are ints of any sort, and results are exact ints.
// Nothing here runs Python code. Long operations poll, and none is quadratic.
#pragma once

#include "interp/objects/numbers/int.h"

namespace stockade::py {

inline constexpr Value kZero = Value::small(0);
inline constexpr Value kOne = Value::small(1);

struct QuotientAndRemainder {
  Value quotient;
  Value remainder;
};

Value make_unsigned_int(Vm& vm, unsigned __int128 number);
// Of the magnitude.
uint64_t int_bit_length(Value integer);
// The integer modulo 2^64.
uint64_t int_low_word(Value integer);
// False if it is negative or does not fit.
bool int_to_uint64(Value integer, uint64_t& out);
// The nearest double, as a fraction in [0.5, 1] and a power of two, so that it cannot overflow.
double int_frexp(Value integer, int64_t& exponent);
// Drops the fraction. Raises for infinity and NaN.
Result<Value> int_from_double(Vm& vm, double number);

Value int_negate(Vm& vm, Value integer);
Value int_abs(Vm& vm, Value integer);
Value int_invert(Vm& vm, Value integer);
Value int_add(Vm& vm, Value left, Value right);
Value int_subtract(Vm& vm, Value left, Value right);
// For And, Or and Xor.
Value int_bitwise(Vm& vm, BinaryOp op, Value left, Value right);
Value int_shift_left(Vm& vm, Value integer, uint64_t bits);
Value int_shift_right(Vm& vm, Value integer, uint64_t bits);

Value int_multiply(Vm& vm, Value left, Value right);
Value int_power(Vm& vm, Value base, uint64_t exponent);
// pow(base, exponent, modulus)
Result<Value> int_power_modulo(Vm& vm, Value base, Value exponent, Value modulus);
// Throws OutOfMemory now, unless there is room for an int of this many bits.
void require_room_for_bits(Vm& vm, double bits);

// These three need a divisor that is not zero. The first rounds down, as Python does.
QuotientAndRemainder int_divide(Vm& vm, Value dividend, Value divisor);
// Rounds to the nearest, and ties to even.
Value int_divide_nearest(Vm& vm, Value dividend, Value divisor);
Result<double> int_true_divide(Vm& vm, Value dividend, Value divisor);
// Of an integer that is not negative, rounded down.
Value int_square_root(Vm& vm, Value integer);

Value int_gcd(Vm& vm, Value left, Value right);
// For 0 <= integer < modulus. Empty if there is no inverse.
Value int_inverse_modulo(Vm& vm, Value integer, Value modulus);

Value int_from_bytes(Vm& vm, ByteView bytes, bool little_endian, bool is_signed);
// Raises OverflowError if it does not fit.
Status int_to_bytes(Vm& vm, Value integer, Span<uint8_t> out, bool little_endian, bool is_signed);

}  // namespace stockade::py
