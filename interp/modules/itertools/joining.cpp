// The iterators that put items together: chain, zip_longest, accumulate, pairwise and batched.
#include "interp/modules/itertools/support.h"

namespace stockade::py {
namespace {

struct Chain : Object {
  static Type klass;

  Value sources;  // an iterator of iterables; empty once it is exhausted
  Value active;   // may be empty
};

Result<Chain*> chain_from_iterable(Vm& vm, Type& cls, Value iterables) {
  Value sources = TRY(get_iterator(vm, iterables));
  auto* self = make<Chain>(vm, cls);
  self->sources = sources;
  return self;
}

Result<Chain*> chain_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, Chain::klass, cls, args, 0, SIZE_MAX));
  return chain_from_iterable(vm, cls, Tuple::of(vm, args.positional()));
}

Result<Value> next_source(Vm& vm, Value sources) {
  Value iterable = TRY(next(vm, sources));
  return iterable ? get_iterator(vm, iterable) : iterable;
}

Result<Value> chain_next(Vm& vm, Chain& self) {
  while (self.sources) {
    if (!self.active) {
      Result<Value> source = next_source(vm, self.sources);
      if (source.failed() || !source.take()) {
        self.sources = {};
        return source;
      }
      self.active = source.take();
    }
    if (Value item = TRY(next(vm, self.active))) return item;
    self.active = {};
  }
  return Value();
}

Tuple* chain_reduce(Vm& vm, Chain& self) {
  if (!self.sources) return reduction(vm, self.type(), {});
  Value state[] = {self.sources, self.active};
  return reduction(vm, self.type(), {}, Tuple::of(vm, Values(state, self.active ? 2 : 1)));
}

Status chain_set_state(Vm& vm, Chain& self, Value state) {
  Values parts = TRY(unpack_state(vm, state, 1, 2));
  if (!is_iterator(parts[0]) || !is_iterator(parts.back()))
    return raise(vm, exc::TypeError, "Arguments must be iterators.");
  self.sources = parts[0];
  self.active = parts.size() == 2 ? parts[1] : Value();
  return {};
}

constexpr Member kChainMembers[] = {
    constructor<chain_new>(),
    class_method<chain_from_iterable>("from_iterable"),
    method<chain_reduce>("__reduce__"),
    method<chain_set_state>("__setstate__"),
};

Type Chain::klass = iterator_type<Chain, chain_next>("itertools.chain", kChainMembers,
                                                     "The items of each iterable in turn.",
                                                     kSubclassable | kGeneric);

struct ZipLongest : Object {
  static Type klass;

  Tuple* iterators;  // None for each that has ended
  size_t active;
  Value filler;
};

Result<ZipLongest*> zip_longest_new(Vm& vm, Type& cls, Args args) {
  Value filler[] = {kNone};
  TRY(bind_keywords(vm, "zip_longest", args, {"fillvalue"_s}, filler));
  Tuple* iterators = TRY(iterators_of(vm, args.positional()));
  auto* self = make<ZipLongest>(vm, cls);
  self->iterators = iterators;
  self->active = iterators->size();
  self->filler = filler[0];
  return self;
}

Result<Value> zip_longest_next(Vm& vm, ZipLongest& self) {
  if (self.active == 0) return Value();
  Tuple* row = Tuple::blank(vm, self.iterators->size());
  for (size_t i = 0; i < row->size(); ++i) {
    vm.poll_at(i);
    Value& iterator = self.iterators->at(i);
    Result<Value> item = iterator.is_none() ? self.filler : next(vm, iterator);
    if (item.failed() || (!item.take() && self.active <= 1)) {
      self.active = 0;
      return item;
    }
    if (!item.take()) {
      iterator = kNone;
      --self.active;
    }
    row->at(i) = item.take().value_or(self.filler);
  }
  return row;
}

Tuple* zip_longest_reduce(Vm& vm, ZipLongest& self) {
  Tuple* sources = Tuple::of(vm, self.iterators->items());
  for (Value& source : sources->items()) source = source.is_none() ? empty_tuple : source;
  return Tuple::of(vm, {self.type(), sources, self.filler});
}

void zip_longest_set_state(Vm&, ZipLongest& self, Value filler) { self.filler = filler; }

constexpr Member kZipLongestMembers[] = {
    constructor<zip_longest_new>(),
    method<zip_longest_reduce>("__reduce__"),
    method<zip_longest_set_state>("__setstate__"),
};

Type ZipLongest::klass = iterator_type<ZipLongest, zip_longest_next>(
    "itertools.zip_longest", kZipLongestMembers,
    "Like zip(), but it ends with the longest iterable, and gives fillvalue for the others.");

struct Accumulate : Object {
  static Type klass;

  Value iterator;
  Value function;  // None for addition
  Value total;     // these two may be empty
  Value initial;
};

