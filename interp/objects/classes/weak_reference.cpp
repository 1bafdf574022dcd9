#include "interp/objects/classes/weak_reference.h"

#include "interp/objects/attributes.h"
#include "interp/objects/lifetime.h"
#include "interp/objects/native.h"

namespace stockade::py {
namespace {

struct Chain {
  const Object* target;  // null if the entry was never used
  WeakLink* first;       // null if it is no longer
};

struct WeakState {
  Span<Chain> table;  // open addressing; the size is a power of two
  size_t filled;
  WeakLink* first_due;
  WeakLink* last_due;

  Chain& entry_for(const Object* target) const {
    size_t at = reinterpret_cast<uintptr_t>(target) * 0x9E3779B97F4A7C15 >> 32;
    for (;; ++at) {
      Chain& entry = table[at & (table.size() - 1)];
      if (entry.target == target || entry.target == nullptr) return entry;
    }
  }

  void make_room(Vm& vm) {
    if ((filled + 1) * 4 <= table.size() * 3) return;
    size_t live = 0;
    for (Chain entry : table) live += entry.first != nullptr ? 1 : 0;
    size_t size = 16;
    while (size < live * 2 + 2) size *= 2;
    WeakState grown = {.table = allocate_array<Chain>(vm, size, Contents::Data)};
    for (size_t i = 0; i < table.size(); ++i) {
      vm.poll_at(i);
      if (table[i].first == nullptr) continue;
      grown.entry_for(table[i].target) = table[i];
      ++grown.filled;
    }
    table = grown.table;
    filled = grown.filled;
  }

