// The generic operations on containers and iterators.
#include "interp/objects/attributes.h"
#include "interp/objects/classes/generic_alias.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/range.h"
#include "interp/objects/containers/set.h"
#include "interp/objects/native.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

Result<Value> subscript_class(Vm& vm, Type& type, Value key) {
  if (&type == &Type::klass) return make_generic_alias(vm, type, key);
  Value method = TRY(find_attribute(vm, type, "__class_getitem__"_s));
  if (method && !method.is_none()) return call(vm, method, {key});
  return raise(vm, exc::TypeError, "type '{}' is not subscriptable", type);
}

// What only policy lets a jail see may be withdrawn at any time.
bool may_keep(const Vm& vm, const Object& container) {
  return vm.grants == nullptr || !Grant::covers(vm, container);
}

Result<bool> search_by_iterating(Vm& vm, Value container, Value item) {
  Result<Iteration> started = iterate(vm, container);
  if (started.failed()) {
    if (catch_raised(vm, exc::TypeError) == nullptr) return Raised{};
    return raise(vm, exc::TypeError, "argument of type '{}' is not iterable", type_of(container));
  }
  Iteration items = started.take();
  while (Value candidate = TRY(items.next(vm))) {
    if (TRY(equal(vm, candidate, item))) return true;
  }
  return false;
}

}  // namespace

Result<size_t> length(Vm& vm, Value value) {
  if (auto* list = try_exact<List>(value)) return list->size();
  if (is_exact<Str>(value) || is_exact<Tuple>(value) || is_exact<Dict>(value) ||
      is_exact<Set>(value)) {
    return size_t{value.as_object()->count};
  }
  Value method = type_of(value).special(Special::Len);
  if (!method) return raise(vm, exc::TypeError, "object of type '{}' has no len()", type_of(value));
  Value result = TRY(index(vm, TRY(call_unbound(vm, method, {value}))));
  if (int_sign(result) < 0) return raise(vm, exc::ValueError, "__len__() should return >= 0");
  return static_cast<size_t>(TRY(to_index(vm, result, &exc::OverflowError)));
}

Result<size_t> length_hint(Vm& vm, Value value, size_t fallback) {
  if (type_of(value).special(Special::Len)) {
    Result<size_t> exact = length(vm, value);
    if (!exact.failed() || catch_raised(vm, exc::TypeError) == nullptr) return exact;
  }
  Result<Value> called = call_special(vm, "__length_hint__"_s, {value});
  if (called.failed() && catch_raised(vm, exc::TypeError) != nullptr) return fallback;
  Value hint = TRY(called);
  if (!hint || hint == kNotImplemented) return fallback;
  if (!is_int(hint))
    return raise(vm, exc::TypeError, "__length_hint__ must be an integer, not {}", type_of(hint));
  int64_t size = TRY(to_index(vm, hint, &exc::OverflowError));
  if (size < 0) return raise(vm, exc::ValueError, "__length_hint__() should return >= 0");
  return static_cast<size_t>(size);
}

Result<Value> get_item(Vm& vm, Value container, Value key) {
  if (auto* dict = try_exact<Dict>(container)) return dict_subscript(vm, *dict, key);
  if (Value method = type_of(container).special(Special::GetItem))
    return call_unbound(vm, method, {container, key});
  if (auto* type = try_as<Type>(container)) return subscript_class(vm, *type, key);
  return raise(vm, exc::TypeError, "'{}' object is not subscriptable", type_of(container));
}

Status set_item(Vm& vm, Value container, Value key, Value value) {
  if (auto* dict = try_exact<Dict>(container)) return dict->set(vm, key, value);
  Value method = type_of(container).special(Special::SetItem);
  if (!method)
    return raise(vm, exc::TypeError, "'{}' object does not support item assignment",
                 type_of(container));
  TRY(call_unbound(vm, method, {container, key, value}));
  return {};
}

Status delete_item(Vm& vm, Value container, Value key) {
  const Type& type = type_of(container);
  if (Value method = type.special(Special::DelItem)) {
    TRY(call_unbound(vm, method, {container, key}));
    return {};
  }
  return raise(vm, exc::TypeError, "'{}' object {} support item deletion", type,
               type.special(Special::Len) && has_index(key) ? "doesn't" : "does not");
}

Result<bool> contains(Vm& vm, Value container, Value item) {
  if (auto* dict = try_exact<Dict>(container)) return static_cast<bool>(TRY(dict->get(vm, item)));
  if (is<Set>(container) && !type_of(container).has(kHeapType) && !is<Set>(item)) {
    return as<Set>(container)->contains(vm, item);
  }
  Value method = type_of(container).special(Special::Contains);
  if (!method) return search_by_iterating(vm, container, item);
  if (method.is_none())
    return raise(vm, exc::TypeError, "'{}' object is not a container", type_of(container));
  return is_true(vm, TRY(call_unbound(vm, method, {container, item})));
}

Result<Value> get_iterator(Vm& vm, Value iterable) {
  if (auto* list = try_exact<List>(iterable); list != nullptr && may_keep(vm, *list)) {
    auto* iterator = make<ListIterator>(vm);
    iterator->list = list;
    return iterator;
  }
  if (auto* tuple = try_exact<Tuple>(iterable)) {
    auto* iterator = make<TupleIterator>(vm);
    iterator->tuple = tuple;
    return iterator;
  }
  if (auto* range = try_as<Range>(iterable)) return range_iterator(vm, *range);
  const Type& type = type_of(iterable);
  if (type.next != nullptr && !type.has(kHeapType)) return iterable;
  Value method = type.special(Special::Iter);
  if (!method && type.special(Special::GetItem)) return make_sequence_iterator(vm, iterable);
  if (!method || method.is_none())
    return raise(vm, exc::TypeError, "'{}' object is not iterable", type);
  Value iterator = TRY(call_unbound(vm, method, {iterable}));
  if (is_iterator(iterator)) return iterator;
  return raise(vm, exc::TypeError, "iter() returned non-iterator of type '{}'", type_of(iterator));
}

Result<Value> next_or_raise(Vm& vm, Value iterator) {
  if (Value method = type_of(iterator).special(Special::Next))
    return call_unbound(vm, method, {iterator});
  return raise(vm, exc::TypeError, "'{}' object is not an iterator", type_of(iterator));
}

Result<Value> end_on_stop_iteration(Vm& vm) {
  if (catch_raised(vm, exc::StopIteration) == nullptr) return Raised{};
  return Value();
}

Result<Value> next_slowly(Vm& vm, Value iterator) {
  Result<Value> item = next_or_raise(vm, iterator);
  return item.failed() ? end_on_stop_iteration(vm) : item;
}

}  // namespace stockade::py
