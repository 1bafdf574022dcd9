// What the iterators of itertools share.
#pragma once

#include "interp/objects/containers/support.h"

namespace stockade::py {

// The class of the iterator T, whose `next` function is kNext.
template <class T, Result<Value> (*kNext)(Vm&, T&)>
Type iterator_type(const char* name, Span<const Member> members, const char* doc,
                   uint32_t flags = kSubclassable) {
  return Type({
      .name = name,
      .layout = layout_of<T>(),
      .flags = flags,
      .members = members,
      .next = next_of<T, kNext>,
      .doc = doc,
  });
}

// The items of the argument of a __setstate__.
inline Result<Values> unpack_state(Vm& vm, Value state, size_t least, size_t most) {
  if (!is<Tuple>(state)) return raise(vm, exc::TypeError, "state is not a tuple");
  TRY(check_count(vm, "__setstate__", as<Tuple>(state)->size(), least, most));
  return Values(as<Tuple>(state)->items());
}

inline Value size_value(Vm& vm, size_t size) { return make_int(vm, static_cast<int64_t>(size)); }

// chain((item,), iterator)
Value chain_after(Vm& vm, Value item, Value iterator);
extern Type islice_type;

}  // namespace stockade::py
