#include "interp/modules/collections/deque.h"

#include "interp/objects/containers/sequence.h"

namespace stockade::py {
namespace {

bool is_full(const Deque& deque) { return deque.is_bounded && deque.size() >= deque.bound; }

void deque_append(Vm& vm, Deque& self, Value item) {
  if (is_full(self)) {
    if (self.size() == 0) return;
    self.items.pop_front();
  }
  self.items.push_back(vm, item);
}

void deque_append_left(Vm& vm, Deque& self, Value item) {
  if (is_full(self)) {
    if (self.size() == 0) return;
    self.items.pop_back();
  }
  self.items.push_front(vm, item);
}

template <Value (Ring::*kPop)()>
Result<Value> deque_pop(Vm& vm, Deque& self) {
  if (self.size() == 0) return raise(vm, exc::IndexError, "pop from an empty deque");
  self.items.shrink(vm);
  return (self.items.*kPop)();
}

template <void (*kAppend)(Vm&, Deque&, Value)>
Status deque_extend(Vm& vm, Deque& self, Value iterable) {
  Iteration each = TRY(iterate(vm, iterable == self ? TRY(to_list(vm, self)) : iterable));
  while (Value item = TRY(each.next(vm))) kAppend(vm, self, item);
  return {};
}

void deque_clear(Vm&, Deque& self) {
  if (self.size() != 0) self.items.clear();
}

Status deque_init(Vm& vm, Deque& self, Optional<Value> iterable, OrNone<Value> max_length) {
  int64_t bound = 0;
  if (max_length.given) {
    if (!is_int(max_length.value)) return raise(vm, exc::TypeError, "an integer is required");
    bound = TRY(to_index(vm, max_length.value, &exc::OverflowError));
    if (bound < 0) return raise(vm, exc::ValueError, "maxlen must be non-negative");
  }
  self.is_bounded = max_length.given;
  self.bound = static_cast<size_t>(bound);
  deque_clear(vm, self);
  return iterable.given ? deque_extend<deque_append>(vm, self, iterable.value) : Status();
}

Value deque_max_length(Vm& vm, Deque& self) {
  return self.is_bounded ? make_int(vm, static_cast<int64_t>(self.bound)) : kNone;
}

Result<Deque*> deque_copy(Vm& vm, Deque& self) {
  Value arguments[] = {self, deque_max_length(vm, self)};
  Value copy = TRY(call(vm, self.type(), Values(arguments, self.is_bounded ? 2 : 1)));
  if (is<Deque>(copy)) return as<Deque>(copy);
  return raise(vm, exc::TypeError, "{}() must return a deque, not {}", self.type(), type_of(copy));
}

Result<Deque*> deque_add(Vm& vm, Deque& self, Value other) {
  if (!is<Deque>(other)) {
    return raise(vm, exc::TypeError, "can only concatenate deque (not \"{}\") to deque",
                 type_of(other));
  }
  Deque* sum = TRY(deque_copy(vm, self));
  TRY(deque_extend<deque_append>(vm, *sum, other));
  return sum;
}

Result<Value> deque_add_in_place(Vm& vm, Deque& self, Value other) {
  TRY(deque_extend<deque_append>(vm, self, other));
  return self;
}

void repeat(Vm& vm, Deque& deque, size_t times) {
  size_t size = deque.size();
  if (times == 0 || size == 0) return deque_clear(vm, deque);
  if (deque.is_bounded && times > deque.bound / size + 1) times = deque.bound / size + 1;
  size_t total = saturating_multiply(size, times);
  deque.items.reserve(vm, deque.is_bounded && deque.bound < total ? deque.bound : total);
  for (size_t i = size; i < total; ++i) {
    vm.poll_at(i);
    deque_append(vm, deque, deque.items[deque.size() - size]);
  }
}

template <bool kInPlace>
Result<Value> deque_multiply(Vm& vm, Deque& self, Value times) {
  if (!has_index(times)) return kNotImplemented;
  size_t count = TRY(repeat_count(vm, times));
  Deque* product = kInPlace ? &self : TRY(deque_copy(vm, self));
  repeat(vm, *product, count);
  return product;
}

// The first index in [start, stop) that holds `wanted`, or kNotFound.
Result<size_t> search(Vm& vm, Deque& deque, Value wanted, size_t start, size_t stop,
                      Type& if_mutated = exc::RuntimeError) {
  uint64_t version = deque.items.version();
  for (size_t i = start; i < stop && i < deque.size(); ++i) {
    vm.poll();
    bool found = TRY(is_equal(vm, deque.items[i], wanted));
    if (deque.items.version() != version) return raise_deque_mutated(vm, if_mutated);
    if (found) return i;
  }
  return kNotFound;
}

Raised raise_missing(Vm& vm, Value wanted) {
  return raise(vm, exc::ValueError, "{} is not in deque", TRY(repr(vm, wanted)));
}

Result<bool> deque_contains(Vm& vm, Deque& self, Value wanted) {
  return TRY(search(vm, self, wanted, 0, SIZE_MAX)) != kNotFound;
}

Result<size_t> deque_count(Vm& vm, Deque& self, Value wanted) {
  size_t found = 0;
  for (size_t at = 0; (at = TRY(search(vm, self, wanted, at, SIZE_MAX))) != kNotFound; ++at)
    ++found;
  return found;
}

Result<size_t> deque_index(Vm& vm, Deque& self, Value wanted, Optional<SearchBound> start,
                           Optional<SearchBound> stop) {
  size_t at = TRY(search(vm, self, wanted, start.value.within(self.size()),
                         stop.value_or({INT64_MAX}).within(self.size())));
  if (at == kNotFound) return raise_missing(vm, wanted);
  return at;
}

Status deque_remove(Vm& vm, Deque& self, Value unwanted) {
  size_t at = TRY(search(vm, self, unwanted, 0, SIZE_MAX, exc::IndexError));
  if (at == kNotFound) return raise_missing(vm, unwanted);
  self.items.erase(at);
  return {};
}

Status deque_insert(Vm& vm, Deque& self, int64_t index, Value item) {
  if (is_full(self)) return raise(vm, exc::IndexError, "deque already at its maximum size");
  size_t at = SearchBound{index}.within(self.size());
  vm.poll();
  self.items.insert(vm, at < self.size() ? at : self.size(), item);
  return {};
}

void deque_rotate(Vm& vm, Deque& self, Optional<int64_t> steps) {
  auto size = static_cast<int64_t>(self.size());
  if (size <= 1) return;
  int64_t count = steps.value_or(1) % size;
  vm.poll();
  self.items.rotate(vm, static_cast<size_t>(count < 0 ? count + size : count));
}

void deque_reverse(Vm& vm, Deque& self) {
  vm.poll();
  self.items.reverse();
}

Result<size_t> position(Vm& vm, Deque& deque, Value key) {
  if (!key.is_small() && !has_index(key))
    return raise(vm, exc::TypeError, "sequence index must be integer, not '{}'", type_of(key));
  int64_t index = TRY(to_index(vm, key, &exc::IndexError));
  size_t at = static_cast<size_t>(index) + (index < 0 ? deque.size() : 0);
  if (at >= deque.size()) return raise(vm, exc::IndexError, "deque index out of range");
  return at;
}

Result<Value> deque_get_item(Vm& vm, Deque& self, Value key) {
  return self.items[TRY(position(vm, self, key))];
}

Status deque_set_item(Vm& vm, Deque& self, Value key, Value value) {
  self.items[TRY(position(vm, self, key))] = value;
  return {};
}

Status deque_delete_item(Vm& vm, Deque& self, Value key) {
  vm.poll();
  self.items.erase(TRY(position(vm, self, key)));
  return {};
}

template <CompareOp kOp>
Result<Value> deque_compare(Vm& vm, Deque& self, Value other) {
  if (!is<Deque>(other)) return kNotImplemented;
  List* left = TRY(to_list(vm, self));
  return list_compare(vm, kOp, *left, *TRY(to_list(vm, other)));
}

Result<Str*> deque_repr(Vm& vm, Deque& self) {
  ReprScope scope(vm, self);
  if (scope.is_cycle()) return "[...]"_s;
  Str* items = TRY(repr(vm, TRY(to_list(vm, self))));
  if (!self.is_bounded) return message(vm, "{}({})", self.type().name, items);
  return message(vm, "{}({}, maxlen={})", self.type().name, items, self.bound);
}

Result<Tuple*> deque_reduce(Vm& vm, Deque& self) {
  Value state = TRY(call_method(vm, self, "__getstate__"_s));
  Tuple* arguments =
      self.is_bounded ? make_pair(vm, empty_tuple, deque_max_length(vm, self)) : &empty_tuple;
  return Tuple::of(vm, {self.type(), arguments, state, TRY(get_iterator(vm, self))});
}

size_t deque_sizeof(Vm&, Deque& self) {
  return size_with(self, self.items.capacity() * sizeof(Value));
}

constexpr Member kMembers[] = {
    constructor<new_blank<Deque>>(),
    method<deque_init>("__init__", "iterable, maxlen"),
    method<deque_repr>("__repr__"),
    STOCKADE_COMPARISONS(deque_compare),
    method<deque_iterator>("__iter__"),
    method<deque_reverse_iterator>("__reversed__"),
    method<sequence_length<Deque>>("__len__"),
    method<deque_get_item>("__getitem__"),
    method<deque_set_item>("__setitem__"),
    method<deque_delete_item>("__delitem__"),
    method<deque_contains>("__contains__"),
    method<deque_add>("__add__"),
    method<deque_add_in_place>("__iadd__"),
    method<deque_multiply<false>>("__mul__"),
    method<deque_multiply<false>>("__rmul__"),
    method<deque_multiply<true>>("__imul__"),
    method<deque_copy>("__copy__"),
    method<deque_reduce>("__reduce__"),
    method<deque_sizeof>("__sizeof__"),
    property<deque_max_length>("maxlen"),
    method<deque_append>("append"),
    method<deque_append_left>("appendleft"),
    method<deque_clear>("clear"),
    method<deque_copy>("copy"),
    method<deque_count>("count"),
    method<deque_extend<deque_append>>("extend"),
    method<deque_extend<deque_append_left>>("extendleft"),
    method<deque_index>("index"),
    method<deque_insert>("insert"),
    method<deque_pop<&Ring::pop_back>>("pop"),
    method<deque_pop<&Ring::pop_front>>("popleft"),
    method<deque_remove>("remove"),
    method<deque_reverse>("reverse"),
    method<deque_rotate>("rotate"),
};

const NativeModule kModule{"_collections", {}, add_types<Deque::klass>};

}  // namespace

Type Deque::klass{{
    .name = "collections.deque",
    .layout = layout_of<Deque>(),
    .flags = kSubclassable | kSequence | kWeakReferable | kUnhashable | kGeneric,
    .members = kMembers,
    .doc = "A sequence that is quick to change at both ends. With maxlen, adding at one end drops\n"
           "items from the other.",
}};

}  // namespace stockade::py
