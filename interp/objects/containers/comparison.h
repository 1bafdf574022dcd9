// Hashing, equality and order as containers need them: the generic operations, with short cuts for
// ints, floats, strs and tuples of them.
#pragma once

#include "interp/objects/protocols.h"

namespace stockade::py {

// The hash of a small int, or of a str that has been hashed. Otherwise -1, the hash of nothing.
inline int64_t known_hash(Value key) {
  if (key.is_small()) return small_int_hash(key.as_small());
  Str* text = try_exact<Str>(key);
  return text != nullptr && text->cached_hash != 0 ? text->cached_hash : -1;
}

inline Result<int64_t> hash_key(Vm& vm, Value key) {
  if (Tuple* tuple = try_exact<Tuple>(key)) return tuple_hash(vm, *tuple);
  return hash(vm, key);
}

// True only of values that are equal. It takes a short time and runs no Python code.
bool plainly_equal(Value left, Value right);

Result<bool> is_less_slowly(Vm& vm, Value left, Value right);
// left < right
inline Result<bool> is_less(Vm& vm, Value left, Value right) {
  if (left.is_small() && right.is_small()) return left.as_small() < right.as_small();
  if (left.is_tagged_float() && right.is_tagged_float())
    return left.as_tagged_float() < right.as_tagged_float();
  return is_less_slowly(vm, left, right);
}

// `is` or `==`
inline Result<bool> is_equal(Vm& vm, Value left, Value right) {
  if (left != right && is_exact<Str>(left) && is_exact<Str>(right)) {
    const Str& a = *as<Str>(left);
    const Str& b = *as<Str>(right);
    if (a.length() != b.length() || (a.is_interned() && b.is_interned())) return false;
  }
  return equal(vm, left, right);
}

// Lexicographic comparison, for the first six operators.
Result<Value> list_compare(Vm& vm, CompareOp op, List& left, List& right);

}  // namespace stockade::py
