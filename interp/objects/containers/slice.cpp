#include "interp/objects/containers/slice.h"

#include "interp/objects/native.h"

namespace stockade::py {
namespace {

Result<int64_t> bound(Vm& vm, Value value, int64_t if_none) {
  if (value.is_none()) return if_none;
  if (!value.is_small() && !has_index(value)) {
    return raise(vm, exc::TypeError,
                 "slice indices must be integers or None or have an __index__ method");
  }
  return to_index(vm, value, nullptr);
}

Result<Value> slice_new(Vm& vm, Type&, Value first, Optional<Value> stop, Optional<Value> step) {
  if (!stop.given) return Slice::of(vm, kNone, first, kNone);
  return Slice::of(vm, first, stop.value, step.value_or(kNone));
}

Tuple* parts(Vm& vm, Slice& self) { return Tuple::of(vm, {self.start, self.stop, self.step}); }

Result<Str*> slice_repr(Vm& vm, Slice& self) {
  return message(vm, "slice{}", TRY(repr(vm, parts(vm, self))));
}

template <CompareOp kOp>
Result<Value> slice_compare(Vm& vm, Slice& self, Value other) {
  if (!is<Slice>(other)) return kNotImplemented;
  return compare(vm, kOp, parts(vm, self), parts(vm, *as<Slice>(other)));
}

Tuple* slice_reduce(Vm& vm, Slice& self) { return Tuple::of(vm, {Slice::klass, parts(vm, self)}); }

Result<Value> exact_bound(Vm& vm, Value value) {
  if (!has_index(value)) TRY(bound(vm, value, 0));
  return index(vm, value);
}

// Unlike SliceBounds, this is exact for ints of any size.
Result<Tuple*> slice_indices(Vm& vm, Slice& self, Value length_argument) {
  Value length = TRY(index(vm, length_argument));
  if (int_sign(length) < 0) return raise(vm, exc::ValueError, "length should not be negative");
  Value step = self.step.is_none() ? Value::small(1) : TRY(exact_bound(vm, self.step));
  if (int_sign(step) == 0) return raise(vm, exc::ValueError, "slice step cannot be zero");

  bool backwards = int_sign(step) < 0;
  Value lowest = Value::small(backwards ? -1 : 0);
  Value highest = TRY(int_binary(vm, BinaryOp::Add, length, lowest));
  auto clamp = [&](Value given, Value if_none) -> Result<Value> {
    if (given.is_none()) return if_none;
    Value at = TRY(exact_bound(vm, given));
    if (int_sign(at) < 0) at = TRY(int_binary(vm, BinaryOp::Add, at, length));
    if (int_compare(at, lowest) < 0) return lowest;
    return int_compare(at, highest) > 0 ? highest : at;
  };
  Value start = TRY(clamp(self.start, backwards ? highest : lowest));
  Value stop = TRY(clamp(self.stop, backwards ? lowest : highest));
  return Tuple::of(vm, {start, stop, step});
}

constexpr Member kMembers[] = {
    constructor<slice_new>(),           field<&Slice::start>("start"),
    field<&Slice::stop>("stop"),        field<&Slice::step>("step"),
    method<slice_indices>("indices"),   method<slice_repr>("__repr__"),
    method<slice_reduce>("__reduce__"), STOCKADE_COMPARISONS(slice_compare),
};

}  // namespace

Type Slice::klass{{
    .name = "slice",
    .layout = layout_of<Slice>(),
    .flags = kUnhashable,
    .members = kMembers,
    .doc = "A start, stop and step, as in sequence[start:stop:step].",
}};

Slice* Slice::of(Vm& vm, Value start, Value stop, Value step) {
  auto* slice = make<Slice>(vm);
  slice->start = start;
  slice->stop = stop;
  slice->step = step;
  return slice;
}

Result<SliceBounds> slice_bounds(Vm& vm, Value start, Value stop, Value step) {
  int64_t stride = TRY(bound(vm, step, 1));
  if (stride == 0) return raise(vm, exc::ValueError, "slice step cannot be zero");
  if (stride == INT64_MIN) stride = -INT64_MAX;  // so that it can be negated
  int64_t from = TRY(bound(vm, start, stride < 0 ? INT64_MAX : 0));
  int64_t to = TRY(bound(vm, stop, stride < 0 ? INT64_MIN : INT64_MAX));
  return SliceBounds{from, to, stride};
}

SliceRange SliceBounds::over(size_t length) const {
  auto size = static_cast<int64_t>(length);
  int64_t lowest = step < 0 ? -1 : 0;
  auto clamp = [&](int64_t at) {
    if (at < 0) return at + size < 0 ? lowest : at + size;
    return at >= size ? size + lowest : at;
  };
  int64_t from = clamp(start);
  int64_t to = clamp(stop);
  int64_t distance = step < 0 ? from - to : to - from;
  if (distance <= 0) return {from, to, step, 0};
  int64_t count = step == 1 ? distance : (distance - 1) / (step < 0 ? -step : step) + 1;
  return {from, to, step, static_cast<size_t>(count)};
}

}  // namespace stockade::py
