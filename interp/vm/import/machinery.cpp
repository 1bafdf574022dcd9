// Loading importlib, and the stand-ins for what it would have made.
#include "interp/vm/import/machinery.h"

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/vm/import/finder.h"
#include "interp/vm/introspection.h"

namespace stockade::py {
namespace {

struct Machinery {
  Module* bootstrap;  // null until it has run
  Module* external;
  Tuple* standard_finders;  // the start of sys.meta_path; null until all is installed
  bool has_begun;
};

// Forwards everything to a ModuleSpec, or to BuiltinImporter, which it makes at first use.
struct StandIn : Object {
  static Type klass;

  Str* name;  // null for BuiltinImporter
  const ArchivedFile* file;
  Value folders;
  Value real;
  bool initializing;
};

Result<Value> builtin_importer(Vm& vm) {
  return get_attribute(vm, TRY(import_machinery(vm)), "BuiltinImporter"_s);
}

Result<Value> resolve(Vm& vm, StandIn& self) {
  if (self.name == nullptr) return builtin_importer(vm);
  TRY(import_machinery(vm));  // which may resolve this one
  if (self.real) return self.real;
  Value spec = TRY(make_spec(vm, *self.name, self.file));
  if (self.folders) TRY(set_attribute(vm, spec, "submodule_search_locations"_s, self.folders));
  TRY(set_initializing(vm, spec, self.initializing));
  return self.real = spec;
}

Result<Value> stand_in_get(Vm& vm, StandIn& self, Str& name) {
  // Every AttributeError of a module asks for this.
  if (!self.real && name.equals("_initializing")) return Value::boolean(self.initializing);
  return get_attribute(vm, TRY(resolve(vm, self)), &name);
}

Status stand_in_set(Vm& vm, StandIn& self, Str& name, Optional<Value> value) {
  return set_attribute(vm, TRY(resolve(vm, self)), &name, value.value);
}

Result<Str*> stand_in_repr(Vm& vm, StandIn& self) { return repr(vm, TRY(resolve(vm, self))); }

Result<Value> stand_in_equal(Vm& vm, StandIn& self, Value other) {
  return compare(vm, CompareOp::Eq, TRY(resolve(vm, self)), other);
}

constexpr Member kStandInMembers[] = {
    method<stand_in_get>("__getattribute__"), method<stand_in_set>("__setattr__"),
    method<stand_in_set>("__delattr__"),      method<stand_in_repr>("__repr__"),
    method<stand_in_equal>("__eq__"),
};

Type StandIn::klass{{
    .name = "_frozen_importlib.ModuleSpec",
    .layout = layout_of<StandIn>(),
    .members = kStandInMembers,
}};

Status replace_stand_ins(Vm& vm, Module& module) {
  for (Str* key : {"__spec__"_s, "__loader__"_s}) {
    if (auto* stand_in = try_as<StandIn>(module.dict->get_name(vm, key).value_or(kNone))) {
      module.dict->set_name(vm, key, TRY(resolve(vm, *stand_in)));
    }
  }
  return {};
}

Result<Module*> run_bootstrap_file(Vm& vm, Str* name, std::string_view library_name) {
  const ArchivedFile* file = find_library_module(library_name);
  Module* module = Module::named(vm, name);
  TRY(describe_module(vm, *module, *name, file));
  TRY(run_library_file(vm, *file, *module->dict));
  vm.jail->modules->set_name(vm, name, module);
  return module;
}

Status install(Vm& vm, Machinery& machinery) {
  for (Str* name : {"sys"_s, "_imp"_s, "_thread"_s, "_warnings"_s, "_weakref"_s}) {
    TRY(import_module(vm, name));
  }
  machinery.bootstrap = TRY(run_bootstrap_file(vm, "_frozen_importlib"_s, "importlib._bootstrap"));
  for (size_t at = 0; const DictEntry* entry = vm.jail->modules->next(at);) {
    vm.poll();
    if (auto* module = try_as<Module>(entry->value)) TRY(replace_stand_ins(vm, *module));
  }
  machinery.external =
      TRY(run_bootstrap_file(vm, "_frozen_importlib_external"_s, "importlib._bootstrap_external"));
  Value finders = TRY(call(vm, TRY(import_from(vm, "_import_setup"_s, "install"_s)),
                           {machinery.bootstrap, machinery.external, library_loader_type}));
  machinery.standard_finders = TRY(to_tuple(vm, finders));
  return {};
}

// However loading fails, by an exception or by a limit, the next import starts it afresh.
class Installation {
 public:
  explicit Installation(Machinery& machinery) : machinery_(machinery) {
    machinery.has_begun = true;
  }
  Installation(const Installation&) = delete;
  ~Installation() {
    if (machinery_.standard_finders == nullptr) machinery_ = {};
  }

