#include "interp/objects/classes/super.h"

#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/function.h"
#include "interp/objects/ownership.h"

namespace stockade::py {
namespace {

struct Super : Object {
  static constexpr Type& klass = super_type;

  Type* after;  // null until __init__
  Value self;   // this and `start` are empty while it is unbound
  Type* start;
};

Super* super_new(Vm& vm, Type& type, Args) { return make<Super>(vm, type); }

Status super_init(Vm& vm, Super& self, Args args) {
  if (args.keyword_count() != 0)
    return raise(vm, exc::TypeError, "super() takes no keyword arguments");
  if (args.count > 2)
    return raise(vm, exc::TypeError, "super() expected at most 2 arguments, got {}", args.count);
  if (args.count > 0 && !is<Type>(args[0]))
    return raise(vm, exc::TypeError, "super() argument 1 must be a type, not {}", type_of(args[0]));
  ImplicitSuper given = args.count == 0
                            ? TRY(implicit_super_arguments(vm))
                            : ImplicitSuper{as<Type>(args[0]), args.count == 2 ? args[1] : kNone};
  bool is_bound = !given.self.is_none();
  self.start = is_bound ? TRY(super_start(vm, *given.type, given.self)) : nullptr;
  self.self = is_bound ? given.self : Value();
  self.after = given.type;
  return {};
}

Result<Value> super_getattribute(Vm& vm, Super& self, Value name_value) {
  Str* name = TRY(attribute_name(vm, name_value));
  if (self.start != nullptr && !name->equals("__class__")) {
    if (Value found = lookup_after(vm, *self.start, *self.after, name))
      return bind_inherited(vm, found, name, self.self == self.start ? Value() : self.self,
                            *self.start);
  }
  if (Value found = TRY(generic_find_attribute(vm, self, name))) return found;
  return raise_no_attribute(vm, self, name);
}

Result<Value> super_get(Vm& vm, Super& self, Value instance, Optional<Value>) {
  if (instance.is_none() || self.self || self.after == nullptr) return self;
  return call(vm, self.type(), {self.after, instance});
}

Str* super_repr(Vm& vm, Super& self) {
  MessagePart after = self.after != nullptr ? MessagePart(self.after) : MessagePart("NULL");
  if (self.start == nullptr) return message(vm, "<super: <class '{}'>, NULL>", after);
  return message(vm, "<super: <class '{}'>, <{} object>>", after, self.start);
}

constexpr Member kMembers[] = {
    constructor<super_new>(),
    method<super_init>("__init__"),
    method<super_getattribute>("__getattribute__"),
    method<super_get>("__get__"),
    method<super_repr>("__repr__"),
    field<&Super::after>("__thisclass__"),
    field<&Super::self>("__self__"),
    field<&Super::start>("__self_class__"),
};

}  // namespace

Type super_type{{
    .name = "super",
    .layout = layout_of<Super>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "Finds attributes in the classes that follow a given one in an object's MRO.",
}};

Result<Type*> super_start(Vm& vm, Type& type, Value self) {
  if (is<Type>(self) && as<Type>(self)->is_subtype_of(type)) return as<Type>(self);
  if (type_of(self).is_subtype_of(type)) return &type_of(self);
  Value claimed = TRY(find_attribute(vm, self, "__class__"_s));
  if (claimed && is<Type>(claimed) && as<Type>(claimed)->is_subtype_of(type))
    return as<Type>(claimed);
  return raise(vm, exc::TypeError, "super(type, obj): obj must be an instance or subtype of type");
}

Value lookup_after(Vm& vm, Type& start, Type& type, Str* name) {
  if (start.mro == nullptr) return {};
  bool is_past = false;
  for (Value entry : start.mro->items()) {
    if (Value found = is_past ? as<Type>(entry)->attributes->get_name(vm, name) : Value())
      return found;
    is_past = is_past || entry == type;
  }
  return {};
}

}  // namespace stockade::py