Result<Accumulate*> accumulate_new(Vm& vm, Type& cls, Value iterable, Optional<Value> function,
                                   OrNone<Value> initial) {
  Value iterator = TRY(get_iterator(vm, iterable));
  auto* self = make<Accumulate>(vm, cls);
  self->iterator = iterator;
  self->function = function.value_or(kNone);
  self->initial = initial.value;
  return self;
}

Result<Value> accumulate_next(Vm& vm, Accumulate& self) {
  if (self.initial) return self.total = std::exchange(self.initial, Value());
  Value item = TRY(next(vm, self.iterator));
  if (item && self.total) {
    item = TRY(self.function.is_none() ? binary(vm, BinaryOp::Add, self.total, item)
                                       : call_in_next(vm, self.function, {self.total, item}));
  }
  if (item) self.total = item;
  return item;
}

Result<Tuple*> accumulate_reduce(Vm& vm, Accumulate& self) {
  if (self.initial)
    return reduction(vm, self.type(),
                     {chain_after(vm, self.initial, self.iterator), self.function});
  if (!self.total.is_none())
    return reduction(vm, self.type(), {self.iterator, self.function}, self.total);
  // A state of None means that there is none, so start again from that total, and skip it.
  Value again = TRY(call(vm, self.type(), {chain_after(vm, kNone, self.iterator), self.function}));
  return reduction(vm, islice_type, {again, kOne, kNone});
}

void accumulate_set_state(Vm&, Accumulate& self, Value total) { self.total = total; }

constexpr Member kAccumulateMembers[] = {
    constructor<accumulate_new>("iterable, func, *, initial"),
    method<accumulate_reduce>("__reduce__"),
    method<accumulate_set_state>("__setstate__"),
};

Type Accumulate::klass = iterator_type<Accumulate, accumulate_next>(
    "itertools.accumulate", kAccumulateMembers, "Running totals, by addition or by func.");

struct Pairwise : Object {
  static Type klass;

  Value iterator;  // empty once it is exhausted
  Value previous;
};

Result<Pairwise*> pairwise_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, Pairwise::klass, cls, args, 1, 1));
  Value iterator = TRY(get_iterator(vm, args[0]));
  auto* self = make<Pairwise>(vm, cls);
  self->iterator = iterator;
  return self;
}

Result<Value> pairwise_next(Vm& vm, Pairwise& self) {
  Value iterator = self.iterator;
  if (!iterator) return Value();
  Value first = self.previous ? self.previous : TRY(next(vm, iterator));
  Value second = first ? TRY(next(vm, iterator)) : first;
  self.previous = second;
  if (second) return make_pair(vm, first, second);
  return self.iterator = Value();
}

constexpr Member kPairwiseMembers[] = {constructor<pairwise_new>()};

Type Pairwise::klass = iterator_type<Pairwise, pairwise_next>(
    "itertools.pairwise", kPairwiseMembers, "Each item paired with the one after it.");

struct Batched : Object {
  static Type klass;

  Value iterator;  // empty once it is exhausted
  size_t size;
  bool strict;
};

Result<Batched*> batched_new(Vm& vm, Type& cls, Value iterable, int64_t size,
                             Optional<bool> strict) {
  if (size < 1) return raise(vm, exc::ValueError, "n must be at least one");
  Value iterator = TRY(get_iterator(vm, iterable));
  auto* self = make<Batched>(vm, cls);
  self->iterator = iterator;
  self->size = static_cast<size_t>(size);
  self->strict = strict.value;
  return self;
}

Result<Value> batched_next(Vm& vm, Batched& self) {
  Vector<Value> batch;
  while (self.iterator && batch.size() < self.size) {
    if (Value item = TRY(next(vm, self.iterator))) {
      batch.push(vm, item);
    } else {
      self.iterator = {};
    }
  }
  if (batch.empty()) return Value();
  if (self.strict && batch.size() < self.size)
    return raise(vm, exc::ValueError, "batched(): incomplete batch");
  return Tuple::of(vm, batch.view());
}

constexpr Member kBatchedMembers[] = {constructor<batched_new>("iterable, n, *, strict")};

Type Batched::klass = iterator_type<Batched, batched_next>(
    "itertools.batched", kBatchedMembers, "Tuples of n items, of which the last may be shorter.");

const NativeModule kModule{
    "itertools",
    {},
    add_types<Chain::klass, ZipLongest::klass, Accumulate::klass, Pairwise::klass, Batched::klass>};

}  // namespace

Value chain_after(Vm& vm, Value item, Value iterator) {
  auto* sources = make<TupleIterator>(vm);
  sources->tuple = make_pair(vm, Tuple::of(vm, {item}), iterator);
  auto* chain = make<Chain>(vm);
  chain->sources = sources;
  return chain;
}

}  // namespace stockade::py
