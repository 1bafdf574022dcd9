// `sys`: its making at first need, and the attributes that belong to one jail.
#include "interp/objects/module.h"

#include "interp/library/library.h"
#include "interp/modules/io/standard_streams.h"
#include "interp/modules/sys/startup.h"
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/containers/set.h"
#include "interp/vm/import/machinery.h"

namespace stockade::py {
namespace {

struct SystemModule {
  Module* module;  // null until it is needed
};

List* list_in(Vm& vm, List*& setting) {
  if (setting == nullptr) setting = make<List>(vm);
  return setting;
}

Result<Value> library_names(Vm& vm) {
  auto* names = make<List>(vm);
  for (const NativeModule* part = first_native_module(); part != nullptr; part = part->next)
    names->append(vm, Str::from(vm, part->name));
  for (const Archive* archive : {&stockade_own_archive, &stockade_cpython_archive}) {
    for (const ArchivedFile& file : archive->files.view()) {
      std::string_view path = file.path.text();
      if (path.ends_with(".py"))
        names->append(vm, intern(vm, path.substr(0, path.find_first_of("/."))));
    }
  }
  return call(vm, Set::frozen_klass, {names});
}

// For the attributes that are too costly to make with the module.
Result<Value> sys_getattr(Vm& vm, Str& name) {
  if (name.equals("stdlib_module_names")) {
    Value names = TRY(library_names(vm));
    TRY(sys_module(vm))->add(vm, name.raw(), names);
    return names;
  }
  if (Value found = TRY(lazy_sys_attribute(vm, name))) return found;
  return raise_no_attribute(vm, TRY(sys_module(vm)), &name);
}

Status initialize(Vm& vm, Module& module) {
  auto& settings = vm.state<SystemSettings>();
  if (list_in(vm, settings.arguments)->size() == 0) settings.arguments->append(vm, empty_str);
  module.add(vm, "argv", settings.arguments);
  module.add(vm, "orig_argv", List::of(vm, settings.arguments->items.view()));
  module.add(vm, "path", list_in(vm, settings.path));
  module.add(vm, "modules", vm.jail->modules);
  module.add(vm, "warnoptions", make<List>(vm));
  module.add(vm, "_xoptions", make<Dict>(vm));
  int fd = 0;
  for (Str* name :
       {"stdin"_s, "__stdin__"_s, "stdout"_s, "__stdout__"_s, "stderr"_s, "__stderr__"_s})
    module.dict->set_name(vm, name, standard_stream(vm, fd++ / 2));
  return {};
}

constexpr Member kFunctions[] = {function<sys_getattr>("__getattr__")};
const NativeModule kPart{"sys", kFunctions, initialize};

}  // namespace

Result<Module*> sys_module(Vm& vm) {
  auto& state = vm.state<SystemModule>();
  if (state.module != nullptr) return state.module;
  Module* module = TRY(make_native_module(vm, "sys"_s));
  TRY(describe_module(vm, *module, *"sys"_s, nullptr));
  vm.jail->modules->set_name(vm, "sys"_s, module);
  state.module = module;
  return module;
}

bool has_sys_module(Vm& vm) { return vm.state<SystemModule>().module != nullptr; }

Result<Value> sys_attribute(Vm& vm, Str* name) {
  if (Module* module = vm.state<SystemModule>().module) return module->dict->get_name(vm, name);
  // Printing and importing need no `sys`.
  if (name == "stdout"_s) return standard_stream(vm, 1);
  if (name == "stderr"_s) return standard_stream(vm, 2);
  if (name == "stdin"_s) return standard_stream(vm, 0);
  if (name == "path"_s) return list_in(vm, vm.state<SystemSettings>().path);
  return TRY(sys_module(vm))->dict->get_name(vm, name);
}

}  // namespace stockade::py
