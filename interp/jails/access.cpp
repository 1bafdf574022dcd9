// Who may touch what, and as whom an object acts.
#include "interp/jails/forwarding.h"
#include "interp/jails/guard.h"
#include "interp/jails/views.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/slice.h"
#include "interp/objects/numbers/complex.h"
#include "interp/vm/frame_object.h"

namespace stockade::py {
namespace {

// Plain data and records of a run do nothing of their own, so whoever may touch them works on them
// directly. That also lets a caller read a jail's result or traceback after its limits are spent.
bool is_passive(const Object& object) {
  const Type& type = object.type();
  if (type.has(kHeapType)) return false;
  switch (object.kind) {
    case Kind::ByteArray:
    case Kind::Tuple:
    case Kind::List:
    case Kind::Set:
    case Kind::Slice:
    case Kind::Range:
    case Kind::Cell:
    case Kind::Exception:
      return true;
    case Kind::Dict:
      return &type == &Dict::klass;
    default:
      return &type == &Traceback::klass || &type == &FrameObject::klass || &type == &Code::klass ||
             &type == &JailObject::klass || &type == &Box::klass;
  }
}

// What one __access__ hook says: True, False, or NotImplemented if there is none.
Result<Value> ask(Vm& vm, Object& holder, Value argument, const Object& wanted) {
  Value hook = holder.type().lookup(vm, "__access__"_s);
  if (!hook || !hook.is_object() || hook.as_object()->is_shared()) return kNotImplemented;
  // A hook can grant only what its owner may touch.
  Jail& owner = vm.owner_of(holder);
  if (!owns(vm, owner, wanted) || !owns(vm, vm.owner_of(*hook.as_object()), wanted))
    return kNotImplemented;
  return run_as(vm, owner, [&]() -> Result<Value> {
    Value answer = TRY(call_unbound(vm, hook, {holder, argument}));
    if (answer.is_bool() || answer == kNotImplemented) return answer;
    return raise(vm, exc::TypeError, "__access__ must return True, False or NotImplemented");
  });
}

// A jail is allowed no more than the jails around it.
Result<bool> is_allowed(Vm& vm, Jail& jail, Object& object) {
  if (owns(vm, jail, object)) return true;
  if (jail.object == nullptr || !TRY(is_allowed(vm, *jail.parent, object))) return false;
  Value answer = TRY(ask(vm, *jail.object, object, object));
  if (answer == kNotImplemented) answer = TRY(ask(vm, object, jail.object, object));
  return answer == kTrue;
}

// An object that policy allows acts with its owner's rights, so the jail may hand it only what
// could go in through a guard, and what policy allows too.
Status check_operands(Vm& vm, Values operands) {
  for (Value operand : operands) {
    vm.poll();
    if (is_open_to_all(operand)) continue;
    if (operand.as_object()->is_shared()) return raise_outside(vm);
    if (!has_layout<Guard>(operand)) TRY(require_access(vm, *operand.as_object()));
  }
  return {};
}

// Asks for each argument from `first` on, and keeps it in view during the call.
Result<Value> with_arguments(Vm& vm, Values all, size_t first, Operation call) {
  for (size_t i = first; i < all.size(); ++i) {
    if (!all[i].is_object() || is_visible(*all[i].as_object(), Look::AtType)) continue;
    if (vm.native_stack_is_low()) return raise_recursion_error(vm, "");
    TRY(require_access(vm, *all[i].as_object()));
    Grant grant(vm, all[i]);
    return lease_if_view(vm, TRY(with_arguments(vm, all, i + 1, call)), *all[i].as_object());
  }
  return call();
}

// By now on_foreign() has asked, so the object is in view.
struct AsItself {
  template <Special kSpecial>
  static Result<Value> forward(Vm& vm, Value self, const Args& rest) {
    if (&type_of(self) == &outside_type) return raise_outside(vm);
    Value result = TRY(perform(vm, kSpecial, self, rest));
    return kSpecial == Special::Iter ? lease_iterator(vm, result, *self.as_object()) : result;
  }
};

struct Outside : Object {
  static constexpr Type& klass = outside_type;
};

}  // namespace

Type outside_type{{.name = "stockade.outside",
                   .layout = layout_of<Outside>(),
                   .members = kForwardingMembers<AsItself>}};

Raised raise_outside(Vm& vm) {
  return raise(vm, exc::JailError, "tried to access an object outside of the jail");
}

Value make_outside_object(Vm& vm) { return make<Outside>(vm); }

Status require_access(Vm& vm, Object& object) {
  if (Grant::covers(vm, object) || owns(vm, *vm.jail, object)) return {};
  if (!has_layout<Box>(object) && TRY(is_allowed(vm, *vm.jail, object))) return {};
  return raise_outside(vm);
}

bool may_alter(const Vm& vm, Value value) {
  if (!is_foreign(vm, value) || is_scalar(value)) return true;
  const Object& object = *value.as_object();
  return owns(vm, *vm.jail, object) || (is_passive(object) && Grant::covers(vm, object));
}

Result<Value> seal_inherited(Vm& vm, Value found, Type& type, Str* name) {
  if (!is_scalar(found) || type.mro == nullptr) return found;
  for (Value base : type.mro->items()) {
    Type& holder = *as<Type>(base);
    if (holder.attributes == nullptr || holder.attributes->get_name(vm, name) != found) continue;
    return is_visible(holder) || TRY(is_allowed(vm, *vm.jail, holder)) ? found
                                                                       : seal(vm, found, holder);
  }
  return found;
}

bool is_scalar(Value value) {
  if (!value.is_object() || !value) return true;
  const Object& object = *value.as_object();
  return !object.type().has(kHeapType) &&
         ((object.kind >= Kind::Int && object.kind <= Kind::Bytes) ||
          &object.type() == &Complex::klass);
}

bool is_foreign_visible(const Object& object, Look look) {
  const Vm* vm = viewpoint.vm;
  if (vm == nullptr || vm->jails.empty() || is_scalar(object) || has_layout<Guard>(object))
    return true;
  if (!owns(*vm, *vm->jail, object)) return Grant::covers(*vm, object);
  // Code that serves a jail gets what is in that jail's objects only by asking them, so that each
  // item is checked as the jail.
  return look == Look::AtType || vm->served == nullptr || !owns(*vm, *vm->served, object) ||
         object.kind == Kind::Type;
}

Result<Value> on_foreign(Vm& vm, Value value, Operation operation, Values operands,
                         bool is_native) {
  Object& object = *value.as_object();
  if (is_scalar(value) || has_layout<Guard>(value)) return operation();
  Jail& owner = vm.owner_of(object);
  if (is_within(owner, *vm.jail)) {
    bool is_served = vm.served != nullptr && is_within(owner, *vm.served);
    return is_passive(object) && !is_served ? operation() : run_as(vm, owner, operation);
  }
  TRY(require_access(vm, object));
  Grant grant(vm, value);
  // Native code keeps the jail's own rights, so what the object holds is judged in its own right.
  bool runs_python = object.kind == Kind::Generator || !(is_native || is_passive(object));
  if (!runs_python || &type_of(value) == &outside_type)
    return lease_if_view(vm, TRY(operation()), object);
  TRY(check_operands(vm, operands));
  return serve(vm, owner, operation);
}

Result<Value> call_among_jails(Vm& vm, Value callee, const Args& args) {
  auto enter = [&] { return call_here(vm, callee, args); };
  auto cross = [&] {
    if (is_foreign(vm, callee))
      return on_foreign(vm, callee, enter, args.all(), has_layout<Native>(callee));
    auto* native = has_layout<Native>(callee) ? as<Native>(callee) : nullptr;
    Value self = native == nullptr                                          ? Value()
                 : (native->flags & Native::kBinds) != 0 && args.count != 0 ? args[0]
                                                                            : native->self;
    return self && is_foreign(vm, self) ? on_foreign(vm, self, enter, args.all(), true) : enter();
  };
  return vm.is_nested() ? with_arguments(vm, args.all(), 0, cross) : cross();
}

}  // namespace stockade::py
