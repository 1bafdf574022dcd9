#include "interp/objects/classes/descriptors.h"

#include "interp/objects/classes/instance_dict.h"

namespace stockade::py {
namespace {

constexpr uint8_t kDocIsGetters = 1;  // in a Property's flags

template <class T>
T* blank(Vm& vm, Type& type, Args) {
  return make<T>(vm, type);
}

Status property_init(Vm& vm, Property& self, OrNone<Value> getter, OrNone<Value> setter,
                     OrNone<Value> deleter, OrNone<Value> doc) {
  self.getter = getter.value;
  self.setter = setter.value;
  self.deleter = deleter.value;
  self.doc = doc.value;
  self.name = {};
  self.flags = 0;
  if (doc.given || !getter.given) return {};
  Value inherited = TRY(find_attribute(vm, getter.value, "__doc__"_s));
  if (!inherited) return {};
  self.flags = kDocIsGetters;
  // A subclass's own __doc__ hides the field.
  if (!is_exact<Property>(self)) return set_attribute(vm, self, "__doc__"_s, inherited);
  self.doc = inherited;
  return {};
}

Raised raise_missing(Vm& vm, Property& self, Value instance, const char* part) {
  Str* owner = TRY(repr(vm, type_of(instance).qualified_name));
  if (!self.name)
    return raise(vm, exc::AttributeError, "property of {} object has no {}", owner, part);
  return raise(vm, exc::AttributeError, "property {} of {} object has no {}",
               TRY(repr(vm, self.name)), owner, part);
}

Result<Value> property_get(Vm& vm, Property& self, Value instance, Optional<Value>) {
  if (instance.is_none()) return self;
  if (!self.getter) return raise_missing(vm, self, instance, "getter");
  return call(vm, self.getter, {instance});
}

Status property_set(Vm& vm, Property& self, Value instance, Value value) {
  if (!self.setter) return raise_missing(vm, self, instance, "setter");
  TRY(call(vm, self.setter, {instance, value}));
  return {};
}

Status property_delete(Vm& vm, Property& self, Value instance) {
  if (!self.deleter) return raise_missing(vm, self, instance, "deleter");
  TRY(call(vm, self.deleter, {instance}));
  return {};
}

// A copy in which getter, setter or deleter is `function`.
template <size_t kPart>
Result<Value> property_with(Vm& vm, Property& self, Value function) {
  Value parts[] = {self.getter.value_or(kNone), self.setter.value_or(kNone),
                   self.deleter.value_or(kNone), self.doc.value_or(kNone)};
  if (!function.is_none()) parts[kPart] = function;
  if (self.flags == kDocIsGetters && !parts[0].is_none()) parts[3] = kNone;
  Value copy = TRY(call(vm, self.type(), parts));
  if (is<Property>(copy)) as<Property>(copy)->name = self.name;
  return copy;
}

Status property_set_name(Vm& vm, Property& self, Values args) {
  if (args.size() != 2) {
    return raise(vm, exc::TypeError,
                 "__set_name__() takes 2 positional arguments but {} were given", args.size());
  }
  self.name = args[1];
  return {};
}

Result<bool> property_is_abstract(Vm& vm, Property& self) {
  return TRY(is_abstract(vm, self.getter)) || TRY(is_abstract(vm, self.setter)) ||
         TRY(is_abstract(vm, self.deleter));
}

constexpr Member kPropertyMembers[] = {
    constructor<blank<Property>>(),
    method<property_init>("__init__", "fget, fset, fdel, doc"),
    method<property_get>("__get__"),
    method<property_set>("__set__"),
    method<property_delete>("__delete__"),
    method<property_set_name>("__set_name__"),
    method<property_with<0>>("getter"),
    method<property_with<1>>("setter"),
    method<property_with<2>>("deleter"),
    field<&Property::getter>("fget"),
    field<&Property::setter>("fset"),
    field<&Property::deleter>("fdel"),
    writable_field<&Property::doc>("__doc__"),
    property<property_is_abstract>("__isabstractmethod__"),
};

template <class Wrapper>
Status wrapper_init(Vm& vm, Wrapper& self, Value function) {
  if (self.is_shared())
    return raise(vm, exc::TypeError, "cannot change a method of a built-in type");
  self.function = function;
  for (Str* name :
       {"__module__"_s, "__name__"_s, "__qualname__"_s, "__doc__"_s, "__annotations__"_s}) {
    if (Value value = TRY(find_attribute(vm, function, name)))
      TRY(set_attribute(vm, self, name, value));
  }
  return {};
}

template <class Wrapper>
Value wrapped(Vm&, Wrapper& self) {
  return self.function.value_or(kNone);
}

template <class Wrapper>
Result<Value> initialized_function(Vm& vm, Wrapper& self) {
  if (self.function) return self.function;
  return raise(vm, exc::RuntimeError, "uninitialized {} object", Wrapper::klass);
}

template <class Wrapper>
Result<bool> wrapper_is_abstract(Vm& vm, Wrapper& self) {
  return is_abstract(vm, self.function);
}

template <class Wrapper>
Result<Str*> wrapper_repr(Vm& vm, Wrapper& self) {
  return message(vm, "<{}({})>", Wrapper::klass,
                 self.function ? TRY(repr(vm, self.function)) : "<NULL>"_s);
}

template <class Wrapper>
constexpr Member kWrapperMembers[7] = {
    constructor<blank<Wrapper>>(),
    method<wrapper_init<Wrapper>>("__init__"),
    method<wrapper_repr<Wrapper>>("__repr__"),
    property<wrapped<Wrapper>>("__func__"),
    property<wrapped<Wrapper>>("__wrapped__"),
    property<wrapper_is_abstract<Wrapper>>("__isabstractmethod__"),
    kDictMember,
};

Result<Value> class_method_get(Vm& vm, ClassMethod& self, Value instance, OrNone<Value> owner) {
  ENTER_RECURSION(vm, " while calling a Python object");
  if (instance.is_none() && !owner.given)
    return raise(vm, exc::TypeError, "__get__(None, None) is invalid");
  Value function = TRY(initialized_function(vm, self));
  Value type = owner.value_or(type_of(instance));
  Value getter = type_of(function).special(Special::Get);
  if (!getter) return BoundMethod::of(vm, function, type);
  return call_unbound(vm, getter, {function, type, type});
}

Result<Value> static_method_get(Vm& vm, StaticMethod& self, Value, Optional<Value>) {
  return initialized_function(vm, self);
}

Result<Value> static_method_call(Vm& vm, StaticMethod& self, Args args) {
  ENTER_RECURSION(vm, " while calling a Python object");
  return call_with(vm, TRY(initialized_function(vm, self)), args);
}

constexpr Member kClassMethodMembers[] = {method<class_method_get>("__get__")};
constexpr Member kStaticMethodMembers[] = {
    method<static_method_get>("__get__"),
    method<static_method_call>("__call__"),
};

}  // namespace

Result<bool> is_abstract(Vm& vm, Value function) {
  Value mark = function ? TRY(find_attribute(vm, function, "__isabstractmethod__"_s)) : Value();
  return mark && TRY(is_true(vm, mark));
}

Type Property::klass{{
    .name = "property",
    .layout = layout_of<Property>(),
    .flags = kSubclassable,
    .members = kPropertyMembers,
}};

Type ClassMethod::klass{{
    .name = "classmethod",
    .layout = layout_of<ClassMethod>(),
    .flags = kSubclassable,
    .members = kClassMethodMembers,
    .more_members = kWrapperMembers<ClassMethod>,
    .doc = "Makes a function take the class as its first argument.",
}};

Type StaticMethod::klass{{
    .name = "staticmethod",
    .layout = layout_of<StaticMethod>(),
    .flags = kSubclassable,
    .members = kStaticMethodMembers,
    .more_members = kWrapperMembers<StaticMethod>,
    .doc = "Makes a function in a class take no implicit first argument.",
}};

}  // namespace stockade::py
