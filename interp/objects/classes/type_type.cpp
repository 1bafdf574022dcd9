// The members of `type`.
#include "interp/objects/classes/class_creation.h"
#include "interp/objects/classes/generic_alias.h"
#include "interp/objects/classes/hierarchy.h"
#include "interp/objects/classes/instance_dict.h"
#include "interp/objects/classes/mapping_proxy.h"
#include "interp/objects/classes/naming.h"
#include "interp/objects/containers/dict.h"

namespace stockade::py {
namespace {

Status type_init(Vm& vm, Type&, Args args) {
  if (args.count == 1 && args.keyword_count() != 0)
    return raise(vm, exc::TypeError, "type.__init__() takes no keyword arguments");
  if (args.count != 1 && args.count != 3)
    return raise(vm, exc::TypeError, "type.__init__() takes 1 or 3 arguments");
  return {};
}

Result<Value> type_call(Vm& vm, Type& self, Args args) {
  if (&self != &Type::klass || args.count != 1) return construct(vm, self, args);
  if (args.keyword_count() != 0)
    return raise(vm, exc::TypeError, "type() takes no keyword arguments");
  return type_of(args[0]);
}

Str* type_repr(Vm& vm, Type& self) { return message(vm, "<class '{}'>", full_name_of(vm, self)); }

Result<Value> type_getattribute(Vm& vm, Type& self, Value name_value) {
  Str* name = TRY(attribute_name(vm, name_value));
  if (Value found = TRY(type_find_attribute(vm, self, name))) return found;
  return raise_no_attribute(vm, self, name);
}

Status type_setattr(Vm& vm, Type& self, Value name, Value value) {
  return type_set_attribute(vm, self, TRY(attribute_name(vm, name)), value);
}
Status type_delattr(Vm& vm, Type& self, Value name) { return type_setattr(vm, self, name, {}); }

Result<bool> type_instancecheck(Vm& vm, Type& self, Value object) {
  return is_instance_plainly(vm, object, self);
}
Result<bool> type_subclasscheck(Vm& vm, Type& self, Value type) {
  return is_subclass_plainly(vm, type, self);
}

Dict* type_prepare(Vm& vm, Type&, Args) { return make<Dict>(vm); }

Result<List*> type_dir(Vm& vm, Type& self) {
  auto* names = make<Dict>(vm);
  TRY(collect_class_names(vm, *names, self));
  return to_list(vm, names);
}

size_t type_sizeof(Vm&, Type& self) { return self.type().instance_size; }
Result<Value> type_or(Vm& vm, Type& self, Value other) { return make_union(vm, self, other); }
Result<Value> type_ror(Vm& vm, Type& self, Value other) { return make_union(vm, other, self); }

Status check_mutable(Vm& vm, Type& self, const char* attribute) {
  if (self.has(kHeapType)) return {};
  return raise(vm, exc::TypeError, "cannot set '{}' attribute of immutable type '{}'", attribute,
               self);
}

// The new value of an attribute that cannot be deleted.
Result<Value> assigned(Vm& vm, Type& self, const char* attribute, Optional<Value> value) {
  TRY(check_mutable(vm, self, attribute));
  if (value.given) return value.value;
  return raise(vm, exc::TypeError, "cannot delete '{}' attribute of immutable type '{}'", attribute,
               self);
}

Result<Str*> assigned_name(Vm& vm, Type& self, const char* attribute, Optional<Value> value) {
  Value name = TRY(assigned(vm, self, attribute, value));
  if (is<Str>(name)) return as<Str>(name);
  return raise(vm, exc::TypeError, "can only assign string to {}.{}, not '{}'", self, attribute,
               type_of(name));
}

Status set_name(Vm& vm, Type& self, Optional<Value> value) {
  Str* name = TRY(assigned_name(vm, self, "__name__", value));
  TRY(check_class_name(vm, *name));
  self.name = name;
  return {};
}

Status set_qualified_name(Vm& vm, Type& self, Optional<Value> value) {
  self.qualified_name = TRY(assigned_name(vm, self, "__qualname__", value));
  return {};
}

Status set_bases(Vm& vm, Type& self, Optional<Value> value) {
  Value bases = TRY(assigned(vm, self, "__bases__", value));
  if (is<Tuple>(bases)) return assign_bases(vm, self, *as<Tuple>(bases));
  return raise(vm, exc::TypeError, "can only assign tuple to {}.__bases__, not {}", self,
               type_of(bases));
}

Result<Value> get_module(Vm& vm, Type& self) {
  if (Value module = module_of(vm, self)) return module;
  return raise(vm, exc::AttributeError, "__module__");
}

Status set_module(Vm& vm, Type& self, Optional<Value> value) {
  self.set(vm, "__module__"_s, TRY(assigned(vm, self, "__module__", value)));
  return {};
}

Result<Value> get_doc(Vm& vm, Type& self) {
  Value doc = self.attributes->get_name(vm, "__doc__"_s).value_or(kNone);
  if (!self.has(kHeapType)) return is<Str>(doc) ? doc : kNone;  // else it is its instances'
  return bind(vm, doc, {}, self);
}

Status set_doc(Vm& vm, Type& self, Optional<Value> value) {
  self.set(vm, "__doc__"_s, TRY(assigned(vm, self, "__doc__", value)));
  return {};
}

Status set_or_delete(Vm& vm, Type& self, Str* name, Optional<Value> value) {
  if (value.given) self.set(vm, name, value.value);
  if (!value.given && !self.remove(vm, name)) return raise(vm, exc::AttributeError, "{}", name);
  return {};
}

Result<Value> get_abstract_methods(Vm& vm, Type& self) {
  Value names = self.attributes->get_name(vm, "__abstractmethods__"_s);
  if (names && self.has(kHeapType)) return names;
  return raise(vm, exc::AttributeError, "__abstractmethods__");
}

Status set_abstract_methods(Vm& vm, Type& self, Optional<Value> value) {
  TRY(check_mutable(vm, self, "__abstractmethods__"));
  bool is_abstract = value.given && TRY(is_true(vm, value.value));
  TRY(set_or_delete(vm, self, "__abstractmethods__"_s, value));
  self.type_flags = (self.type_flags & ~kAbstract) | (is_abstract ? kAbstract : 0U);
  if (self.mro != nullptr) self.changed(vm);
  return {};
}

Result<Value> get_annotations(Vm& vm, Type& self) {
  if (!self.has(kHeapType))
    return raise(vm, exc::AttributeError, "type object '{}' has no attribute '__annotations__'",
                 self);
  if (Value found = self.attributes->get_name(vm, "__annotations__"_s))
    return bind(vm, found, {}, self);
  auto* annotations = make<Dict>(vm);
  self.set(vm, "__annotations__"_s, annotations);
  return annotations;
}

Status set_annotations(Vm& vm, Type& self, Optional<Value> value) {
  TRY(check_mutable(vm, self, "__annotations__"));
  return set_or_delete(vm, self, "__annotations__"_s, value);
}

// CPython's bits, which copyreg and inspect read.
uint32_t get_flags(Vm&, Type& self) {
  auto bit = [](bool is_set, int position) { return is_set ? 1U << position : 0U; };
  Kind kind = self.instance_kind;
  return bit(self.has(kShapedAttributes), 4) | bit(self.has(kSequence), 5) |
         bit(self.has(kMapping), 6) | bit(!self.has(kHeapType), 8) | bit(self.has(kHeapType), 9) |
         bit(self.has(kSubclassable), 10) | bit(true, 12) | bit(self.has(kAbstract), 20) |
         bit(self.has(kMatchesSelf), 22) | bit(kind == Kind::Int, 24) |
         bit(kind == Kind::List, 25) | bit(kind == Kind::Tuple, 26) | bit(kind == Kind::Bytes, 27) |
         bit(kind == Kind::Str, 28) | bit(kind == Kind::Dict, 29) |
         bit(kind == Kind::Exception, 30) | bit(kind == Kind::Type, 31);
}

MappingProxy* get_dict(Vm& vm, Type& self) { return MappingProxy::of(vm, self.attributes); }
int get_item_size(Vm&, Type& self) {
  if (!self.has(kVariableSize)) return 0;
  return self.instance_kind == Kind::Bytes ? 1 : sizeof(Value);
}
// Neither has a fixed place, so these only tell whether there is one.
int get_dict_offset(Vm&, Type& self) { return has_instance_dict(self) ? -1 : 0; }
int get_weak_offset(Vm&, Type& self) { return self.has(kWeakReferable) ? -1 : 0; }
Str* get_text_signature(Vm&, Type& self) { return &self == &object_type ? "()"_s : nullptr; }

constexpr Member kMembers[] = {
    constructor<type_new>(),
    method<type_init>("__init__"),
    method<type_call>("__call__"),
    method<type_repr>("__repr__"),
    method<type_getattribute>("__getattribute__"),
    method<type_setattr>("__setattr__"),
    method<type_delattr>("__delattr__"),
    method<type_instancecheck>("__instancecheck__"),
    method<type_subclasscheck>("__subclasscheck__"),
    method<type_dir>("__dir__"),
    method<type_sizeof>("__sizeof__"),
    method<type_or>("__or__"),
    method<type_ror>("__ror__"),
    method<linearize>("mro"),
    method<subclasses_of>("__subclasses__"),
    class_method<type_prepare>("__prepare__"),
    property<binding::read_field<&Type::name>, set_name>("__name__"),
    property<binding::read_field<&Type::qualified_name>, set_qualified_name>("__qualname__"),
    property<binding::read_field<&Type::bases>, set_bases>("__bases__"),
    property<get_module, set_module>("__module__"),
    property<get_doc, set_doc>("__doc__"),
    property<get_abstract_methods, set_abstract_methods>("__abstractmethods__"),
    property<get_annotations, set_annotations>("__annotations__"),
    property<get_dict>("__dict__"),
    property<get_flags>("__flags__"),
    property<get_item_size>("__itemsize__"),
    property<get_dict_offset>("__dictoffset__"),
    property<get_weak_offset>("__weakrefoffset__"),
    property<get_text_signature>("__text_signature__"),
    field<&Type::instance_size>("__basicsize__"),
    field<&Type::base>("__base__"),
    field<&Type::mro>("__mro__"),
};

}  // namespace

Type Type::klass{{
    .name = "type",
    .layout = layout_of<Type>(),
    .flags = kSubclassable | kWeakReferable,
    .members = kMembers,
}};

Value module_of(Vm& vm, Type& type) {
  if (type.native_name == nullptr) return type.attributes->get_name(vm, "__module__"_s);
  std::string_view name = type.native_name;
  size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? "builtins"_s : intern(vm, name.substr(0, dot));
}

Str* full_name_of(Vm& vm, Type& type) {
  auto* module = try_as<Str>(module_of(vm, type).value_or(kNone));
  if (module == nullptr || module->equals("builtins")) return type.name;
  return message(vm, "{}.{}", module, type.qualified_name);
}

Status collect_class_names(Vm& vm, Dict& names, Value type) {
  ENTER_RECURSION(vm, " in dir()");
  if (Value own = TRY(find_attribute(vm, type, "__dict__"_s))) TRY(names.merge(vm, own));
  Value bases = TRY(find_attribute(vm, type, "__bases__"_s));
  if (!bases) return {};
  for (Value base : TRY(to_tuple(vm, bases))->items()) TRY(collect_class_names(vm, names, base));
  return {};
}

}  // namespace stockade::py
