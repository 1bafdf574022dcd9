// The members of `object`.
#include "interp/objects/classes/hierarchy.h"
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/classes/mapping_proxy.h"
#include "interp/objects/classes/naming.h"
#include "interp/objects/classes/reduction.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

bool overrides(const Type& type, Special which) {
  return type.special(which) != object_type.special(which);
}

Raised raise_abstract(Vm& vm, Type& type) {
  List* names = TRY(to_list(vm, TRY(get_attribute(vm, type, "__abstractmethods__"_s))));
  TRY(names->sort(vm));
  Str* joined = as<Str>(TRY(call_method(vm, ", "_s, "join"_s, {names})));
  return raise(vm, exc::TypeError, "Can't instantiate abstract class {} with abstract method{} {}",
               type, names->size() > 1 ? "s" : "", joined);
}

Result<Value> object_new(Vm& vm, Type& type, Args args) {
  if (type.instance_kind != Kind::Instance || type.mro == nullptr)
    return raise(vm, exc::TypeError, "cannot create '{}' instances", type);
  if (!args.all().empty()) {
    if (overrides(type, Special::New)) {
      return raise(vm, exc::TypeError,
                   "object.__new__() takes exactly one argument (the type to instantiate)");
    }
    if (!overrides(type, Special::Init))
      return raise(vm, exc::TypeError, "{}() takes no arguments", type);
  }
  if (type.has(kAbstract)) return raise_abstract(vm, type);
  return make<Instance>(vm, type);
}

Status object_init(Vm& vm, Value self, Args args) {
  Type& type = type_of(self);
  bool own_init = overrides(type, Special::Init);
  if (args.all().empty() || (!own_init && overrides(type, Special::New))) return {};
  return raise(vm, exc::TypeError,
               "{}.__init__() takes exactly one argument (the instance to initialize)",
               own_init ? object_type : type);
}

Str* object_repr(Vm& vm, Value self) {
  return message(vm, "<{} object at {}>", full_name_of(vm, type_of(self)), Address{self});
}

Result<Value> object_str(Vm& vm, Value self) {
  Value method = type_of(self).special(Special::Repr);  // a custom MRO may leave `object` out
  return method ? call_unbound(vm, method, {self}) : object_repr(vm, self);
}

Result<Str*> object_format(Vm& vm, Value self, Str& spec) {
  if (spec.length() == 0) return str(vm, self);
  return raise(vm, exc::TypeError, "unsupported format string passed to {}.__format__",
               type_of(self));
}

template <CompareOp kOp>
Result<Value> object_compare(Vm& vm, Value self, Value other) {
  if (kOp == CompareOp::Eq && self == other) return kTrue;
  Value method = type_of(self).special(Special::Eq);
  if (kOp != CompareOp::Ne || !method) return kNotImplemented;
  Value equal = TRY(call_unbound(vm, method, {self, other}));
  return equal == kNotImplemented ? equal : Value::boolean(!TRY(is_true(vm, equal)));
}

Result<Value> object_getattribute(Vm& vm, Value self, Value name_value) {
  Str* name = TRY(attribute_name(vm, name_value));
  if (Value found = TRY(generic_find_attribute(vm, self, name))) return found;
  return raise_no_attribute(vm, self, name);
}

Status object_setattr(Vm& vm, Value self, Value name, Value value) {
  if (is<Type>(self)) {
    return raise(vm, exc::TypeError, "can't apply this {} to {} object",
                 value ? "__setattr__" : "__delattr__", type_of(self));
  }
  return generic_set_attribute(vm, self, TRY(attribute_name(vm, name)), value);
}
Status object_delattr(Vm& vm, Value self, Value name) { return object_setattr(vm, self, name, {}); }

Result<List*> object_dir(Vm& vm, Value self) {
  Value own = TRY(find_attribute(vm, self, "__dict__"_s));
  Dict* names = own && is<Dict>(own) ? as<Dict>(own)->copy(vm) : make<Dict>(vm);
  if (Value type = TRY(find_attribute(vm, self, "__class__"_s)))
    TRY(collect_class_names(vm, *names, type));
  return to_list(vm, names);
}

