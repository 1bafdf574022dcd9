// The special methods of objects that stand in for others: guards, boxes and outside objects.
#pragma once

#include "interp/objects/native.h"

namespace stockade::py {

// The generic operation that a special method stands for, on `target`.
Result<Value> perform(Vm& vm, Special which, Value target, const Args& rest);

constexpr bool is_in_place(Special which) {
  return which >= Special::IAdd && which <= Special::IOr;
}

template <class Route, Special kSpecial>
Result<Value> forwarded(Vm& vm, Value self, Args rest) {
  return Route::template forward<kSpecial>(vm, self, rest);
}

// A stand-in is no descriptor, and is neither made nor finalized as its target is.
constexpr bool is_forwarded(Special which) {
  return which != Special::GetAttr && (which < Special::Get || which == Special::Call);
}

template <class Route>
struct ForwardingMembers {
  constexpr ForwardingMembers() {
#define STOCKADE_FORWARD(name, text)         \
  if constexpr (is_forwarded(Special::name)) \
    members[count++] = method<forwarded<Route, Special::name>>("__" #text "__");
    STOCKADE_SPECIALS(STOCKADE_FORWARD)
#undef STOCKADE_FORWARD
  }
  constexpr operator Span<const Member>() const { return {members, count}; }

  Member members[kSpecialCount]{};
  size_t count = 0;
};

// Each calls Route::forward<special>(vm, self, rest), which must check `self`.
template <class Route>
inline constexpr ForwardingMembers<Route> kForwardingMembers;

}  // namespace stockade::py
