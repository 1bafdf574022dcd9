// The rules of attribute access: descriptors, the object's own storage, and the hooks around them.
#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/objects/function.h"
#include "interp/objects/module.h"
#include "interp/objects/native_objects.h"
#include "interp/objects/ownership.h"
#include "interp/objects/resolution.h"
#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

using Way = Resolution::Way;

bool is_data_descriptor(Value value) {
  const Type& type = type_of(value);
  return type.special(Special::Set) || type.special(Special::Delete);
}

bool overrides_own_storage(Value found) {
  return type_of(found).special(Special::Get) && is_data_descriptor(found);
}

Result<Value> set_through(Vm& vm, Value descriptor, Value object, Value value) {
  Special which = value ? Special::Set : Special::Delete;
  Value method = type_of(descriptor).special(which);
  if (!method) {
    return raise_with(vm, exc::AttributeError,
                      {shared_runtime.special_names[static_cast<size_t>(which)]});
  }
  Value args[] = {descriptor, object, value};
  return call_unbound(vm, method, Values(args, value ? 3 : 2));
}

// __getattribute__, with the empty Value for an attribute that is plainly absent.
Result<Value> find_first(Vm& vm, Value object, Type& type, Str* name) {
  if (!type.has(kOwnGetAttribute)) return generic_find_attribute(vm, object, name);
  Value hook = type.special(Special::GetAttribute);
  if (hook == Type::klass.special(Special::GetAttribute) && is<Type>(object)) {
    return type_find_attribute(vm, *as<Type>(object), name);
  }
  if (!hook) return Value();
  return call_unbound(vm, hook, {object, name});
}

// The same, followed by a module's and then a class's __getattr__.
Result<Value> find_here(Vm& vm, Value object, Str* name) {
  if (const Resolution* known = cached_resolution(vm, shape_of(object), name);
      known != nullptr && known->way == Way::Stored && known->is_direct &&
      !is_foreign(vm, object)) {
    return as<Instance>(object)->values[known->index];
  }
  Result<Value> found = find_first(vm, object, type_of(object), name);
  auto is_absent = [&] {
    return found.failed() ? raised_is(vm, exc::AttributeError) : !found.take();
  };
  if (!is_absent()) [[likely]]
    return found;
  auto* module = try_as<Module>(object);
  if (Value hook = module != nullptr ? module->dict->get_name(vm, "__getattr__"_s) : Value()) {
    vm.raised = nullptr;
    found = call(vm, hook, {name});
    if (!is_absent()) return found;
  }
  Value hook = type_of(object).special(Special::GetAttr);
  if (!hook) return found;
  vm.raised = nullptr;
  return call_unbound(vm, hook, {object, name});
}

Result<Value> find_with_hooks(Vm& vm, Value object, Str* name) {
  if (!is_foreign(vm, object)) [[likely]]
    return find_here(vm, object, name);
  return on_foreign(vm, object, [&] { return find_here(vm, object, name); });
}

Status set_here(Vm& vm, Value object, Str* name, Value value) {
  const Type& type = type_of(object);
  if (!type.has(kOwnSetAttr)) return generic_set_attribute(vm, object, name, value);
  Value hook = type.special(value ? Special::SetAttr : Special::DelAttr);
  if (!hook) return raise(vm, exc::TypeError, "'{}' object has no attributes", type);
  Value args[] = {object, name, value};
  TRY(call_unbound(vm, hook, Values(args, value ? 3 : 2)));
  return {};
}

// For natives that reach past the generic operations.
bool is_hidden(Value object) {
  return object.is_object() && !is_visible(*object.as_object(), Look::AtType);
}

Result<Str*> describe_missing_from_module(Vm& vm, Module& module, Str* name) {
  Value module_name = module.dict->get_name(vm, "__name__"_s);
  if (!module_name || !is<Str>(module_name))
    return message(vm, "module has no attribute '{}'", name);
  Value spec = module.dict->get_name(vm, "__spec__"_s);
  Value initializing = spec ? TRY(find_attribute(vm, spec, "_initializing"_s)) : Value();
  return message(vm,
                 initializing == kTrue ? "partially initialized module '{}' has no attribute '{}' "
                                         "(most likely due to a circular import)"
                                       : "module '{}' has no attribute '{}'",
                 as<Str>(module_name), name);
}

// Tells a hook's own AttributeError what was asked for, so that a name can be suggested.
[[gnu::cold]] Raised note_failed_look_up(Vm& vm, Value object, Str* name) {
  auto* error = try_as<AttributeErrorObject>(vm.raised);
  if (error != nullptr && !error->name && !error->object) {
    error->name = name;
    error->object = object;
  }
  return {};
}

}  // namespace

Result<Value> bind(Vm& vm, Value descriptor, Value instance, Type& owner) {
  if (has_layout<Function>(descriptor)) {
    return instance ? BoundMethod::of(vm, descriptor, instance) : descriptor;
  }
  Value getter = type_of(descriptor).special(Special::Get);
  if (!getter) return descriptor;
  if (is_foreign(vm, descriptor) && !has_layout<Function>(descriptor)) [[unlikely]] {
    return call_unbound(vm, getter, {descriptor, instance.value_or(kNone), owner});
  }
  if (auto* native = try_as<Native>(descriptor)) return bind_native(vm, *native, instance, owner);
  if (auto* property = try_exact<Property>(descriptor);
      property != nullptr && instance && property->getter) {
    return call(vm, property->getter, {instance});
  }
  if (auto* wrapper = try_exact<StaticMethod>(descriptor);
      wrapper != nullptr && wrapper->function) {
    return wrapper->function;
  }
  if (auto* wrapper = try_exact<ClassMethod>(descriptor);
      wrapper != nullptr && wrapper->function && is<Function>(wrapper->function)) {
    return BoundMethod::of(vm, wrapper->function, owner);
  }
  Value args[] = {descriptor, instance.value_or(kNone), owner};
  return binds_as_method(getter) ? call_unbound(vm, getter, args) : call(vm, getter, args);
}

