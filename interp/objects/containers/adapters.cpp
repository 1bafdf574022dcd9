// The builtin iterators that wrap others: enumerate, zip, map and filter.
#include "interp/objects/containers/adapters.h"

#include "interp/objects/containers/support.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

Result<Enumerate*> enumerate_new(Vm& vm, Type& cls, Value iterable, Optional<Value> start) {
  Value number = start.given ? TRY(index(vm, start.value)) : Value::small(0);
  Value iterator = TRY(get_iterator(vm, iterable));
  auto* self = make<Enumerate>(vm, cls);
  self->iterator = iterator;
  self->number = number;
  return self;
}

Result<Value> enumerate_next(Vm& vm, Enumerate& self) {
  Value item = TRY(next(vm, self.iterator));
  if (!item) return item;
  Tuple* pair = make_pair(vm, self.number, item);
  self.number = increment(vm, self.number);
  return pair;
}

Tuple* enumerate_reduce(Vm& vm, Enumerate& self) {
  return reduction(vm, self.type(), {self.iterator, self.number});
}

constexpr Member kEnumerateMembers[] = {
    constructor<enumerate_new>("iterable, start"),
    method<enumerate_reduce>("__reduce__"),
};

// Puts the next item of each iterator in `items`. Gives how many there were before one ended.
Result<size_t> next_of_each(Vm& vm, Tuple& iterators, Span<Value> items) {
  for (size_t i = 0; i < items.size(); ++i) {
    items[i] = TRY(next(vm, iterators.at(i)));
    if (!items[i]) return i;
  }
  return items.size();
}

Result<Zip*> zip_new(Vm& vm, Type& cls, Args args) {
  Value strict[] = {kFalse};
  TRY(bind_keywords(vm, "zip", args, {"strict"_s}, strict));
  bool is_strict = TRY(is_true(vm, strict[0]));
  Tuple* iterators = TRY(iterators_of(vm, args.positional()));
  auto* self = make<Zip>(vm, cls);
  self->iterators = iterators;
  self->strict = is_strict;
  return self;
}

Raised raise_uneven(Vm& vm, size_t culprit, const char* how) {
  return raise(vm, exc::ValueError, "zip() argument {} is {} than argument{}{}", culprit + 1, how,
               culprit == 1 ? " " : "s 1-", culprit);
}

Result<Value> zip_next(Vm& vm, Zip& self) {
  size_t width = self.iterators->size();
  Tuple* row = Tuple::blank(vm, width);
  size_t filled = TRY(next_of_each(vm, *self.iterators, row->items()));
  if (filled == width && width != 0) return row;
  if (!self.strict) return Value();
  if (filled != 0) return raise_uneven(vm, filled, "shorter");
  for (size_t i = 1; i < width; ++i) {
    if (TRY(next(vm, self.iterators->at(i)))) return raise_uneven(vm, i, "longer");
  }
  return Value();
}

Tuple* zip_reduce(Vm& vm, Zip& self) {
  return reduction(vm, self.type(), self.iterators->items(), self.strict ? kTrue : Value());
}

void zip_set_state(Vm&, Zip& self, bool strict) { self.strict = strict; }

constexpr Member kZipMembers[] = {
    constructor<zip_new>(),
    method<zip_reduce>("__reduce__"),
    method<zip_set_state>("__setstate__"),
};

struct Map : Object {
  static Type klass;

  Value function;
  Tuple* iterators;
};

Result<Map*> map_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, Map::klass, cls, args, 0, SIZE_MAX));
  if (args.count < 2) return raise(vm, exc::TypeError, "map() must have at least two arguments.");
  Tuple* iterators = TRY(iterators_of(vm, args.positional().from(1)));
  auto* self = make<Map>(vm, cls);
  self->function = args[0];
  self->iterators = iterators;
  return self;
}

Result<Value> map_next(Vm& vm, Map& self) {
  constexpr size_t kMostOnStack = 4;
  Value few[kMostOnStack];
  size_t width = self.iterators->size();
  Span<Value> items = width <= kMostOnStack ? Span(few, width) : allocate_array<Value>(vm, width);
  if (TRY(next_of_each(vm, *self.iterators, items)) != width) return Value();
  return call_in_next(vm, self.function, items);
}

Tuple* map_reduce(Vm& vm, Map& self) {
  return make_pair(vm, self.type(), prepend(vm, self.function, self.iterators->items()));
}

constexpr Member kMapMembers[] = {constructor<map_new>(), method<map_reduce>("__reduce__")};

Type Map::klass{{
    .name = "map",
    .layout = layout_of<Map>(),
    .flags = kSubclassable,
    .members = kMapMembers,
    .next = next_of<Map, map_next>,
    .doc = "An iterator of what the function returns for one item of each iterable.",
}};

struct Filter : Object {
  static Type klass;

  Value predicate;  // None for the item's own truth
  Value iterator;
};

Result<Filter*> filter_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, Filter::klass, cls, args, 2, 2));
  Value iterator = TRY(get_iterator(vm, args[1]));
  auto* self = make<Filter>(vm, cls);
  self->predicate = args[0];
  self->iterator = iterator;
  return self;
}

Result<Value> filter_next(Vm& vm, Filter& self) {
  while (Value item = TRY(next(vm, self.iterator))) {
    Value verdict = self.predicate.is_none() ? item : TRY(call_in_next(vm, self.predicate, {item}));
    if (!verdict) break;
    if (TRY(is_true(vm, verdict))) return item;
  }
  return Value();
}

Tuple* filter_reduce(Vm& vm, Filter& self) {
  return reduction(vm, self.type(), {self.predicate, self.iterator});
}

constexpr Member kFilterMembers[] = {
    constructor<filter_new>(),
    method<filter_reduce>("__reduce__"),
};

Type Filter::klass{{
    .name = "filter",
    .layout = layout_of<Filter>(),
    .flags = kSubclassable,
    .members = kFilterMembers,
    .next = next_of<Filter, filter_next>,
    .doc = "An iterator of the items that the function is true of, or with None, that are true.",
}};

const NativeModule kBuiltins{
    "builtins", {}, add_types<Enumerate::klass, Zip::klass, Map::klass, Filter::klass>};

}  // namespace

Type Enumerate::klass{{
    .name = "enumerate",
    .layout = layout_of<Enumerate>(),
    .flags = kSubclassable | kGeneric,
    .members = kEnumerateMembers,
    .next = next_of<Enumerate, enumerate_next>,
    .doc = "An iterator of (number, item) pairs, which counts from start.",
}};

Type Zip::klass{{
    .name = "zip",
    .layout = layout_of<Zip>(),
    .flags = kSubclassable,
    .members = kZipMembers,
    .next = next_of<Zip, zip_next>,
    .doc = "An iterator of tuples that hold one item of each iterable. It ends with the shortest;\n"
           "with strict=True, it raises ValueError unless all are equally long.",
}};

}  // namespace stockade::py
