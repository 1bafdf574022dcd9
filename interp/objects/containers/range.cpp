#include "interp/objects/containers/range.h"

#include "interp/objects/containers/comparison.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/containers/support.h"
#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {
namespace {

// start + count * step
Value advanced(Vm& vm, Value start, Value count, Value step) {
  return int_add(vm, start, int_multiply(vm, count, step));
}

// The numbers fit small ints, so nothing overflows.
int64_t small_length(int64_t start, int64_t stop, int64_t step) {
  int64_t distance = step > 0 ? stop - start : start - stop;
  if (distance <= 0) return 0;
  return step == 1 || step == -1 ? distance : (distance - 1) / (step > 0 ? step : -step) + 1;
}

bool all_small(Value a, Value b, Value c) { return a.is_small() && b.is_small() && c.is_small(); }

Value length_between(Vm& vm, Value start, Value stop, Value step) {
  if (all_small(start, stop, step))
    return make_int(vm, small_length(start.as_small(), stop.as_small(), step.as_small()));
  Value negated = int_divide(vm, int_subtract(vm, start, stop), step).quotient;
  return int_sign(negated) < 0 ? int_negate(vm, negated) : kZero;
}

Range* make_range(Vm& vm, Value start, Value stop, Value step) {
  Value length = length_between(vm, start, stop, step);
  auto* range = make<Range>(vm);
  range->start = start;
  range->stop = stop;
  range->step = step;
  range->length = length;
  return range;
}

Result<Value> exact_index(Vm& vm, Value value) {
  return value.is_small() ? value : index(vm, value);
}

Result<Range*> range_new(Vm& vm, Type& cls, Args args) {
  if (args.keywords != nullptr || args.count - 1 > 2)
    TRY(check_new_arguments(vm, Range::klass, cls, args, 1, 3));
  Value first = TRY(exact_index(vm, args[0]));
  if (args.count == 1) return make_range(vm, kZero, first, kOne);
  Value stop = TRY(exact_index(vm, args[1]));
  Value step = args.count == 3 ? TRY(exact_index(vm, args[2])) : kOne;
  if (step == kZero) return raise(vm, exc::ValueError, "range() arg 3 must not be zero");
  return make_range(vm, first, stop, step);
}

Result<Str*> range_repr(Vm& vm, Range& self) {
  Values shown = Tuple::of(vm, {self.start, self.stop, self.step})->items();
  return message(vm, "range{}",
                 TRY(repr(vm, Tuple::of(vm, shown.first(self.step == kOne ? 2 : 3)))));
}

// What decides which items it has.
Tuple* essence(Vm& vm, Range& range) {
  if (range.length == kZero) return Tuple::of(vm, {kZero, kNone, kNone});
  return Tuple::of(vm, {range.length, range.start, range.length == kOne ? kNone : range.step});
}

Result<int64_t> range_hash(Vm& vm, Range& self) { return tuple_hash(vm, *essence(vm, self)); }

template <CompareOp kOp>
Result<Value> range_equality(Vm& vm, Range& self, Value other) {
  if (!is<Range>(other)) return kNotImplemented;
  return tuple_compare(vm, kOp, *essence(vm, self), *essence(vm, *as<Range>(other)));
}

bool range_bool(Vm&, Range& self) { return self.length != kZero; }

Result<int64_t> range_length(Vm& vm, Range& self) {
  int64_t length = 0;
  if (int_to_int64(self.length, length)) return length;
  return raise(vm, exc::OverflowError, "Python int too large to convert to C ssize_t");
}

Result<Value> range_get_item(Vm& vm, Range& self, Value key) {
  if (is<Slice>(key)) {
    Tuple* bounds = as<Tuple>(TRY(call_method(vm, key, "indices"_s, {self.length})));
    Value start = advanced(vm, self.start, bounds->at(0), self.step);
    Value stop = advanced(vm, self.start, bounds->at(1), self.step);
    return make_range(vm, start, stop, int_multiply(vm, bounds->at(2), self.step));
  }
  if (!has_index(key)) {
    return raise(vm, exc::TypeError, "range indices must be integers or slices, not {}",
                 type_of(key));
  }
  Value at = TRY(exact_index(vm, key));
  if (int_sign(at) < 0) at = int_add(vm, at, self.length);
  if (int_sign(at) < 0 || int_compare(at, self.length) >= 0)
    return raise(vm, exc::IndexError, "range object index out of range");
  return advanced(vm, self.start, at, self.step);
}

bool is_plain_int(Value value) { return is_exact_int(value) || value.is_bool(); }

// The index of the first item equal to `wanted`, or the empty Value.
Result<Value> position_in(Vm& vm, Range& range, Value wanted) {
  if (all_small(wanted, range.start, range.stop) && range.step == kOne) {
    int64_t number = wanted.as_small();
    if (number < range.start.as_small() || number >= range.stop.as_small()) return Value();
    return make_int(vm, number - range.start.as_small());
  }
  if (is_plain_int(wanted)) {
    auto [at, left_over] = int_divide(vm, int_subtract(vm, wanted, range.start), range.step);
    return left_over == kZero && int_sign(at) >= 0 && int_compare(at, range.length) < 0 ? at
                                                                                        : Value();
  }
  Value iterator = range_iterator(vm, range);
  for (int64_t at = 0; Value item = TRY(next(vm, iterator)); ++at) {
    if (TRY(equal(vm, item, wanted))) return make_int(vm, at);
  }
  return Value();
}

Result<bool> range_contains(Vm& vm, Range& self, Value wanted) {
  return static_cast<bool>(TRY(position_in(vm, self, wanted)));
}

Result<Value> range_index(Vm& vm, Range& self, Value wanted) {
  if (Value at = TRY(position_in(vm, self, wanted))) return at;
  if (!is_plain_int(wanted))
    return raise(vm, exc::ValueError, "sequence.index(x): x not in sequence");
  return raise(vm, exc::ValueError, "{} is not in range", TRY(repr(vm, wanted)));
}

Result<int64_t> range_count(Vm& vm, Range& self, Value wanted) {
  if (is_plain_int(wanted)) return TRY(range_contains(vm, self, wanted)) ? 1 : 0;
  int64_t found = 0;
  Value iterator = range_iterator(vm, self);
  while (Value item = TRY(next(vm, iterator))) found += TRY(equal(vm, item, wanted)) ? 1 : 0;
  return found;
}

Value range_reversed(Vm& vm, Range& self) {
  Value stop = int_subtract(vm, self.start, self.step);
  Value start = advanced(vm, stop, self.length, self.step);
  return range_iterator(vm, *make_range(vm, start, stop, int_negate(vm, self.step)));
}

Tuple* range_reduce(Vm& vm, Range& self) {
  return reduction(vm, Range::klass, {self.start, self.stop, self.step});
}

constexpr Member kMembers[] = {
    constructor<range_new>(),
    field<&Range::start>("start"),
    field<&Range::stop>("stop"),
    field<&Range::step>("step"),
    method<range_repr>("__repr__"),
    method<range_hash>("__hash__"),
    method<range_equality<CompareOp::Eq>>("__eq__"),
    method<range_equality<CompareOp::Ne>>("__ne__"),
    method<range_bool>("__bool__"),
    method<range_length>("__len__"),
    method<range_get_item>("__getitem__"),
    method<range_contains>("__contains__"),
    method<range_iterator>("__iter__"),
    method<range_reversed>("__reversed__"),
    method<range_reduce>("__reduce__"),
    method<range_count>("count"),
    method<range_index>("index"),
};

// An iterator pickles as one over the rest of its range. Its state is how many items to skip.
Result<Tuple*> reduce_rest(Vm& vm, Value next, Value remaining, Value step) {
  Range* rest = make_range(vm, next, advanced(vm, next, remaining, step), step);
  return reduction(vm, TRY(builtin_named(vm, "iter"_s)), {rest}, kZero);
}

Result<Value> iterator_next(Vm&, RangeIterator& self) {
  if (self.remaining == 0) return Value();
  --self.remaining;
  return Value::small(std::exchange(self.next, self.next + self.step));
}

uint64_t iterator_length_hint(Vm&, RangeIterator& self) { return self.remaining; }

Result<Tuple*> iterator_reduce(Vm& vm, RangeIterator& self) {
  return reduce_rest(vm, make_int(vm, self.next), make_wide_int(vm, self.remaining),
                     make_int(vm, self.step));
}

void iterator_set_state(Vm&, RangeIterator& self, int64_t count) {
  uint64_t skipped = count < 0 ? 0 : static_cast<uint64_t>(count);
  if (skipped > self.remaining) skipped = self.remaining;
  self.remaining -= skipped;
  self.next = static_cast<int64_t>(self.next + static_cast<__int128>(skipped) * self.step);
}

constexpr Member kIteratorMembers[] = {
    method<iterator_length_hint>("__length_hint__"),
    method<iterator_reduce>("__reduce__"),
    method<iterator_set_state>("__setstate__"),
};

struct LongRangeIterator : Object {
  static Type klass;