Result<Value> bind_inherited(Vm& vm, Value found, Str* name, Value instance, Type& type) {
  if (type.has(kMixedOwners)) [[unlikely]]
    found = TRY(seal_inherited(vm, found, type, name));
  return bind(vm, found, instance, type);
}

Result<Value> generic_find_attribute(Vm& vm, Value object, Str* name) {
  if (is_hidden(object)) [[unlikely]]
    return raise_outside(vm);
  name = intern(vm, name);
  const Resolution resolution = resolve(vm, shape_of(object), name);
  if (resolution.way == Way::Stored) return as<Instance>(object)->values[resolution.index];
  if (resolution.way == Way::Slot) return slot_at(*object.as_object(), resolution.index);

  Value found = resolution.found != nullptr ? *resolution.found : Value();
  if (resolution.way != Way::General || !overrides_own_storage(found)) {
    if (resolution.index != Resolution::kNotStored)
      return as<Instance>(object)->values[resolution.index];
    Dict* table = resolution.may_have_table ? existing_table(vm, *object.as_object()) : nullptr;
    if (Value own = table != nullptr ? table->get_name(vm, name) : Value()) return own;
  }
  return found ? bind_inherited(vm, found, name, object, type_of(object)) : found;
}

Result<Value> type_find_attribute(Vm& vm, Type& type, Str* name) {
  name = intern(vm, name);
  Type& metatype = type.type();
  Value from_metatype = metatype.lookup(vm, name);
  if (!from_metatype || !overrides_own_storage(from_metatype)) {
    if (Value found = type.lookup(vm, name)) return bind_inherited(vm, found, name, Value(), type);
  }
  return from_metatype ? bind_inherited(vm, from_metatype, name, type, metatype) : from_metatype;
}

Raised raise_no_attribute(Vm& vm, Value object, Str* name) {
  Str* text = nullptr;
  if (auto* type = try_as<Type>(object)) {
    text = message(vm, "type object '{}' has no attribute '{}'", type, name);
  } else if (auto* module = try_as<Module>(object)) {
    text = TRY(describe_missing_from_module(vm, *module, name));
  } else {
    text = message(vm, "'{}' object has no attribute '{}'", type_of(object), name);
  }
  return raise_attribute_error(vm, object, name, text);
}

Result<Value> get_attribute(Vm& vm, Value object, Str* name) {
  Result<Value> found = find_with_hooks(vm, object, name);
  if (found.failed()) return note_failed_look_up(vm, object, name);
  if (!found.take()) return raise_no_attribute(vm, object, name);
  return found;
}

Result<Value> find_attribute(Vm& vm, Value object, Str* name) {
  Result<Value> found = find_with_hooks(vm, object, name);
  if (found.failed() && catch_raised(vm, exc::AttributeError) != nullptr) return Value();
  return found;
}

Result<Value> find_special(Vm& vm, Value object, Str* name) {
  Type& type = type_of(object);
  Value found = type.lookup(vm, name);
  if (!found) return found;
  if (!is_foreign(vm, object)) [[likely]]
    return bind(vm, found, object, type);
  return on_foreign(vm, object, [&] { return bind(vm, found, object, type); });
}

Status generic_set_attribute(Vm& vm, Value object, Str* name, Value value) {
  if (is_foreign(vm, object) && !may_alter(vm, object)) [[unlikely]]
    return raise_outside(vm);
  name = intern(vm, name);
  const Resolution resolution = resolve(vm, shape_of(object), name);
  if (resolution.way == Way::Slot && value) {
    slot_at(*object.as_object(), resolution.index) = value;
    return {};
  }
  if (resolution.found != nullptr && is_data_descriptor(*resolution.found)) {
    TRY(set_through(vm, *resolution.found, object, value));
    return {};
  }
  if (object.is_object() && store_own_attribute(vm, *object.as_object(), name, value)) return {};
  if (resolution.found != nullptr && !has_instance_dict(type_of(object))) {
    return raise(vm, exc::AttributeError, "'{}' object attribute '{}' is read-only",
                 type_of(object), name);
  }
  return raise(vm, exc::AttributeError, "'{}' object has no attribute '{}'", type_of(object), name);
}

Status type_set_attribute(Vm& vm, Type& type, Str* name, Value value) {
  if (type.is_shared()) {
    return raise(vm, exc::TypeError, "cannot set {} attribute of immutable type '{}'",
                 TRY(repr(vm, name)), type);
  }
  if (!may_alter(vm, type)) return raise_outside(vm);
  if (Value found = type.type().lookup(vm, name); found && is_data_descriptor(found)) {
    TRY(set_through(vm, found, type, value));
  } else if (value) {
    type.set(vm, name, value);
  } else if (!type.remove(vm, name)) {
    return raise_no_attribute(vm, type, name);
  }
  return {};
}

Status set_attribute(Vm& vm, Value object, Str* name, Value value) {
  if (!is_foreign(vm, object)) [[likely]]
    return set_here(vm, object, name, value);
  TRY(on_foreign(vm, object, [&] { return to_result(vm, set_here(vm, object, name, value)); },
                 {value}));
  return {};
}

}  // namespace stockade::py
