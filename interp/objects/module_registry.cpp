// The native modules, and making a jail's own instance of one.
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/objects/shared.h"

namespace stockade::py {
namespace {

const NativeModule* registered = nullptr;

}  // namespace

NativeModule::NativeModule(const char* name, Span<const Member> functions, Initializer initialize)
    : name(name), functions(functions), initialize(initialize), next(registered) {
  registered = this;
}

const NativeModule* first_native_module() { return registered; }

bool is_native_module(std::string_view name) {
  for (const NativeModule* part = registered; part != nullptr; part = part->next) {
    if (name == part->name) return true;
  }
  return false;
}

Result<Module*> make_native_module(Vm& vm, Str* name) {
  name = intern(vm, name);
  Module* module = Module::named(vm, name);
  if (name == "builtins"_s && shared_runtime.builtins != nullptr) {
    module->dict = vm.jail->builtins;
    return module;
  }
  // Every part's functions come first, so that any initializer can use them.
  for (const NativeModule* part = registered; part != nullptr; part = part->next) {
    if (!name->equals(part->name)) continue;
    for (const Member& member : part->functions) {
      Native* function = Native::of(vm, member);
      function->module = name;
      module->dict->set_name(vm, function->name, function);
    }
  }
  for (const NativeModule* part = registered; part != nullptr; part = part->next) {
    if (part->initialize != nullptr && name->equals(part->name)) TRY(part->initialize(vm, *module));
  }
  return module;
}

}  // namespace stockade::py
