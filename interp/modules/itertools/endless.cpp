// itertools.count, cycle and repeat.
#include "interp/modules/itertools/support.h"
#include "interp/objects/numbers/complex.h"

namespace stockade::py {
namespace {

struct Count : Object {
  static Type klass;

  Value number;
  Value step;

  bool steps_by_one() const { return is_int(step) && int_compare(step, kOne) == 0; }
};

bool is_number(Value value) {
  Type& type = type_of(value);
  return has_index(value) || type.special(Special::Int) || type.special(Special::Float) ||
         is<Complex>(value);
}

Result<Count*> count_new(Vm& vm, Type& cls, Optional<Value> start, Optional<Value> step) {
  if (!is_number(start.value_or(kZero)) || !is_number(step.value_or(kOne)))
    return raise(vm, exc::TypeError, "a number is required");
  auto* self = make<Count>(vm, cls);
  self->number = start.value_or(kZero);
  self->step = step.value_or(kOne);
  if (self->steps_by_one() && is_int(self->number)) self->number = exact_int(vm, self->number);
  return self;
}

Result<Value> count_next(Vm& vm, Count& self) {
  Value number = self.number;
  self.number = number.is_small() && self.step.is_small()
                    ? make_int(vm, number.as_small() + self.step.as_small())
                    : TRY(binary(vm, BinaryOp::Add, number, self.step));
  return number;
}

Result<Str*> count_repr(Vm& vm, Count& self) {
  Str* number = TRY(repr(vm, self.number));
  if (self.steps_by_one()) return message(vm, "{}({})", self.type().name, number);
  return message(vm, "{}({}, {})", self.type().name, number, TRY(repr(vm, self.step)));
}

Tuple* count_reduce(Vm& vm, Count& self) {
  if (self.step == kOne) return reduction(vm, self.type(), {self.number});
  return reduction(vm, self.type(), {self.number, self.step});
}

constexpr Member kCountMembers[] = {
    constructor<count_new>("start, step"),
    method<count_repr>("__repr__"),
    method<count_reduce>("__reduce__"),
};

Type Count::klass = iterator_type<Count, count_next>(
    "itertools.count", kCountMembers, "start, start + step, start + 2 * step, and so on.");

struct Cycle : Object {
  static Type klass;

  Value iterator;  // empty after the first pass
  List* saved;
  size_t index;
  bool has_saved_all;  // though `iterator` may have the rest of a pass
};

Result<Cycle*> cycle_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, Cycle::klass, cls, args, 1, 1));
  Value iterator = TRY(get_iterator(vm, args[0]));
  auto* saved = make<List>(vm);
  auto* self = make<Cycle>(vm, cls);
  self->iterator = iterator;
  self->saved = saved;
  return self;
}

Result<Value> cycle_next(Vm& vm, Cycle& self) {
  if (self.iterator) {
    if (Value item = TRY(next(vm, self.iterator))) {
      if (!self.has_saved_all) self.saved->append(vm, item);
      return item;
    }
    self.iterator = {};
  }
  if (self.saved->size() == 0) return Value();
  if (self.index >= self.saved->size()) self.index = 0;
  return self.saved->items[self.index++];
}

Tuple* cycle_reduce(Vm& vm, Cycle& self) {
  if (self.iterator) {
    return reduction(vm, self.type(), {self.iterator},
                     make_pair(vm, self.saved, Value::boolean(self.has_saved_all)));
  }
  auto* rest = make<ListIterator>(vm);
  rest->list = self.saved;
  rest->index = self.index;
  return reduction(vm, self.type(), {rest}, make_pair(vm, self.saved, kTrue));
}

Status cycle_set_state(Vm& vm, Cycle& self, Value state) {
  Values parts = TRY(unpack_state(vm, state, 2, 2));
  if (!is<List>(parts[0]))
    return raise(vm, exc::TypeError, "argument 1 must be list, not {}", type_of(parts[0]));
  self.has_saved_all = TRY(to_index(vm, parts[1], nullptr)) != 0;
  self.saved = as<List>(parts[0]);
  self.index = 0;
  return {};
}

constexpr Member kCycleMembers[] = {
    constructor<cycle_new>(),
    method<cycle_reduce>("__reduce__"),
    method<cycle_set_state>("__setstate__"),
};

Type Cycle::klass = iterator_type<Cycle, cycle_next>("itertools.cycle", kCycleMembers,
                                                     "The items of the iterable, over and over.");

struct Repeat : Object {
  static Type klass;

  Value item;
  bool is_endless;
  size_t remaining;
};

Repeat* repeat_new(Vm& vm, Type& cls, Value item, Optional<int64_t> times) {
  auto* self = make<Repeat>(vm, cls);
  self->item = item;
  self->is_endless = !times.given;
  self->remaining = times.value < 0 ? 0 : static_cast<size_t>(times.value);
  return self;
}

Result<Value> repeat_next(Vm&, Repeat& self) {
  if (self.is_endless) return self.item;
  if (self.remaining == 0) return Value();
  --self.remaining;
  return self.item;
}

Result<Str*> repeat_repr(Vm& vm, Repeat& self) {
  Str* item = TRY(repr(vm, self.item));
  if (self.is_endless) return message(vm, "{}({})", self.type().name, item);
  return message(vm, "{}({}, {})", self.type().name, item, self.remaining);
}

Result<size_t> repeat_length_hint(Vm& vm, Repeat& self) {
  if (self.is_endless) return raise(vm, exc::TypeError, "len() of unsized object");
  return self.remaining;
}

Tuple* repeat_reduce(Vm& vm, Repeat& self) {
  if (self.is_endless) return reduction(vm, self.type(), {self.item});
  return reduction(vm, self.type(), {self.item, size_value(vm, self.remaining)});
}

constexpr Member kRepeatMembers[] = {
    constructor<repeat_new>("object, times"),
    method<repeat_repr>("__repr__"),
    method<repeat_length_hint>("__length_hint__"),
    method<repeat_reduce>("__reduce__"),
};

Type Repeat::klass = iterator_type<Repeat, repeat_next>(
    "itertools.repeat", kRepeatMembers, "The object, so many times or without end.");

const NativeModule kModule{"itertools", {}, add_types<Count::klass, Cycle::klass, Repeat::klass>};

}  // namespace
}  // namespace stockade::py
