// The iterators that pass on some of their items: takewhile, dropwhile, filterfalse, compress and
// islice. starmap is here too, as it has the same parts.
#include "interp/modules/itertools/support.h"

namespace stockade::py {
namespace {

struct WithFunction : Object {
  Value function;
  Value iterator;
  bool has_switched;  // the function has been false once, for takewhile and dropwhile
};
struct TakeWhile : WithFunction {
  static Type klass;
};
struct DropWhile : WithFunction {
  static Type klass;
};
struct FilterFalse : WithFunction {
  static Type klass;
};
struct StarMap : WithFunction {
  static Type klass;
};

template <class T>
Result<T*> with_function_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, T::klass, cls, args, 2, 2));
  Value iterator = TRY(get_iterator(vm, args[1]));
  auto* self = make<T>(vm, cls);
  self->function = args[0];
  self->iterator = iterator;
  return self;
}

template <class T>
Tuple* with_function_reduce(Vm& vm, T& self) {
  return reduction(vm, self.type(), {self.function, self.iterator},
                   self.has_switched ? kTrue : Value());
}

template <class T>
void set_switched(Vm&, T& self, bool has_switched) {
  self.has_switched = has_switched;
}

template <class T>
constexpr Member kPlainMembers[2] = {
    constructor<with_function_new<T>>(),
    method<with_function_reduce<T>>("__reduce__"),
};
template <class T>
constexpr Member kSwitchingMembers[3] = {
    kPlainMembers<T>[0],
    kPlainMembers<T>[1],
    method<set_switched<T>>("__setstate__"),
};

Result<Value> take_while_next(Vm& vm, TakeWhile& self) {
  Value item = self.has_switched ? Value() : TRY(next(vm, self.iterator));
  Value verdict = item ? TRY(call_in_next(vm, self.function, {item})) : Value();
  if (!verdict) return Value();
  if (TRY(is_true(vm, verdict))) return item;
  self.has_switched = true;
  return Value();
}

// The next item that `function` is false of.
Result<Value> next_false(Vm& vm, Value iterator, Value function) {
  while (Value item = TRY(next(vm, iterator))) {
    Value verdict = function ? TRY(call_in_next(vm, function, {item})) : item;
    if (!verdict) break;
    if (!TRY(is_true(vm, verdict))) return item;
  }
  return Value();
}

Result<Value> drop_while_next(Vm& vm, DropWhile& self) {
  if (self.has_switched) return next(vm, self.iterator);
  Value item = TRY(next_false(vm, self.iterator, self.function));
  if (item) self.has_switched = true;
  return item;
}

Result<Value> filter_false_next(Vm& vm, FilterFalse& self) {
  return next_false(vm, self.iterator, self.function.is_none() ? Value() : self.function);
}

Result<Value> star_map_next(Vm& vm, StarMap& self) {
  Value item = TRY(next(vm, self.iterator));
  return item ? call_in_next(vm, self.function, TRY(to_tuple(vm, item))->items()) : item;
}

Type TakeWhile::klass = iterator_type<TakeWhile, take_while_next>(
    "itertools.takewhile", kSwitchingMembers<TakeWhile>,
    "The items before the first that the predicate is false of.");
Type DropWhile::klass = iterator_type<DropWhile, drop_while_next>(
    "itertools.dropwhile", kSwitchingMembers<DropWhile>,
    "The items from the first that the predicate is false of.");
Type FilterFalse::klass = iterator_type<FilterFalse, filter_false_next>(
    "itertools.filterfalse", kPlainMembers<FilterFalse>,
    "The items that the function is false of, or with None, that are false.");
Type StarMap::klass = iterator_type<StarMap, star_map_next>(
    "itertools.starmap", kPlainMembers<StarMap>, "function(*item) for each item.");

struct Compress : Object {
  static Type klass;

  Value items;
  Value selectors;
};

Result<Compress*> compress_new(Vm& vm, Type& cls, Value data, Value selectors) {
  Tuple* iterators = TRY(iterators_of(vm, {data, selectors}));
  auto* self = make<Compress>(vm, cls);
  self->items = iterators->at(0);
  self->selectors = iterators->at(1);
  return self;
}

