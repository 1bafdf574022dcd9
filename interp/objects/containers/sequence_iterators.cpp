#include "interp/objects/containers/sequence_iterators.h"

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/sequence.h"

namespace stockade::py {
namespace {

size_t clamp_index(int64_t index, size_t most) {
  if (index < 0) return 0;
  return static_cast<size_t>(index) < most ? static_cast<size_t>(index) : most;
}

// Over a list or a tuple, from the front.

List*& source_of(ListIterator& iterator) { return iterator.list; }
Tuple*& source_of(TupleIterator& iterator) { return iterator.tuple; }

template <class Iterator>
Result<Value> forward_next(Vm&, Iterator& self) {
  auto*& source = source_of(self);
  if (source != nullptr && self.index < source->size()) return items_of(*source)[self.index++];
  source = nullptr;
  return Value();
}

template <class Iterator>
size_t forward_length_hint(Vm&, Iterator& self) {
  auto* source = source_of(self);
  return source != nullptr && self.index < source->size() ? source->size() - self.index : 0;
}

template <class Iterator>
Result<Tuple*> forward_reduce(Vm& vm, Iterator& self) {
  Value iter = TRY(builtin_named(vm, "iter"_s));
  if (source_of(self) != nullptr)
    return reduction(vm, iter, {source_of(self)}, to_result(vm, self.index).take());
  return reduction(vm, iter, {is<ListIterator>(self) ? Value(make<List>(vm)) : empty_tuple});
}

template <class Iterator>
void forward_set_state(Vm&, Iterator& self, int64_t index) {
  if (source_of(self) != nullptr) self.index = clamp_index(index, source_of(self)->size());
}

template <class Iterator>
constexpr Member kForwardMembers[3] = {
    method<forward_length_hint<Iterator>>("__length_hint__"),
    method<forward_reduce<Iterator>>("__reduce__"),
    method<forward_set_state<Iterator>>("__setstate__"),
};

// sequence[index], or the empty Value if that is past its end.
Result<Value> item_or_end(Vm& vm, Value sequence, size_t index) {
  Result<Value> item = get_item(vm, sequence, make_int(vm, static_cast<int64_t>(index)));
  if (!item.failed()) return item;
  return catch_raised(vm, exc::IndexError) != nullptr ? Value() : end_or_raise(vm);
}

// Over what has only __getitem__.

struct SequenceIterator : Object {
  static Type klass;

  Value sequence;  // empty once it is exhausted
  size_t index;
};

Result<Value> indexed_next(Vm& vm, SequenceIterator& self) {
  if (!self.sequence) return Value();
  size_t index = self.index;
  if (index == INT64_MAX) return raise(vm, exc::OverflowError, "iter index too large");
  Value item = TRY(item_or_end(vm, self.sequence, index));
  if (item) {
    self.index = index + 1;
  } else {
    self.sequence = {};
  }
  return item;
}

Result<Value> indexed_length_hint(Vm& vm, SequenceIterator& self) {
  if (!self.sequence) return Value::small(0);
  if (!type_of(self.sequence).special(Special::Len)) return kNotImplemented;
  size_t size = TRY(length(vm, self.sequence));
  return to_result(vm, size > self.index ? size - self.index : 0);
}

Result<Tuple*> indexed_reduce(Vm& vm, SequenceIterator& self) {
  Value iter = TRY(builtin_named(vm, "iter"_s));
  if (!self.sequence) return reduction(vm, iter, {empty_tuple});
  return reduction(vm, iter, {self.sequence}, TRY(to_result(vm, self.index)));
}

void indexed_set_state(Vm&, SequenceIterator& self, int64_t index) {
  self.index = clamp_index(index, INT64_MAX);
}

constexpr Member kIndexedMembers[] = {
    method<indexed_length_hint>("__length_hint__"),
    method<indexed_reduce>("__reduce__"),
    method<indexed_set_state>("__setstate__"),
};

// From the back.

struct Backward : Object {
  Value sequence;  // empty once it is exhausted
  size_t remaining;
};
struct Reversed : Backward {
  static constexpr Type& klass = reversed_type;
};
struct ReversedList : Backward {
  static Type klass;
};

Result<size_t> source_length(Vm& vm, Reversed& self) { return length(vm, self.sequence); }
Result<size_t> source_length(Vm&, ReversedList& self) { return as<List>(self.sequence)->size(); }

Result<Value> reversed_list_next(Vm&, ReversedList& self) {
  if (self.sequence && self.remaining - 1 < as<List>(self.sequence)->size())
    return as<List>(self.sequence)->items[--self.remaining];
  self.sequence = {};
  return Value();
}

Result<Value> reversed_next(Vm& vm, Reversed& self) {
  Result<Value> item = Value();
  if (self.sequence && self.remaining != 0) item = item_or_end(vm, self.sequence, --self.remaining);
  if (item.failed() || !item.take()) self.sequence = {};
  return item;
}

Result<Value> reversed_new(Vm& vm, Type& cls, Args args) {
  TRY(check_new_arguments(vm, reversed_type, cls, args, 1, 1));
  Value sequence = args[0];
  if (List* list = try_exact<List>(sequence)) return reversed_list_iterator(vm, *list);
  Value own = TRY(find_special(vm, sequence, "__reversed__"_s));
  if (own && !own.is_none()) return call(vm, own);
  if (own || is<Dict>(sequence) || !type_of(sequence).special(Special::GetItem))
    return raise(vm, exc::TypeError, "'{}' object is not reversible", type_of(sequence));
  size_t size = TRY(length(vm, sequence));
  auto* iterator = make<Reversed>(vm, cls);
  iterator->sequence = sequence;
  iterator->remaining = size;
  return iterator;
}

template <class Iterator>
Result<size_t> backward_length_hint(Vm& vm, Iterator& self) {
  if (!self.sequence) return 0;
  size_t size = TRY(source_length(vm, self));
  return size < self.remaining ? 0 : self.remaining;
}

template <class Iterator>
Result<Tuple*> backward_reduce(Vm& vm, Iterator& self) {
  bool of_list = std::is_same_v<Iterator, ReversedList>;
  Value maker = of_list ? TRY(builtin_named(vm, "reversed"_s)) : self.type();
  if (!self.sequence) return reduction(vm, maker, {of_list ? Value(make<List>(vm)) : empty_tuple});
  return reduction(vm, maker, {self.sequence},
                   make_int(vm, static_cast<int64_t>(self.remaining) - 1));
}

template <class Iterator>
Status backward_set_state(Vm& vm, Iterator& self, int64_t index) {
  if (!self.sequence) return {};
  self.remaining = clamp_index(index < INT64_MAX ? index + 1 : index, TRY(source_length(vm, self)));
  return {};
}

template <class Iterator>
constexpr Member kBackwardMembers[3] = {
    method<backward_length_hint<Iterator>>("__length_hint__"),
    method<backward_reduce<Iterator>>("__reduce__"),
    method<backward_set_state<Iterator>>("__setstate__"),
};
constexpr Member kReversedMembers[] = {constructor<reversed_new>()};

// iter(callable, sentinel)

struct CallableIterator : Object {
  static Type klass;