  Value next;
  Value step;
  Value remaining;
};

Status long_iterator_skip(Vm& vm, LongRangeIterator& self, Value count) {
  Value skipped = TRY(exact_index(vm, count));
  if (int_sign(skipped) < 0) return {};
  if (int_compare(skipped, self.remaining) > 0) skipped = self.remaining;
  Value next = advanced(vm, self.next, skipped, self.step);
  self.remaining = int_subtract(vm, self.remaining, skipped);
  self.next = next;
  return {};
}

Result<Value> long_iterator_next(Vm& vm, LongRangeIterator& self) {
  if (self.remaining == kZero) return Value();
  Value item = self.next;
  TRY(long_iterator_skip(vm, self, kOne));
  return item;
}

Value long_iterator_length_hint(Vm&, LongRangeIterator& self) { return self.remaining; }

Result<Tuple*> long_iterator_reduce(Vm& vm, LongRangeIterator& self) {
  return reduce_rest(vm, self.next, self.remaining, self.step);
}

constexpr Member kLongIteratorMembers[] = {
    method<long_iterator_length_hint>("__length_hint__"),
    method<long_iterator_reduce>("__reduce__"),
    method<long_iterator_skip>("__setstate__"),
};

Type LongRangeIterator::klass{{
    .name = "longrange_iterator",
    .layout = layout_of<LongRangeIterator>(),
    .members = kLongIteratorMembers,
    .next = next_of<LongRangeIterator, long_iterator_next>,
}};

}  // namespace

Type Range::klass{{
    .name = "range",
    .layout = layout_of<Range>(),
    .flags = kSequence,
    .members = kMembers,
    .doc =
        "range(stop) or range(start, stop[, step]): the ints from start up to, but without, stop.",
}};

Type RangeIterator::klass{{
    .name = "range_iterator",
    .layout = layout_of<RangeIterator>(),
    .members = kIteratorMembers,
    .next = next_of<RangeIterator, iterator_next>,
}};

Value range_iterator(Vm& vm, Range& range) {
  if (all_small(range.start, range.stop, range.step) && range.length.is_small()) {
    auto* iterator = make<RangeIterator>(vm, 0, Contents::Data);
    iterator->next = range.start.as_small();
    iterator->step = range.step.as_small();
    iterator->remaining = static_cast<uint64_t>(range.length.as_small());
    return iterator;
  }
  auto* iterator = make<LongRangeIterator>(vm);
  iterator->next = range.start;
  iterator->step = range.step;
  iterator->remaining = range.length;
  return iterator;
}

}  // namespace stockade::py
