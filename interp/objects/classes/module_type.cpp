// The members of a module object.
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

Module* module_new(Vm& vm, Type& type, Args) {
  auto* attributes = make<Dict>(vm);
  auto* module = make<Module>(vm, type);
  module->dict = attributes;
  return module;
}

void module_init(Vm& vm, Module& self, Str& name, Optional<Value> doc) {
  self.dict->set_name(vm, "__name__"_s, name);
  self.dict->set_name(vm, "__doc__"_s, doc.value_or(kNone));
  for (Str* unset : {"__package__"_s, "__loader__"_s, "__spec__"_s})
    self.dict->set_name(vm, unset, kNone);
}

// A module that the import system made itself is described without loading importlib.
Result<Value> module_repr(Vm& vm, Module& self) {
  Value machinery = vm.jail->modules->get_name(vm, "_frozen_importlib"_s);
  if (machinery) return call_method(vm, machinery, "_module_repr"_s, {self});
  Str* name = TRY(repr(vm, self.dict->get_name(vm, "__name__"_s).value_or("?"_s)));
  if (Value file = self.dict->get_name(vm, "__file__"_s))
    return message(vm, "<module {} from {}>", name, TRY(repr(vm, file)));
  bool has_spec = !self.dict->get_name(vm, "__spec__"_s).value_or(kNone).is_none();
  return message(vm, has_spec ? "<module {} (built-in)>" : "<module {}>", name);
}

Result<Dict*> visible_dict(Vm& vm, Module& self) {
  if (is_exact<Module>(self)) return self.dict;
  Value attributes = TRY(get_attribute(vm, self, "__dict__"_s));
  if (is<Dict>(attributes)) return as<Dict>(attributes);
  return raise(vm, exc::TypeError, "<module>.__dict__ is not a dictionary");
}

Result<Value> module_dir(Vm& vm, Module& self) {
  Dict* attributes = TRY(visible_dict(vm, self));
  if (Value own = attributes->get_name(vm, "__dir__"_s)) return call(vm, own);
  return to_list(vm, attributes);
}

Result<Value> get_annotations(Vm& vm, Module& self) {
  Dict* attributes = TRY(visible_dict(vm, self));
  if (!attributes->get_name(vm, "__annotations__"_s))
    attributes->set_name(vm, "__annotations__"_s, make<Dict>(vm));
  return attributes->get_name(vm, "__annotations__"_s);
}

Status set_annotations(Vm& vm, Module& self, Optional<Value> value) {
  Dict* attributes = TRY(visible_dict(vm, self));
  if (value.given) attributes->set_name(vm, "__annotations__"_s, value.value);
  if (!value.given && !attributes->remove_name(vm, "__annotations__"_s))
    return raise(vm, exc::AttributeError, "__annotations__");
  return {};
}

constexpr Member kMembers[] = {
    constructor<module_new>(),        method<module_init>("__init__", "name, doc"),
    method<module_repr>("__repr__"),  method<module_dir>("__dir__"),
    field<&Module::dict>("__dict__"), property<get_annotations, set_annotations>("__annotations__"),
};

}  // namespace

Type Module::klass{{
    .name = "module",
    .layout = layout_of<Module>(),
    .flags = kSubclassable | kWeakReferable,
    .members = kMembers,
    .doc = "A namespace that can be imported.",
}};

Module* Module::named(Vm& vm, Str* name) {
  Module* module = module_new(vm, klass, {});
  module_init(vm, *module, *name, {});
  return module;
}

void Module::add(Vm& vm, std::string_view name, Value value) {
  dict->set_name(vm, intern(vm, name), value);
}

void Module::add(Vm& vm, Type& type) { dict->set_name(vm, intern(vm, type.name), type); }

}  // namespace stockade::py
