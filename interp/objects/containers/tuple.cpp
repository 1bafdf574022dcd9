#include "interp/objects/containers/tuple.h"

#include "interp/objects/containers/sequence.h"

namespace stockade::py {
namespace {

// The mixing is xxHash's, with CPython's constants, so that sets of tuples keep CPython's order.
class TupleHasher {
 public:
  void add(int64_t item) {
    state_ = __builtin_rotateleft64(state_ + static_cast<uint64_t>(item) * kPrime2, 31) * kPrime1;
  }
  int64_t finish(size_t length) const {
    auto hash = static_cast<int64_t>(state_ + (length ^ kPrime5 ^ 3527539));
    return hash == -1 ? 1546275796 : hash;
  }

 private:
  static constexpr uint64_t kPrime1 = 11400714785074694791U;
  static constexpr uint64_t kPrime2 = 14029467366897019727U;
  static constexpr uint64_t kPrime5 = 2870177450012600261U;

  uint64_t state_ = kPrime5;
};

[[gnu::noinline]] Result<int64_t> hash_any_items(Vm& vm, Values items) {
  if (vm.native_stack_is_low()) return raise_recursion_error(vm, " while hashing");
  TupleHasher hasher;
  for (Value item : items) {
    vm.poll();
    hasher.add(item.is_tagged_float() ? float_hash(item.as_tagged_float())
                                      : TRY(hash_key(vm, item)));
  }
  return hasher.finish(items.size());
}

Result<Tuple*> tuple_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, Tuple::klass, cls, args, 0, 1));
  Tuple* items = args.count == 0 ? &empty_tuple : TRY(to_tuple(vm, args[0]));
  if (&cls == &Tuple::klass) return items;
  if (!cls.has(kHeapType))  // a struct sequence, whose fields must all be there
    return raise(vm, exc::TypeError, "tuple.__new__({}) is not safe, use {}.__new__()", cls, cls);
  auto* tuple = make<Tuple>(vm, cls, items->size() * sizeof(Value));
  tuple->count = items->count;
  // No poll: the finalizer of a subclass must not find empty items.
  __builtin_memcpy(tuple->items().data(), items->items().data(), items->size() * sizeof(Value));
  return tuple;
}

Result<Str*> tuple_repr(Vm& vm, Tuple& self) {
  ReprScope scope(vm, self);
  if (scope.is_cycle() && self.size() != 0) return "(...)"_s;
  StrBuilder text(vm);
  text.add('(');
  TRY(add_reprs(vm, text, self));
  text.add(self.size() == 1 ? ",)" : ")");
  return text.finish();
}

template <CompareOp kOp>
Result<Value> tuple_comparison(Vm& vm, Tuple& self, Value other) {
  if (!is<Tuple>(other)) return kNotImplemented;
  return tuple_compare(vm, kOp, self, *as<Tuple>(other));
}

Result<Value> tuple_get_item(Vm& vm, Tuple& self, Value key) {
  if (Slice* slice = try_as<Slice>(key)) return tuple_slice(vm, self, TRY(slice->bounds(vm)));
  size_t at = TRY(position_of(vm, self, key));
  if (at >= self.size()) return raise(vm, exc::IndexError, "tuple index out of range");
  return self.at(at);
}

Value tuple_add(Vm& vm, Tuple& self, Value other) {
  Tuple* right = try_as<Tuple>(other);
  if (right == nullptr) return kNotImplemented;
  if (right->size() == 0 && is_exact<Tuple>(self)) return self;
  if (self.size() == 0 && is_exact<Tuple>(right)) return right;
  Tuple* sum = Tuple::blank(vm, self.size() + right->size());
  copy_items(vm, sum->items(), self.items());
  copy_items(vm, sum->items().from(self.size()), right->items());
  return sum;
}

Result<Value> tuple_multiply(Vm& vm, Tuple& self, Value times) {
  if (!has_index(times)) return kNotImplemented;
  size_t count = TRY(repeat_count(vm, times));
  if (count == 1 && is_exact<Tuple>(self)) return self;
  Tuple* product = Tuple::blank(vm, saturating_multiply(self.size(), count));
  copy_repeated(vm, product->items(), self.items());
  return product;
}

Result<size_t> tuple_index(Vm& vm, Tuple& self, Value wanted, Optional<SearchBound> start,
                           Optional<SearchBound> stop) {
  size_t at = TRY(find_between(vm, self, wanted, start, stop));
  if (at == kNotFound) return raise(vm, exc::ValueError, "tuple.index(x): x not in tuple");
  return at;
}

TupleIterator* tuple_iter(Vm& vm, Tuple& self) {
  auto* iterator = make<TupleIterator>(vm);
  iterator->tuple = &self;
  return iterator;
}

Tuple* tuple_new_arguments(Vm& vm, Tuple& self) {
  return Tuple::of(vm, {tuple_slice(vm, self, {0, INT64_MAX, 1})});
}

size_t tuple_sizeof(Vm&, Tuple& self) { return size_with(self, self.size() * sizeof(Value)); }

constexpr Member kMembers[] = {
    constructor<tuple_new>(),
    method<tuple_repr>("__repr__"),
    method<tuple_hash>("__hash__"),
    STOCKADE_COMPARISONS(tuple_comparison),
    method<tuple_iter>("__iter__"),
    method<sequence_length<Tuple>>("__len__"),
    method<tuple_get_item>("__getitem__"),
    method<tuple_add>("__add__"),
    method<tuple_multiply>("__mul__"),
    method<tuple_multiply>("__rmul__"),
    method<sequence_contains<Tuple>>("__contains__"),
    method<tuple_new_arguments>("__getnewargs__"),
    method<tuple_sizeof>("__sizeof__"),
    method<tuple_index>("index"),
    method<sequence_count<Tuple>>("count"),
};

}  // namespace

Type Tuple::klass{{
    .name = "tuple",
    .layout = layout_of<Tuple>(),
    .flags = kSubclassable | kVariableSize | kSequence | kMatchesSelf | kGeneric,
    .members = kMembers,
    .doc = "An immutable sequence, of the items of the iterable if one is given.",
}};

constinit Tuple empty_tuple{{.shape = &Tuple::klass.root, .kind = Kind::Tuple}};

Result<Tuple*> to_tuple(Vm& vm, Value iterable) {
  if (Tuple* tuple = try_exact<Tuple>(iterable)) return tuple;
  List* list = is_exact<List>(iterable) ? as<List>(iterable) : TRY(to_list(vm, iterable));
  return Tuple::of(vm, list->items.view());
}

Result<int64_t> tuple_hash(Vm& vm, Tuple& tuple) {
  constexpr size_t kLongestWithoutPolls = 1024;
  if (tuple.size() > kLongestWithoutPolls) return hash_any_items(vm, tuple.items());
  TupleHasher hasher;
  for (Value item : tuple.items()) {
    int64_t hash = known_hash(item);
    if (hash == -1) return hash_any_items(vm, tuple.items());
    hasher.add(hash);
  }
  return hasher.finish(tuple.size());
}

Value tuple_slice(Vm& vm, Tuple& tuple, SliceBounds bounds) {
  SliceRange range = bounds.over(tuple.size());
  if (range.count == tuple.size() && range.step == 1 && is_exact<Tuple>(tuple)) return tuple;
  Tuple* part = Tuple::blank(vm, range.count);
  copy_slice(vm, part->items(), tuple.items(), range);
  return part;
}

}  // namespace stockade::py