size_t object_sizeof(Vm& vm, Value self) {
  if (!self.is_object()) return sizeof(Value);
  size_t cell = vm.heap.cell_of(self.as_object()).size();
  return cell != 0 ? cell : type_of(self).instance_size;
}

Status object_init_subclass(Vm& vm, Type& type, Args args) {
  if (args.all().empty()) return {};
  return raise(vm, exc::TypeError, "{}.__init_subclass__() takes no {}arguments",
               type.qualified_name, args.keyword_count() != 0 ? "keyword " : "");
}

Value object_subclasshook(Vm&, Type&, Values) { return kNotImplemented; }

Value get_class(Vm&, Value self) { return type_of(self); }

Status set_class(Vm& vm, Value self, Optional<Value> value) {
  if (!value.given) return raise(vm, exc::TypeError, "can't delete __class__ attribute");
  auto* to = try_as<Type>(value.value);
  if (to == nullptr) {
    return raise(vm, exc::TypeError, "__class__ must be set to a class, not '{}' object",
                 type_of(value.value));
  }
  auto is_mutable = [](const Type& type) { return type.has(kHeapType) || &type == &Module::klass; };
  if (!is_mutable(type_of(self)) || !is_mutable(*to) || to->mro == nullptr) {
    return raise(vm, exc::TypeError,
                 "__class__ assignment only supported for mutable types or ModuleType subclasses");
  }
  TRY(check_same_layout(vm, type_of(self), *to, "__class__"));
  change_type(vm, *self.as_object(), *to);
  return {};
}

constexpr Member kMembers[] = {
    constructor<object_new>(),
    method<object_init>("__init__"),
    method<object_repr>("__repr__"),
    method<object_str>("__str__"),
    method<object_format>("__format__"),
    method<identity_hash>("__hash__"),
    STOCKADE_COMPARISONS(object_compare),
    method<object_getattribute>("__getattribute__"),
    method<object_setattr>("__setattr__"),
    method<object_delattr>("__delattr__"),
    method<object_dir>("__dir__"),
    method<object_sizeof>("__sizeof__"),
    method<object_getstate>("__getstate__"),
    method<object_reduce>("__reduce__"),
    method<object_reduce_ex>("__reduce_ex__"),
    class_method<object_init_subclass>("__init_subclass__"),
    class_method<object_subclasshook>("__subclasshook__"),
    property<get_class, set_class>("__class__"),
};

}  // namespace

Type object_type{{
    .name = "object",
    .layout = layout_of<Instance>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "The class that every other derives from.",
}};

Result<Str*> attribute_name(Vm& vm, Value name) {
  if (is<Str>(name)) return as<Str>(name);
  return raise(vm, exc::TypeError, "attribute name must be string, not '{}'", type_of(name));
}

Result<Value> get_dict_attribute(Vm& vm, Value self) {
  if (is<Type>(self)) return MappingProxy::of(vm, as<Type>(self)->attributes);
  if (Dict* attributes = instance_dict(vm, self)) return attributes;
  return raise(vm, exc::AttributeError, "This object has no __dict__");
}

Status set_dict_attribute(Vm& vm, Value self, Optional<Value> value) {
  if (!has_instance_dict(type_of(self)) || is<Module>(self) || self.as_object()->is_shared()) {
    return raise(vm, exc::AttributeError, "attribute '__dict__' of '{}' objects is not writable",
                 type_of(self));
  }
  if (!value.given && type_of(self).layout->dict_offset != 0)
    return raise(vm, exc::TypeError, "cannot delete __dict__");
  if (value.given && !is<Dict>(value.value)) {
    return raise(vm, exc::TypeError, "__dict__ must be set to a dictionary, not a '{}'",
                 type_of(value.value));
  }
  replace_instance_dict(vm, *self.as_object(),
                        value.given ? as<Dict>(value.value) : make<Dict>(vm));
  return {};
}

}  // namespace stockade::py