  Value callable;  // both are empty once it is exhausted
  Value sentinel;
};

Result<Value> callable_next(Vm& vm, CallableIterator& self) {
  if (!self.callable) return Value();
  Value item = TRY(call_in_next(vm, self.callable, {}));
  if (item && self.sentinel && !TRY(equal(vm, self.sentinel, item))) return item;
  self.callable = self.sentinel = {};
  return Value();
}

Result<Tuple*> callable_reduce(Vm& vm, CallableIterator& self) {
  Value iter = TRY(builtin_named(vm, "iter"_s));
  if (!self.callable) return reduction(vm, iter, {empty_tuple});
  return reduction(vm, iter, {self.callable, self.sentinel});
}

constexpr Member kCallableMembers[] = {method<callable_reduce>("__reduce__")};

Type SequenceIterator::klass{{
    .name = "iterator",
    .layout = layout_of<SequenceIterator>(),
    .members = kIndexedMembers,
    .next = next_of<SequenceIterator, indexed_next>,
}};

Type ReversedList::klass{{
    .name = "list_reverseiterator",
    .layout = layout_of<ReversedList>(),
    .members = kBackwardMembers<ReversedList>,
    .next = next_of<ReversedList, reversed_list_next>,
}};

Type CallableIterator::klass{{
    .name = "callable_iterator",
    .layout = layout_of<CallableIterator>(),
    .members = kCallableMembers,
    .next = next_of<CallableIterator, callable_next>,
}};

}  // namespace

Type ListIterator::klass{{
    .name = "list_iterator",
    .layout = layout_of<ListIterator>(),
    .members = kForwardMembers<ListIterator>,
    .next = next_of<ListIterator, forward_next<ListIterator>>,
}};

Type TupleIterator::klass{{
    .name = "tuple_iterator",
    .layout = layout_of<TupleIterator>(),
    .members = kForwardMembers<TupleIterator>,
    .next = next_of<TupleIterator, forward_next<TupleIterator>>,
}};

Type reversed_type{{
    .name = "reversed",
    .layout = layout_of<Reversed>(),
    .flags = kSubclassable,
    .members = kReversedMembers,
    .more_members = kBackwardMembers<Reversed>,
    .next = next_of<Reversed, reversed_next>,
    .doc = "An iterator over the items of a sequence, last first.",
}};

Value make_sequence_iterator(Vm& vm, Value sequence) {
  auto* iterator = make<SequenceIterator>(vm);
  iterator->sequence = sequence;
  return iterator;
}

Value reversed_list_iterator(Vm& vm, List& list) {
  auto* iterator = make<ReversedList>(vm);
  iterator->sequence = list;
  iterator->remaining = list.size();
  return iterator;
}

Value make_callable_iterator(Vm& vm, Value callable, Value sentinel) {
  auto* iterator = make<CallableIterator>(vm);
  iterator->callable = callable;
  iterator->sentinel = sentinel;
  return iterator;
}

}  // namespace stockade::py