 private:
  Machinery& machinery_;
};

bool is_importlib_code(const Code& code) {
  constexpr std::string_view kStart = "/usr/lib/python3.11/importlib/_bootstrap";
  static_assert(kStart.starts_with(kLibraryFolder));
  return code.filename->is_ascii() && code.filename->raw().starts_with(kStart);
}

}  // namespace

Result<Module*> import_machinery(Vm& vm) {
  auto& machinery = vm.state<Machinery>();
  if (machinery.bootstrap == nullptr) {
    ENTER_RECURSION(vm, " while importing importlib");
    Installation installation(machinery);
    TRY(install(vm, machinery));
  }
  return machinery.bootstrap;
}

Result<bool> load_if_bootstrap(Vm& vm, Str& name) {
  bool is_external = name.equals("_frozen_importlib_external");
  if (!is_external && !name.equals("_frozen_importlib")) return false;
  Module* module = TRY(import_machinery(vm));
  if (is_external) module = vm.state<Machinery>().external;
  if (module != nullptr) vm.jail->modules->set_name(vm, &name, module);
  return module != nullptr;
}

Result<Value> lazy_sys_attribute(Vm& vm, Str& name) {
  bool is_lazy =
      name.equals("meta_path") || name.equals("path_hooks") || name.equals("path_importer_cache");
  if (!is_lazy || vm.state<Machinery>().has_begun) return Value();
  TRY(import_machinery(vm));
  return sys_attribute(vm, &name);
}

Result<ImportHooks> import_hooks(Vm& vm) {
  const auto& machinery = vm.state<Machinery>();
  Tuple* standard = machinery.standard_finders;
  if (standard == nullptr) {
    // A program can assign sys.meta_path without ever reading it.
    auto* sys = try_as<Module>(vm.jail->modules->get_name(vm, "sys"_s).value_or(kNone));
    bool assigned =
        !machinery.has_begun && sys != nullptr && sys->dict->get_name(vm, "meta_path"_s);
    return assigned ? ImportHooks::Changed : ImportHooks::Unseen;
  }
  auto* finders = try_exact<List>(TRY(sys_attribute(vm, "meta_path"_s)).value_or(kNone));
  if (finders == nullptr || finders->size() < standard->size()) return ImportHooks::Changed;
  for (size_t index = 0; index < standard->size(); ++index) {
    if (finders->items[index] != standard->at(index)) return ImportHooks::Changed;
  }
  return ImportHooks::Standard;
}

Result<Value> make_spec(Vm& vm, Str& name, const ArchivedFile* file) {
  Value loader = file != nullptr ? Value(library_loader_type) : TRY(builtin_importer(vm));
  Value spec = TRY(call_method(vm, TRY(import_machinery(vm)), "ModuleSpec"_s, {name, loader}));
  TRY(set_attribute(vm, spec, "origin"_s, file != nullptr ? path_of(vm, *file) : "built-in"_s));
  if (file == nullptr) return spec;
  TRY(set_attribute(vm, spec, "has_location"_s, kTrue));
  if (file->is_package()) {
    TRY(set_attribute(vm, spec, "submodule_search_locations"_s, folders_of(vm, *file)));
  }
  return spec;
}

Result<Value> describe_module(Vm& vm, Module& module, Str& name, const ArchivedFile* file) {
  Dict& globals = *module.dict;
  bool is_package = file != nullptr && file->is_package();
  auto* spec = make<StandIn>(vm);
  spec->name = &name;
  spec->file = file;
  globals.set_name(vm, "__package__"_s, is_package ? &name : parent_name(vm, name));
  globals.set_name(vm, "__loader__"_s,
                   file != nullptr ? Value(library_loader_type) : Value(make<StandIn>(vm)));
  globals.set_name(vm, "__spec__"_s, spec);
  if (is_package) globals.set_name(vm, "__path__"_s, spec->folders = folders_of(vm, *file));
  if (file != nullptr) {
    globals.set_name(vm, "__file__"_s, path_of(vm, *file));
    globals.set_name(vm, "__cached__"_s, kNone);
  }
  if (vm.state<Machinery>().bootstrap != nullptr) TRY(replace_stand_ins(vm, module));
  return spec;
}

Status set_initializing(Vm& vm, Value spec, bool initializing) {
  if (auto* stand_in = try_as<StandIn>(spec)) {
    stand_in->initializing = initializing;
    spec = stand_in->real;
  }
  if (!spec) return {};
  return set_attribute(vm, spec, "_initializing"_s, Value::boolean(initializing));
}

// As in CPython, they go for an ImportError, and wherever they only lead to a module's own code.
Raised hide_importlib_frames(Vm& vm) {
  bool always = raised_is(vm, exc::ImportError);
  Traceback** run_start = &vm.raised->traceback;
  for (Traceback* entry = *run_start; entry != nullptr; entry = entry->next) {
    vm.poll();
    const Code& code = code_of_frame(*entry->frame);
    if (!is_importlib_code(code)) {
      run_start = &entry->next;
    } else if (always || code.name->equals("_call_with_frames_removed")) {
      *run_start = entry->next;
    }
  }
  return {};
}

}  // namespace stockade::py
