#include "interp/objects/native_objects.h"

#include "interp/objects/module.h"
#include "interp/objects/ownership.h"
#include "interp/objects/resolution.h"

namespace stockade::py {
namespace {

using Role = Member::Role;

bool is_dunder(std::string_view name) { return name.starts_with("__") && name.ends_with("__"); }

Type& type_for(const Member& member, const Str* name) {
  switch (member.role) {
    case Role::Method:
      return is_dunder(name->raw()) && special_index(name) < kSpecialCount ? Native::wrapper_klass
                                                                           : Native::method_klass;
    case Role::ClassMethod:
      return Native::class_method_klass;
    case Role::Property:
      return Native::property_klass;
    default:
      return Native::klass;
  }
}

Status check_receiver(Vm& vm, const Native& native, Value instance) {
  if (native.declarer == nullptr || type_of(instance).is_subtype_of(*native.declarer)) return {};
  return raise(vm, exc::TypeError,
               "descriptor '{}' for '{}' objects doesn't apply to a '{}' object", native.name,
               native.declarer, type_of(instance));
}

Result<Value> descriptor_get(Vm& vm, Native& self, Value instance, OrNone<Value> owner) {
  if (instance.is_none() && !owner.given) {
    return raise(vm, exc::TypeError, "__get__(None, None) is invalid");
  }
  Value type = owner.value_or(type_of(instance));
  if (self.member->role == Role::ClassMethod && !is<Type>(type)) {
    return raise(vm, exc::TypeError,
                 "descriptor '{}' for type '{}' needs a type, not a '{}' as arg 2", self.name,
                 self.declarer, type_of(type));
  }
  return bind_native(vm, self, instance.is_none() ? Value() : instance,
                     is<Type>(type) ? *as<Type>(type) : type_of(instance));
}

Status property_write(Vm& vm, Native& self, Values args) {
  TRY(check_receiver(vm, self, args[0]));
  if (!may_alter(vm, args[0])) return raise_outside(vm);
  if (self.member->setter == nullptr) {
    return raise(vm, exc::AttributeError, "attribute '{}' of '{}' objects is not writable",
                 self.name, self.declarer != nullptr ? *self.declarer : type_of(args[0]));
  }
  TRY(self.member->setter(vm, Args{args.data(), args.size(), nullptr, &self}));
  return {};
}

Status property_set(Vm& vm, Native& self, Value instance, Value value) {
  return property_write(vm, self, {instance, value});
}
Status property_delete(Vm& vm, Native& self, Value instance) {
  return property_write(vm, self, {instance});
}

Result<Value> native_call(Vm& vm, Native& self, Args args) { return call_with(vm, self, args); }
Str* native_qualified_name(Vm& vm, Native& self) { return qualified_name_of(vm, self); }
Str* native_doc(Vm& vm, Native& self) {
  return self.member->doc != nullptr ? Str::from(vm, self.member->doc) : nullptr;
}
Value native_signature(Vm&, Native&) { return kNone; }

Result<Value> native_self(Vm& vm, Native& self) {
  if (self.self) return self.self;
  if (self.member->role == Role::Constructor) return self.declarer;
  return self.module ? import_module(vm, as<Str>(self.module)) : kNone;
}

Str* native_repr(Vm& vm, Native& self) {
  const Type* type = &self.type();
  Value receiver = self.member->role == Role::Constructor ? self.declarer : self.self;
  if (receiver) {
    return message(vm,
                   type == &Native::klass ? "<built-in method {} of {} object at {}>"
                                          : "<method-wrapper '{}' of {} object at {}>",
                   self.name, type_of(receiver), Address{receiver});
  }
  if (type == &Native::klass || self.declarer == nullptr) {
    return message(vm, "<built-in function {}>", self.name);
  }
  const char* what = type == &Native::property_klass  ? "attribute"
                     : type == &Native::wrapper_klass ? "slot wrapper"
                                                      : "method";
  return message(vm, "<{} '{}' of '{}' objects>", what, self.name, self.declarer);
}

Result<Value> native_reduce(Vm& vm, Native& self) {
  if (&self.type() == &Native::class_method_klass)
    return raise(vm, exc::TypeError, "cannot pickle '{}' object", self.type());
  Value holder = self.self.value_or(self.declarer);
  if (!holder) return self.name;
  Value getattr = TRY(import_from(vm, "builtins"_s, "getattr"_s));
  return Tuple::of(vm, {getattr, Tuple::of(vm, {holder, self.name})});
}

Value native_equal(Vm&, Native& self, Value other) {
  auto* that = try_as<Native>(other);
  if (that == nullptr) return kNotImplemented;
  return Value::boolean(self.member == that->member && self.declarer == that->declarer &&
                        self.self == that->self);
}

int64_t native_hash(Vm& vm, Native& self) {
  return self.name->hash(vm) ^ (self.self ? identity_hash(vm, self.self) : 0);
}

constexpr Member kCommonMembers[] = {
    field<&Native::name>("__name__"), property<native_qualified_name>("__qualname__"),
    property<native_doc>("__doc__"),  property<native_signature>("__text_signature__"),
    method<native_repr>("__repr__"),  method<native_reduce>("__reduce__"),
};
constexpr Member kFunctionMembers[] = {
    method<native_call>("__call__"),      property<native_self>("__self__"),
    method<native_equal>("__eq__"),       method<native_hash>("__hash__"),
    field<&Native::module>("__module__"),
};
constexpr Member kBoundWrapperMembers[] = {
    method<native_call>("__call__"),          field<&Native::self>("__self__"),
    method<native_equal>("__eq__"),           method<native_hash>("__hash__"),
    field<&Native::declarer>("__objclass__"),
};
constexpr Member kMethodMembers[] = {
    method<native_call>("__call__"),
    method<descriptor_get>("__get__"),
    field<&Native::declarer>("__objclass__"),
};
constexpr Member kPropertyMembers[] = {
    method<descriptor_get>("__get__"),
    method<property_set>("__set__"),
    method<property_delete>("__delete__"),
    field<&Native::declarer>("__objclass__"),
};

constexpr TypeSpec spec_for(const char* name, Span<const Member> members) {
  return {.name = name,
          .layout = layout_of<Native>(),
          .flags = kWeakReferable,
          .members = members,
          .more_members = kCommonMembers};
}

}  // namespace

Type Native::klass{spec_for("builtin_function_or_method", kFunctionMembers)};
Type Native::bound_wrapper_klass{spec_for("method-wrapper", kBoundWrapperMembers)};
Type Native::method_klass{spec_for("method_descriptor", kMethodMembers)};
Type Native::wrapper_klass{spec_for("wrapper_descriptor", kMethodMembers)};
Type Native::class_method_klass{spec_for("classmethod_descriptor", kMethodMembers)};
Type Native::property_klass{spec_for("getset_descriptor", kPropertyMembers)};

namespace {

// The class comes first, and may come from anywhere when the descriptor is called directly.
Result<Value> call_class_method(Vm& vm, const Args& args) {
  const Native& native = *args.callee;
  if (args.count == 0) return raise_wrong_count(vm, args, 1, SIZE_MAX);
  auto* type = try_as<Type>(args[0]);
  if (type == nullptr) {
    return raise(vm, exc::TypeError,
                 "descriptor '{}' for type '{}' needs a type, not a '{}' as arg 2", native.name,
                 native.declarer, type_of(args[0]));
  }
  if (!type->is_subtype_of(*native.declarer) || !type->has_layout(*native.declarer->layout)) {
    return raise(vm, exc::TypeError, "descriptor '{}' requires a subtype of '{}' but received '{}'",
                 native.name, native.declarer, type);
  }
  return native.member->function(vm, args);
}

}  // namespace

Native* Native::of(Vm& vm, const Member& member, Type* declarer) {
  Str* name = intern(vm, member.name);
  auto* native = make<Native>(vm);
  native->shape = &type_for(member, name).root;
  native->flags = member.role == Role::Method ? kBinds : 0;
  bool checks_class = member.role == Role::ClassMethod && declarer != nullptr;
  native->function = checks_class ? call_class_method : member.function;
  native->member = &member;
  native->declarer = declarer;
  native->name = name;
  return native;
}

Native* Native::bound_to(Vm& vm, Value receiver) const {
  auto* bound = make<Native>(vm);
  if (&type() == &wrapper_klass) bound->shape = &bound_wrapper_klass.root;
  bound->function = function;
  bound->member = member;
  bound->declarer = declarer;
  bound->name = name;
  bound->self = receiver;
  return bound;
}

Result<Value> bind_native(Vm& vm, Native& native, Value instance, Type& owner) {
  const Type* type = &native.type();
  if (type == &Native::class_method_klass) return native.bound_to(vm, owner);
  if (!instance || type == &Native::klass || type == &Native::bound_wrapper_klass) return native;
  TRY(check_receiver(vm, native, instance));
  if (type != &Native::property_klass) return native.bound_to(vm, instance);
  return native.function(vm, Args{&instance, 1, nullptr, &native});
}

Str* qualified_name_of(Vm& vm, const Native& native) {
  if (native.declarer == nullptr) return native.name;
  return message(vm, "{}.{}", native.declarer->qualified_name, native.name);
}

}  // namespace stockade::py
