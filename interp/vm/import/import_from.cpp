// `from module import name`, and `from module import *`.
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/vm/import.h"
#include "interp/vm/import/missing.h"

namespace stockade::py {
namespace {

// Null if it is absent or no str.
Result<Str*> text_attribute(Vm& vm, Value object, Str* name) {
  return try_as<Str>(TRY(find_attribute(vm, object, name)).value_or(kNone));
}

Result<bool> is_initializing(Vm& vm, Value module) {
  Value spec = TRY(find_attribute(vm, module, "__spec__"_s)).value_or(kNone);
  return is_true(vm, TRY(find_attribute(vm, spec, "_initializing"_s)).value_or(kFalse));
}

Raised raise_cannot_import(Vm& vm, Value module, Str* module_name, Str* name) {
  Str* path = is<Module>(module) ? TRY(text_attribute(vm, module, "__file__"_s)) : nullptr;
  const char* pattern = "cannot import name {} from {} ({})";
  if (path != nullptr && TRY(is_initializing(vm, module))) {
    pattern =
        "cannot import name {} from partially initialized module {} (most likely due to a "
        "circular import) ({})";
  }
  Str* text =
      message(vm, pattern, TRY(repr(vm, name)),
              TRY(repr(vm, module_name != nullptr ? module_name : "<unknown module name>"_s)),
              path != nullptr ? path : "unknown location"_s);
  return raise_import_error(vm, exc::ImportError, text, module_name, path);
}

Raised raise_bad_export(Vm& vm, Value module, Value name, bool is_listed) {
  Value module_name = TRY(get_attribute(vm, module, "__name__"_s));
  if (!is<Str>(module_name)) {
    return raise(vm, exc::TypeError, "module __name__ must be a string, not {}",
                 type_of(module_name));
  }
  return raise(vm, exc::TypeError, "{} in {}.{} must be str, not {}", is_listed ? "Item" : "Key",
               as<Str>(module_name), is_listed ? "__all__" : "__dict__", type_of(name));
}

}  // namespace

Result<Value> import_attribute(Vm& vm, Value module, Str* name) {
  if (Value value = TRY(find_attribute(vm, module, name))) return value;
  // In a circular import, a submodule is in sys.modules before its package has it.
  Str* module_name = TRY(text_attribute(vm, module, "__name__"_s));
  if (module_name != nullptr) {
    Value submodule = vm.jail->modules->get_name(vm, message(vm, "{}.{}", module_name, name));
    if (submodule) return submodule;
  }
  return raise_cannot_import(vm, module, module_name, name);
}

Status import_star(Vm& vm, Value module, Value locals) {
  Value names = TRY(find_attribute(vm, module, "__all__"_s));
  bool is_listed = static_cast<bool>(names);
  if (!is_listed) {
    Value dict = TRY(find_attribute(vm, module, "__dict__"_s));
    if (!dict) {
      return raise(vm, exc::ImportError, "from-import-* object has no __dict__ and no __all__");
    }
    names = TRY(to_list(vm, TRY(call_method(vm, dict, "keys"_s))));
  }
  Iteration items = TRY(iterate(vm, names));
  while (Value item = TRY(items.next(vm))) {
    Str* name = try_as<Str>(item);
    if (name == nullptr) return raise_bad_export(vm, module, item, is_listed);
    if (!is_listed && name->length() != 0 && name->at(0) == '_') continue;
    TRY(set_item(vm, locals, name, TRY(get_attribute(vm, module, name))));
  }
  return {};
}

}  // namespace stockade::py
