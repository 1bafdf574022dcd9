// The iterators of a deque, which fail once it has changed.
#include "interp/modules/collections/deque.h"
#include "interp/objects/containers/support.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

template <bool kReversed>
struct Walk : Object {
  static Type klass;

  Deque* deque;
  uint64_t version;
  size_t remaining;
};

template <bool kReversed>
Walk<kReversed>* walk_new(Vm& vm, Type&, Deque& deque, Optional<int64_t> skipped) {
  auto* self = make<Walk<kReversed>>(vm);
  size_t passed = skipped.value < 0 ? 0 : static_cast<size_t>(skipped.value);
  self->deque = &deque;
  self->version = deque.items.version();
  self->remaining = passed < deque.size() ? deque.size() - passed : 0;
  return self;
}

template <bool kReversed>
Result<Value> walk_next(Vm& vm, Walk<kReversed>& self) {
  const Ring& items = self.deque->items;
  if (kReversed && self.remaining == 0) return Value();
  if (items.version() != self.version) {
    self.remaining = 0;
    return raise_deque_mutated(vm, exc::RuntimeError);
  }
  if (self.remaining == 0) return Value();
  --self.remaining;
  return items[kReversed ? self.remaining : items.size() - 1 - self.remaining];
}

template <bool kReversed>
size_t walk_length_hint(Vm&, Walk<kReversed>& self) {
  return self.remaining;
}

template <bool kReversed>
Tuple* walk_reduce(Vm& vm, Walk<kReversed>& self) {
  auto passed = static_cast<int64_t>(self.deque->size() - self.remaining);
  return reduction(vm, self.type(), {self.deque, make_int(vm, passed)});
}

template <bool kReversed>
constexpr Member kMembers[3] = {
    constructor<walk_new<kReversed>>(),
    method<walk_length_hint<kReversed>>("__length_hint__"),
    method<walk_reduce<kReversed>>("__reduce__"),
};

template <bool kReversed>
Type Walk<kReversed>::klass{{
    .name = kReversed ? "_collections._deque_reverse_iterator" : "_collections._deque_iterator",
    .layout = layout_of<Walk>(),
    .members = kMembers<kReversed>,
    .next = next_of<Walk, walk_next<kReversed>>,
}};

const NativeModule kModule{"_collections", {}, add_types<Walk<false>::klass, Walk<true>::klass>};

}  // namespace

Value deque_iterator(Vm& vm, Deque& deque) {
  return walk_new<false>(vm, Walk<false>::klass, deque, {});
}

Value deque_reverse_iterator(Vm& vm, Deque& deque) {
  return walk_new<true>(vm, Walk<true>::klass, deque, {});
}

Raised raise_deque_mutated(Vm& vm, Type& error) {
  return raise(vm, error, "deque mutated during iteration");
}

}  // namespace stockade::py
