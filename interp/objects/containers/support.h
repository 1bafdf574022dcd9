// Small things that many containers and iterators share.
#pragma once

#include "interp/objects/module.h"
#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {

// "name expected at most 1 argument, got 2"
Status check_count(Vm& vm, MessagePart name, size_t count, size_t least, size_t most);
// For the __new__ of `native`, which takes no keywords but leaves them to a subclass's __init__.
Status check_new_arguments(Vm& vm, Type& native, Type& cls, const Args& args, size_t least,
                           size_t most);
// For a function of any number of positional arguments: puts each keyword in the slot of its name.
Status bind_keywords(Vm& vm, const char* function, const Args& args, Span<Str* const> names,
                     Span<Value> slots);

// A NativeModule's initializer.
template <Type&... kTypes>
Status add_types(Vm& vm, Module& module) {
  (module.add(vm, kTypes), ...);
  return {};
}

// A __new__ that leaves all the work to __init__.
template <class T>
T* new_blank(Vm& vm, Type& cls, Args) {
  return &cls == &T::klass ? make<T>(vm) : make<T>(vm, cls);
}

inline Tuple* make_pair(Vm& vm, Value first, Value second) {
  Tuple* pair = Tuple::blank(vm, 2);
  pair->at(0) = first;
  pair->at(1) = second;
  return pair;
}

inline Value increment(Vm& vm, Value integer) {
  return integer.is_small() ? make_int(vm, integer.as_small() + 1) : int_add(vm, integer, kOne);
}

[[gnu::cold]] Raised raise_key_error(Vm& vm, Value key);

// After a call has failed inside a `next` function, where StopIteration means the end.
inline Result<Value> end_or_raise(Vm& vm) {
  if (catch_raised(vm, exc::StopIteration) != nullptr) return Value();
  return Raised{};
}
inline Result<Value> call_in_next(Vm& vm, Value callee, Values arguments) {
  Result<Value> result = call(vm, callee, arguments);
  return result.failed() ? end_or_raise(vm) : result;
}

// iter() of each.
Result<Tuple*> iterators_of(Vm& vm, Values iterables);
// (first, *rest)
Tuple* prepend(Vm& vm, Value first, Values rest);

// What __reduce__ returns: (callable, arguments), and the state unless it is empty.
Tuple* reduction(Vm& vm, Value callable, Values arguments, Value state = {});
// The builtin that an iterator's __reduce__ names. Finding it may run Python code.
Result<Value> builtin_named(Vm& vm, Str* name);

// __sizeof__, for an object that has a block of its own.
inline size_t size_with(const Object& object, size_t block_bytes) {
  return object.type().instance_size + block_bytes;
}

}  // namespace stockade::py
