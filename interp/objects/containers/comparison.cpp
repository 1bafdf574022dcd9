#include "interp/objects/containers/comparison.h"

#include "interp/objects/containers/sequence.h"
#include "interp/objects/numbers/float.h"

namespace stockade::py {
namespace {

// Longer tuples and strs take the paths that poll.
constexpr size_t kShortTuple = 16;
constexpr size_t kShortText = 256;

[[gnu::always_inline]] inline bool short_strs_equal(Value left, Value right) {
  return is_exact<Str>(left) && is_exact<Str>(right) && as<Str>(left)->length() <= kShortText &&
         as<Str>(left)->equals(*as<Str>(right));
}

int compare_strs(Vm& vm, const Str& left, const Str& right) {
  if ((left.shift() | right.shift()) != 0 || left.length() > kShortText)
    return left.compare(vm, right);
  if (left.length() != 0 && right.length() != 0 && left.at(0) != right.at(0))
    return left.at(0) < right.at(0) ? -1 : 1;
  return left.raw().compare(right.raw());
}

// A count of leading items that both have, in whole blocks.
[[gnu::always_inline]] inline size_t count_identical(Vm& vm, Values left, Values right) {
  constexpr size_t kBlock = 32;
  size_t at = 0;
  for (; at + kBlock <= left.size() && at + kBlock <= right.size(); at += kBlock) {
    if (__builtin_memcmp(&left[at], &right[at], kBlock * sizeof(Value)) != 0) break;
    vm.poll();
  }
  return at;
}

Value finish(CompareOp op, auto left, auto right) { return Value::boolean(holds(op, left, right)); }

template <class Sequence>
[[gnu::always_inline]] inline Result<Value> compare_sequences(Vm& vm, CompareOp op, Sequence& left,
                                                              Sequence& right) {
  for (size_t i = count_identical(vm, items_of(left), items_of(right));
       i < left.size() && i < right.size(); ++i) {
    Value a = items_of(left)[i];
    Value b = items_of(right)[i];
    vm.poll_at(i);
    if (a == b) continue;
    if (a.is_small() && b.is_small()) return finish(op, a.as_small(), b.as_small());
    if (a.is_tagged_float() && b.is_tagged_float()) {
      if (a.as_tagged_float() == b.as_tagged_float()) continue;
      return finish(op, a.as_tagged_float(), b.as_tagged_float());
    }
    vm.poll();
    if (is_exact<Str>(a) && is_exact<Str>(b)) {
      int order = compare_strs(vm, *as<Str>(a), *as<Str>(b));
      if (order == 0) continue;
      return finish(op, order, 0);
    }
    if (plainly_equal(a, b) || TRY(equal(vm, a, b))) continue;
    if (i >= left.size() || i >= right.size()) break;
    if (op == CompareOp::Eq || op == CompareOp::Ne) return Value::boolean(op == CompareOp::Ne);
    return compare(vm, op, items_of(left)[i], items_of(right)[i]);
  }
  return finish(op, left.size(), right.size());
}

}  // namespace

bool plainly_equal(Value left, Value right) {
  if (!is_exact<Tuple>(left) || !is_exact<Tuple>(right))
    return left == right || short_strs_equal(left, right);
  Values a = as<Tuple>(left)->items();
  Values b = as<Tuple>(right)->items();
  if (a.size() != b.size() || a.size() > kShortTuple) return false;
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] != b[i] && !short_strs_equal(a[i], b[i])) return false;
  }
  return true;
}

Result<bool> is_less_slowly(Vm& vm, Value left, Value right) {
  vm.poll();
  if (is_exact<Tuple>(left) && is_exact<Tuple>(right)) {
    Value answer = TRY(compare_sequences(vm, CompareOp::Lt, *as<Tuple>(left), *as<Tuple>(right)));
    return is_true(vm, answer);
  }
  if (is_exact<Str>(left) && is_exact<Str>(right))
    return compare_strs(vm, *as<Str>(left), *as<Str>(right)) < 0;
  return compare_truth(vm, CompareOp::Lt, left, right);
}

Result<Value> tuple_compare(Vm& vm, CompareOp op, Tuple& left, Tuple& right) {
  return compare_sequences(vm, op, left, right);
}

Result<Value> list_compare(Vm& vm, CompareOp op, List& left, List& right) {
  if (left.size() != right.size() && (op == CompareOp::Eq || op == CompareOp::Ne))
    return Value::boolean(op == CompareOp::Ne);
  return compare_sequences(vm, op, left, right);
}

}  // namespace stockade::py
