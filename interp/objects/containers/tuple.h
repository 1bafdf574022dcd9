// Tuple: `count` Values follow the header. None is empty by the time a program can see it.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

struct Tuple : Object {
  static constexpr Kind kKind = Kind::Tuple;
  static Type klass;

  size_t size() const { return count; }
  Span<Value> items() { return {reinterpret_cast<Value*>(this + 1), count}; }
  Value& at(size_t index) { return items()[index]; }

  // For the caller to fill.
  static Tuple* blank(Vm& vm, size_t size);
  static Tuple* of(Vm& vm, Values items);
};

extern Tuple empty_tuple;

inline Tuple* Tuple::blank(Vm& vm, size_t size) {
  if (size == 0) return &empty_tuple;
  auto* tuple = make<Tuple>(vm, size <= UINT32_MAX ? size * sizeof(Value) : SIZE_MAX);
  tuple->count = static_cast<uint32_t>(size);
  return tuple;
}

inline Tuple* Tuple::of(Vm& vm, Values items) {
  Tuple* tuple = blank(vm, items.size());
  copy_bytes(vm, tuple + 1, items.data(), items.size() * sizeof(Value));
  return tuple;
}

// tuple(iterable)
Result<Tuple*> to_tuple(Vm& vm, Value iterable);
Result<int64_t> tuple_hash(Vm& vm, Tuple& tuple);
// Lexicographic comparison, for the first six operators.
Result<Value> tuple_compare(Vm& vm, CompareOp op, Tuple& left, Tuple& right);

struct TupleIterator : Object {
  static constexpr Kind kKind = Kind::TupleIterator;
  static Type klass;

  Tuple* tuple;  // null once it is exhausted
  size_t index;
};

}  // namespace stockade::py