Result<Value> compress_next(Vm& vm, Compress& self) {
  while (Value item = TRY(next(vm, self.items))) {
    Value selector = TRY(next(vm, self.selectors));
    if (!selector) break;
    if (TRY(is_true(vm, selector))) return item;
  }
  return Value();
}

Tuple* compress_reduce(Vm& vm, Compress& self) {
  return reduction(vm, self.type(), {self.items, self.selectors});
}

constexpr Member kCompressMembers[] = {
    constructor<compress_new>("data, selectors"),
    method<compress_reduce>("__reduce__"),
};

Type Compress::klass = iterator_type<Compress, compress_next>(
    "itertools.compress", kCompressMembers, "The items whose selectors are true.");

struct IteratorSlice : Object {
  static constexpr Type& klass = islice_type;
  static constexpr size_t kNoStop = SIZE_MAX;

  Value iterator;  // empty once it is exhausted
  size_t taken;
  size_t wanted;  // the index of the next item to give
  size_t stop;
  size_t step;
};

Result<size_t> slice_number(Vm& vm, Value given, size_t if_none, int64_t least,
                            const char* complaint) {
  if (given.is_none()) return if_none;
  Result<int64_t> number = to_index(vm, given, &exc::OverflowError);
  if (!number.failed() && number.take() >= least) return static_cast<size_t>(number.take());
  if (number.failed()) take_raised(vm);
  return raise(vm, exc::ValueError, complaint);
}

Result<IteratorSlice*> slice_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, islice_type, cls, args, 2, 4));
  size_t stop = TRY(slice_number(
      vm, args[args.count == 2 ? 1 : 2], IteratorSlice::kNoStop, 0,
      "Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize."));
  size_t start =
      TRY(slice_number(vm, args.count == 2 ? kNone : args[1], 0, 0,
                       "Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize."));
  size_t step = TRY(slice_number(vm, args.count == 4 ? args[3] : kNone, 1, 1,
                                 "Step for islice() must be a positive integer or None."));
  Value iterator = TRY(get_iterator(vm, args[0]));
  auto* self = make<IteratorSlice>(vm, cls);
  self->iterator = iterator;
  self->wanted = start;
  self->stop = stop;
  self->step = step;
  return self;
}

Result<Value> next_wanted(Vm& vm, IteratorSlice& self, Value iterator) {
  for (; self.taken < self.wanted; ++self.taken) {
    if (!TRY(next(vm, iterator))) return Value();
  }
  if (self.taken >= self.stop) return Value();
  Value item = TRY(next(vm, iterator));
  ++self.taken;
  size_t following = saturating_add(self.wanted, self.step);
  self.wanted = following < self.stop ? following : self.stop;
  return item;
}

Result<Value> slice_next(Vm& vm, IteratorSlice& self) {
  if (!self.iterator) return Value();
  Result<Value> item = next_wanted(vm, self, self.iterator);
  if (item.failed() || !item.take()) self.iterator = {};
  return item;
}

Tuple* slice_reduce(Vm& vm, IteratorSlice& self) {
  if (!self.iterator) return reduction(vm, self.type(), {empty_tuple, kZero});
  Value stop = self.stop == IteratorSlice::kNoStop ? kNone : size_value(vm, self.stop);
  return reduction(vm, self.type(),
                   {self.iterator, size_value(vm, self.wanted), stop, size_value(vm, self.step)},
                   size_value(vm, self.taken));
}

void slice_set_state(Vm&, IteratorSlice& self, int64_t taken) {
  self.taken = static_cast<size_t>(taken);
}

constexpr Member kSliceMembers[] = {
    constructor<slice_new>(),
    method<slice_reduce>("__reduce__"),
    method<slice_set_state>("__setstate__"),
};

const NativeModule kModule{"itertools",
                           {},
                           add_types<TakeWhile::klass, DropWhile::klass, FilterFalse::klass,
                                     StarMap::klass, Compress::klass, islice_type>};

}  // namespace

Type islice_type = iterator_type<IteratorSlice, slice_next>(
    "itertools.islice", kSliceMembers,
    "islice(iterable, stop) or islice(iterable, start, stop[, step]): a slice of any iterable.");

}  // namespace stockade::py
