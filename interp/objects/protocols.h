// Python's generic operations. Any of them may run Python code.
#pragma once

#include "interp/objects/containers/list.h"
#include "interp/objects/containers/tuple.h"
#include "interp/objects/numbers/int.h"
#include "interp/objects/text/str.h"

namespace stockade::py {

Result<Value> binary(Vm& vm, BinaryOp op, Value left, Value right);
Result<Value> in_place(Vm& vm, BinaryOp op, Value left, Value right);
Result<Value> unary(Vm& vm, UnaryOp op, Value operand);
Result<Value> compare(Vm& vm, CompareOp op, Value left, Value right);
// bool(compare(...))
Result<bool> compare_truth(Vm& vm, CompareOp op, Value left, Value right);

Result<bool> equal_slowly(Vm& vm, Value left, Value right);
// `is` or `==`, as containers compare.
inline Result<bool> equal(Vm& vm, Value left, Value right) {
  if (left == right) return true;
  if (left.is_small() && right.is_small()) return false;
  return equal_slowly(vm, left, right);
}
inline Result<bool> less(Vm& vm, Value left, Value right) {
  if (left.is_small() && right.is_small()) return left.as_small() < right.as_small();
  return compare_truth(vm, CompareOp::Lt, left, right);
}

Result<bool> is_true_slowly(Vm& vm, Value value);
inline Result<bool> is_true(Vm& vm, Value value) {
  return value.is_bool() ? value == kTrue : is_true_slowly(vm, value);
}

Result<int64_t> hash_slowly(Vm& vm, Value value);
inline Result<int64_t> hash(Vm& vm, Value value) {
  if (value.is_small()) return small_int_hash(value.as_small());
  if (Str* text = try_exact<Str>(value)) return text->hash(vm);
  return hash_slowly(vm, value);
}
// id(value), which is no address, and the hash that `object` makes of it.
Value identity(Vm& vm, Value value);
int64_t identity_hash(Vm& vm, Value value);

Result<Str*> repr(Vm& vm, Value value);
Result<Str*> str(Vm& vm, Value value);
Result<Str*> ascii(Vm& vm, Value value);
Result<Str*> format(Vm& vm, Value value, Str* spec);

// Marks a container while its repr is being made, to catch cycles.
class ReprScope {
 public:
  ReprScope(Vm& vm, const Object& container);
  ReprScope(const ReprScope&) = delete;
  ~ReprScope();
  bool is_cycle() const { return is_cycle_; }

 private:
  Vm& vm_;
  const Object* container_;
  ReprScope* outer_;
  bool is_cycle_ = false;
};

// operator.index(value): an exact int.
Result<Value> index(Vm& vm, Value value);
inline bool has_index(Value value) {
  return static_cast<bool>(type_of(value).special(Special::Index));
}
// The same in 64 bits. What does not fit raises `overflow`, or is clamped if that is null.
Result<int64_t> to_index_slowly(Vm& vm, Value value, Type* overflow);
inline Result<int64_t> to_index(Vm& vm, Value value, Type* overflow) {
  return value.is_small() ? value.as_small() : to_index_slowly(vm, value, overflow);
}

Result<size_t> length(Vm& vm, Value value);
Result<size_t> length_hint(Vm& vm, Value value, size_t fallback);
Result<Value> get_item(Vm& vm, Value container, Value key);
Status set_item(Vm& vm, Value container, Value key, Value value);
Status delete_item(Vm& vm, Value container, Value key);
Result<bool> contains(Vm& vm, Value container, Value item);

Result<bool> is_instance(Vm& vm, Value object, Value classes);
Result<bool> is_subclass(Vm& vm, Value type, Value classes);
// What type.__instancecheck__ and type.__subclasscheck__ do.
Result<bool> is_instance_plainly(Vm& vm, Value object, Value type);
Result<bool> is_subclass_plainly(Vm& vm, Value type, Value base);

// iter(iterable)
Result<Value> get_iterator(Vm& vm, Value iterable);
// The iterator for an object that has only __getitem__.
Value make_sequence_iterator(Vm& vm, Value sequence);
inline bool is_iterable(Value value) {
  const Type& type = type_of(value);
  return type.special(Special::Iter) || type.special(Special::GetItem);
}
inline bool is_iterator(Value value) {
  return static_cast<bool>(type_of(value).special(Special::Next));
}

Result<Value> next_slowly(Vm& vm, Value iterator);
Result<Value> end_on_stop_iteration(Vm& vm);
// The next item, or the empty Value at the end. It polls, and checks the stack, since iterators
// can wrap each other to any depth.
inline Result<Value> next(Vm& vm, Value iterator) {
  vm.poll();
  NextFunction native = type_of(iterator).next;
  if (native == nullptr || iterator.as_object()->owner != vm.jail_id || vm.native_stack_is_low())
      [[unlikely]]
    return next_slowly(vm, iterator);
  Result<Value> item = native(vm, *iterator.as_object());
  return item.failed() ? end_on_stop_iteration(vm) : item;
}
// iterator.__next__(), which raises StopIteration, with its value, at the end.
Result<Value> next_or_raise(Vm& vm, Value iterator);

// A `for` loop:
//   Iteration items = TRY(iterate(vm, iterable));
//   while (Value item = TRY(items.next(vm))) ...
class Iteration {
 public:
  Result<Value> next(Vm& vm) {
    if (position_ == kOverIterator) return py::next(vm, source_);
    vm.poll();
    Object* sequence = source_.as_object();
    Values items = sequence->kind == Kind::List ? static_cast<List*>(sequence)->items.view()
                                                : static_cast<Tuple*>(sequence)->items();
    return position_ < items.size() ? items[position_++] : Value();
  }

 private:
  friend Result<Iteration> iterate(Vm& vm, Value iterable);
  static constexpr size_t kOverIterator = SIZE_MAX;

  Value source_;  // an exact list or tuple, or an iterator
  size_t position_ = 0;
};

inline Result<Iteration> iterate(Vm& vm, Value iterable) {
  Iteration iteration;
  iteration.source_ = iterable;
  if (!is_exact<List>(iterable) && !is_exact<Tuple>(iterable)) {
    iteration.source_ = TRY(get_iterator(vm, iterable));
    iteration.position_ = Iteration::kOverIterator;
  }
  return iteration;
}

}  // namespace stockade::py
