// guard(): a proxy that lets jails touch an object in the ways that it names.
#include "interp/jails/guard.h"

#include "interp/jails/forwarding.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/module.h"
#include "interp/objects/text/chars.h"
#include "interp/vm/frame_object.h"

namespace stockade::py {
namespace {

using Calls = Guard::Calls;

bool has_item(Tuple& tuple, Value wanted) {
  for (Value item : tuple.items()) {
    if (item == wanted) return true;
  }
  return false;
}

Guard* make_guard(Vm& vm, const Guard& rights, Value target) {
  auto* guard = make<Guard>(vm);
  *guard = rights;
  guard->target = target;
  guard->names = nullptr;
  guard->ballast = nullptr;
  return guard;
}

Result<Value> hand_out(Vm& vm, const Guard& through, Value value) {
  if (is_open_to_all(value) || has_layout<Guard>(value) || owns(vm, *vm.jail, *value.as_object()))
    return value;
  if (has_layout<FrameObject>(value) || has_layout<Traceback>(value) || has_layout<Code>(value) ||
      has_layout<Module>(value)) {
    return raise_outside(vm);
  }
  return make_guard(vm, through, value);
}

// A slice or a text is new, and could be kept in any number, so the jail pays for it.
Result<Value> hand_out_new(Vm& vm, const Guard& through, Value value) {
  if (is_exact<Str>(value)) return make_str(vm, *as<Str>(value));
  if (is_exact<Bytes>(value)) return Bytes::of(vm, as<Bytes>(value)->bytes());
  Value result = TRY(hand_out(vm, through, value));
  if (result == value) return result;
  size_t bytes = has_layout<List>(value)        ? as<List>(value)->size() * sizeof(Value)
                 : has_layout<ByteArray>(value) ? as<ByteArray>(value)->bytes.size()
                                                : vm.heap.cell_of(value.as_object()).size();
  as<Guard>(result)->ballast = vm.heap.allocate(bytes, Contents::Data);
  return result;
}

bool is_arithmetic(Special which) {
  return which < Special::Lt || (which >= Special::Neg && which <= Special::Abs);
}

bool permits(Vm& vm, const Guard& guard, Special which, const Args& rest) {
  if (which == Special::Call) return guard.calls != Calls::Refused;
  bool is_attribute = which >= Special::GetAttribute && which <= Special::DelAttr;
  if (is_attribute) {
    auto* name = rest.count != 0 ? try_exact<Str>(rest[0]) : nullptr;
    if (name == nullptr || (name->length() != 0 && name->at(0) == '_')) return false;
    if (guard.names != nullptr && !has_item(*guard.names, intern(vm, name))) return false;
  }
  bool writes = which == Special::SetItem || which == Special::DelItem ||
                which == Special::SetAttr || which == Special::DelAttr;
  // These run whatever the object's methods do, as a call does.
  if (is_arithmetic(which) || (which >= Special::Await && which <= Special::ANext))
    return guard.calls == Calls::Outside;
  return writes ? guard.writes : guard.reads;
}

// The callee's code, with the caller's rights. What it returns is not guarded.
Result<Value> call_inside(Vm& vm, const Guard& guard, Value callee, const Args& args) {
  if (has_layout<BoundMethod>(callee) && has_layout<Function>(as<BoundMethod>(callee)->function)) {
    Vector<Value> all;
    all.push(vm, TRY(hand_out(vm, guard, as<BoundMethod>(callee)->self)));
    all.append(vm, args.all());
    return call_inside(vm, guard, as<BoundMethod>(callee)->function,
                       {all.data(), args.count + 1, args.keywords});
  }
  if (!has_layout<Function>(callee) || !owns(vm, *guard.home, *callee.as_object()))
    return call_with(vm, callee, args);
  const Function& original = *as<Function>(callee);
  Function* twin = Function::of(vm, *original.code, *original.globals);
  twin->closure = original.closure;
  twin->defaults = original.defaults;
  twin->keyword_defaults = original.keyword_defaults;
  twin->qualified_name = original.qualified_name;
  return call_with(vm, twin, args);
}

// What a comparison may use in place of its operand, if that is another readable guard of the same
// owner; otherwise the empty Value.
Value comparable_target(const Vm& vm, const Guard& guard, Special which, const Args& rest) {
  bool compares = (which >= Special::Lt && which <= Special::Ge) || which == Special::Contains;
  const Guard* other = compares && rest.all().size() == 1 ? try_as<Guard>(rest.all()[0]) : nullptr;
  bool fits = other != nullptr && other->home == guard.home && other->reads && may_use(vm, *other);
  return fits ? other->target : Value();
}

// As when an owner looks for the guarded object in a list of its own.
bool is_own_equality(const Vm& vm, const Guard& guard, Special which) {
  return (which == Special::Eq || which == Special::Ne) && guard.home == vm.jail && guard.reads;
}

Result<Value> operate(Vm& vm, Value self, Special which, const Args& rest) {
  auto* guard = try_as<Guard>(self);
  if (guard == nullptr)
    return raise(vm, exc::TypeError, "expected a guard, not '{}'", type_of(self));

  if (vm.served != nullptr) {
    if (is_own_equality(vm, *guard, which))
      return to_result(vm, is_true(vm, TRY(perform(vm, which, guard->target, rest))));
    // Code that serves a jail gets no more out of a guard than that jail would.
    return run_as(vm, *vm.served, [&] { return operate(vm, self, which, rest); });
  }
  if (!may_use(vm, *guard) || !permits(vm, *guard, which, rest)) return raise_outside(vm);
  if (which == Special::Call && guard->calls == Calls::Inside)
    return call_inside(vm, *guard, guard->target, rest);

  Args admitted = rest;
  bool are_scalars = true;
  for (Value operand : rest.all()) are_scalars = are_scalars && is_scalar(operand);
  Value compared = comparable_target(vm, *guard, which, rest);
  if (compared) {
    admitted.values = &compared;
  } else if (!are_scalars && !is_within(*guard->home, *vm.jail)) {
    Value all = TRY(admit(vm, Tuple::of(vm, rest.all()), *guard->home));
    admitted.values = as<Tuple>(all)->items().data();
  }
  if (rest.keywords != nullptr) {
    for (Value name : rest.keywords->items()) {
      if (!is_scalar(name)) return raise_outside(vm);
    }
  }
  bool is_text = which >= Special::Repr && which <= Special::Format;
  Value result = TRY(serve(vm, *guard->home, [&]() -> Result<Value> {
    Value value = TRY(perform(vm, which, guard->target, admitted));
    return is_text ? as<Str>(value)->exact(vm) : value;
  }));
  bool is_new = is_text || (which == Special::GetItem && has_layout<Slice>(rest[0]));
  return is_new ? hand_out_new(vm, *guard, result) : hand_out(vm, *guard, result);
}

struct ThroughGuard {
  template <Special kSpecial>
  static Result<Value> forward(Vm& vm, Value self, const Args& rest) {
    return operate(vm, self, kSpecial, rest);
  }
};

Result<Calls> calls_from(Vm& vm, OrNone<Str*> mode) {
  if (!mode.given) return Calls::Refused;
  if (mode.value->equals("inside")) return Calls::Inside;
  if (mode.value->equals("outside")) return Calls::Outside;
  return raise(vm, exc::ValueError, "call must be None, 'inside' or 'outside', not {}",
               TRY(repr(vm, mode.value)));
}

template <class T>
Result<Tuple*> tuple_of_only(Vm& vm, OrNone<Value> iterable, const char* parameter) {
  if (!iterable.given) return nullptr;
  if (is<Str>(iterable.value))
    return raise(vm, exc::TypeError, "{} must be a list, not a str", parameter);
  Tuple* items = Tuple::of(vm, TRY(to_tuple(vm, iterable.value))->items());
  for (Value& item : items->items()) {
    vm.poll();
    if (!is<T>(item))
      return raise(vm, exc::TypeError, "{} must hold only {}s, not '{}'", parameter, T::klass.name,
                   type_of(item));
    if constexpr (std::is_same_v<T, Str>) item = intern(vm, as<Str>(item));
  }
  return items;
}

Result<Value> guard_new(Vm& vm, Type&, Value target, OrNone<Value> users, Optional<bool> reads,
                        Optional<bool> writes, OrNone<Str*> mode, OrNone<Value> names) {
  Calls calls = TRY(calls_from(vm, mode));
  Tuple* allowed_users = TRY(tuple_of_only<JailObject>(vm, users, "jails"));
  Tuple* allowed_names = TRY(tuple_of_only<Str>(vm, names, "names"));
  bool is_unowned = is_scalar(target) || target.as_object()->is_shared();
  if (!is_unowned && !owns(vm, *vm.jail, *target.as_object())) return raise_outside(vm);
  auto* guard = make<Guard>(vm);
  guard->target = target;
  guard->home = is_unowned || vm.jails.empty() ? vm.jail : &vm.owner_of(*target.as_object());
  guard->owner = guard->home->id;
  guard->users = allowed_users;
  guard->names = allowed_names;
  guard->reads = reads.value_or(true);
  guard->writes = writes.value_or(false);
  guard->calls = calls;
  return guard;
}

constexpr Member kMembers[] = {constructor<guard_new>("obj, *, jails, read, write, call, names")};

}  // namespace

Type Guard::klass{{
    .name = "guard",
    .layout = layout_of<Guard>(),
    .members = kMembers,
    .more_members = kForwardingMembers<ThroughGuard>,
    .doc = "An immutable proxy through which jails may touch an object.",
}};

bool is_guard(Value value) { return has_layout<Guard>(value); }

bool may_use(const Vm& vm, const Guard& guard) {
  return guard.users == nullptr || is_within(*guard.home, *vm.jail) ||
         has_item(*guard.users, vm.jail->object);
}

Result<Value> serve(Vm& vm, Jail& server, Operation operation) {
  Jail* client = vm.jail;
  // A server inside its client has no rights that the client could borrow.
  if (is_within(server, *client)) return run_as(vm, server, operation);
  return run_as(vm, server, [&] {
    vm.served = client;  // leaving the server puts it back
    return operation();
  });
}

}  // namespace stockade::py