  void queue_callback(WeakLink& link) {
    (first_due == nullptr ? first_due : last_due->next_due) = &link;
    last_due = &link;
  }
};

// The links that can be shared stay at the front of a chain: at most a reference and a proxy.
bool is_shareable(const WeakLink& link) { return !link.callback && link.type().is_shared(); }

void clear_dead_targets(Vm& vm, Marker& marker) {
  auto* state = vm.existing_state<WeakState>();
  if (state == nullptr) return;
  for (Chain& chain : state->table) {
    if (chain.first == nullptr || marker.is_marked(chain.target)) continue;
    while (WeakLink* link = chain.first) {
      chain.first = link->next.get();
      link->next = {};
      link->target = {};
      if (link->callback && marker.is_marked(link)) state->queue_callback(*link);
    }
  }
  if (state->first_due != nullptr) vm.interrupt.raise(Interrupt::kHousekeeping);
}

void drop_dead_links(Vm& vm, Marker& marker) {
  auto* state = vm.existing_state<WeakState>();
  if (state == nullptr) return;
  auto first_live = [&](WeakLink* link) {
    while (link != nullptr && !marker.is_marked(link)) link = link->next.get();
    return link;
  };
  for (Chain& chain : state->table) {
    chain.first = first_live(chain.first);
    for (WeakLink* link = chain.first; link != nullptr; link = link->next.get())
      link->next.set(first_live(link->next.get()));
  }
}

const CollectionHook kClearTargets{CollectionHook::Stage::BeforeFinalizers, clear_dead_targets};
const CollectionHook kDropLinks{CollectionHook::Stage::AfterFinalizers, drop_dead_links};

Status check_arguments(Vm& vm, const Args& args, const char* function) {
  if (args.count == 1 || args.count == 2) return {};
  return raise(vm, exc::TypeError, "{} expected {}, got {}", function,
               args.count == 0 ? "at least 1 argument" : "at most 2 arguments", args.count);
}

// Keywords are left to a subclass's __init__.
Result<WeakLink*> reference_new(Vm& vm, Type& type, Args args) {
  TRY(check_arguments(vm, args, "__new__"));
  return make_weak_link(vm, type, args[0],
                        args.count == 2 && !args[1].is_none() ? args[1] : Value());
}

Status reference_init(Vm& vm, WeakReference&, Args args) {
  if (args.keyword_count() != 0)
    return raise(vm, exc::TypeError, "ref() takes no keyword arguments");
  return check_arguments(vm, args, "__init__");
}

[[gnu::noinline]] bool has_target(const WeakReference& self) {
  return self.target.get() != nullptr;
}

Object* reference_call(Vm& vm, WeakReference& self) {
  if (vm.watches_lifetimes && has_target(self)) [[unlikely]]
    collect_promptly(vm);
  return self.target.get();
}
Value reference_callback(Vm&, WeakReference& self) { return self.callback.value_or(kNone); }

Result<int64_t> reference_hash(Vm& vm, WeakReference& self) {
  if (self.flags != 0) return self.cached_hash;
  ENTER_RECURSION(vm, " while hashing");
  if (self.target.get() == nullptr) return raise(vm, exc::TypeError, "weak object has gone away");
  self.cached_hash = TRY(hash(vm, self.target.get()));
  self.flags = 1;
  return self.cached_hash;
}

template <CompareOp kOp>
Result<Value> reference_compare(Vm& vm, WeakReference& self, Value other) {
  if (!is<WeakReference>(other)) return kNotImplemented;
  Object* left = self.target.get();
  Object* right = as<WeakReference>(other)->target.get();
  if (left != nullptr && right != nullptr) return compare(vm, kOp, left, right);
  return Value::boolean((other == self) == (kOp == CompareOp::Eq));
}

Result<Str*> reference_repr(Vm& vm, WeakReference& self) {
  Object* target = self.target.get();
  if (target == nullptr) return message(vm, "<weakref at {}; dead>", Address{self});
  auto* name = try_as<Str>(TRY(find_attribute(vm, target, "__name__"_s)).value_or(kNone));
  return message(vm, "<weakref at {}; to '{}' at {}{}>", Address{self}, target->type(),
                 Address{target}, name != nullptr ? message(vm, " ({})", name) : &empty_str);
}

constexpr Member kMembers[] = {
    constructor<reference_new>(),
    method<reference_init>("__init__"),
    method<reference_call>("__call__"),
    method<reference_hash>("__hash__"),
    method<reference_compare<CompareOp::Eq>>("__eq__"),
    method<reference_compare<CompareOp::Ne>>("__ne__"),
    method<reference_repr>("__repr__"),
    property<reference_callback>("__callback__"),
};

}  // namespace

Type WeakReference::klass{{
    .name = "weakref.ReferenceType",
    .layout = layout_of<WeakReference>(),
    .flags = kSubclassable | kGeneric,
    .members = kMembers,
}};

Result<WeakLink*> make_weak_link(Vm& vm, Type& type, Value target, Value callback) {
  if (!type_of(target).has(kWeakReferable) || !target.is_object())
    return raise(vm, exc::TypeError, "cannot create weak reference to '{}' object",
                 type_of(target));
  // A program's own instance, as against the classes and functions that the library keeps track of.
  if (!vm.watches_lifetimes && is<Instance>(target) &&
      type_of(target).lookup(vm, "__module__"_s) == "__main__"_s) {
    watch_lifetimes(vm);
  }
  WeakLink* first = callback ? nullptr : first_weak_reference(vm, target);
  for (WeakLink* link = first; link != nullptr && is_shareable(*link); link = link->next.get()) {
    if (&link->type() == &type) return link;
  }
  auto& state = vm.state<WeakState>();
  auto* link = make<WeakLink>(vm, type);
  state.make_room(vm);
  link->target.set(target.as_object());
  link->callback = callback;

  Chain& chain = state.entry_for(target.as_object());
  if (chain.target == nullptr) ++state.filled;
  chain.target = target.as_object();
  WeakLink* before = nullptr;
  WeakLink* after = chain.first;
  bool goes_first = is_shareable(*link) && is_exact<WeakReference>(link);
  for (; !goes_first && after != nullptr && is_shareable(*after); after = after->next.get())
    before = after;
  link->next.set(after);
  if (before != nullptr) {
    before->next.set(link);
  } else {
    chain.first = link;
  }
  return link;
}

WeakLink* first_weak_reference(Vm& vm, Value target) {
  auto* state = vm.existing_state<WeakState>();
  if (state == nullptr || state->table.empty() || !target.is_object()) return nullptr;
  return state->entry_for(target.as_object()).first;
}

bool has_weak_callbacks_due(const Jail& jail) {
  const auto* state = static_cast<const WeakState*>(jail.states[kStateSlot<WeakState>]);
  return state != nullptr && state->first_due != nullptr;
}

void run_weak_callbacks(Vm& vm) {
  auto* state = vm.existing_state<WeakState>();
  while (WeakLink* link = state != nullptr ? state->first_due : nullptr) {
    vm.poll();
    state->first_due = link->next_due;
    if (state->first_due == nullptr) state->last_due = nullptr;
    Value callback = link->callback;
    link->next_due = nullptr;
    link->callback = {};
    if (call(vm, callback, {link}).failed()) report_unraisable(vm, callback);
  }
}

}  // namespace stockade::py
