// `import name` and `__import__`. Modules in sys.modules, native modules, the library and plain
// failures are handled here; the rest goes to importlib.
#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/exceptions/layouts.h"
#include "interp/vm/import.h"
#include "interp/vm/import/finder.h"
#include "interp/vm/import/machinery.h"
#include "interp/vm/import/missing.h"

namespace stockade::py {
namespace {

// The program's own imports may find its files in place of the library's.
enum class Importer : uint8_t { Library, Program };

Result<Value> import_absolute(Vm& vm, Str& name, Importer importer);

Raised raise_not_found(Vm& vm, Str* text, Str& name) {
  return raise_import_error(vm, exc::ModuleNotFoundError, text, name);
}

// A module is in sys.modules while it runs, and is taken out after an exception or a limit.
Status run_registered(Vm& vm, Str& name, Module& module, const ArchivedFile& file) {
  vm.jail->modules->set_name(vm, &name, module);
  try {
    if (!run_library_file(vm, file, *module.dict).failed()) return {};
  } catch (...) {  // not a destructor, since removing a key may poll
    vm.jail->modules->remove_name(vm, &name);
    throw;
  }
  vm.jail->modules->remove_name(vm, &name);
  return Raised{};
}

Result<Value> load_from_library(Vm& vm, Str& name, const ArchivedFile& file) {
  Module* module = Module::named(vm, &name);
  Value spec = TRY(describe_module(vm, *module, name, &file));
  TRY(set_initializing(vm, spec, true));
  TRY(run_registered(vm, name, *module, file));
  TRY(set_initializing(vm, spec, false));
  // It may have put another object in its place.
  return vm.jail->modules->get_name(vm, &name).value_or(module);
}

Result<Value> load_native(Vm& vm, Str& name) {
  Module* module = TRY(instantiate_native(vm, name));
  TRY(describe_module(vm, *module, name, nullptr));
  vm.jail->modules->set_name(vm, &name, module);
  return module;
}

Result<Value> load_with_importlib(Vm& vm, Str& name) {
  Module* bootstrap = TRY(import_machinery(vm));
  Value import = TRY(get_attribute(vm, bootstrap, "_gcd_import"_s));
  Result<Value> module = call_method(vm, bootstrap, "_find_and_load"_s, {name, import});
  return module.failed() ? hide_importlib_frames(vm) : module;
}

// The empty Value if importlib has to do it. `search_path` is None for a top-level module.
Result<Value> load_directly(Vm& vm, Str& name, Value search_path, Importer importer) {
  if (TRY(load_if_bootstrap(vm, name))) return vm.jail->modules->get_name(vm, &name);
  ImportHooks hooks = TRY(import_hooks(vm));
  if (hooks == ImportHooks::Changed) return Value();
  if (names_native_module(name)) return load_native(vm, name);
  if (const ArchivedFile* file =
          TRY(find_in_library(vm, name, search_path, importer == Importer::Program))) {
    return load_from_library(vm, name, *file);
  }
  if (hooks != ImportHooks::Unseen || TRY(may_be_in_folders(vm, name, search_path))) return Value();
  return raise_not_found(vm, TRY(describe_missing_module(vm, name)), name);
}

Result<Value> load(Vm& vm, Str& name, Importer importer) {
  ENTER_RECURSION(vm, " while importing a module");
  Str* parent = parent_name(vm, name);
  Value package;
  Value search_path = kNone;
  if (parent->length() != 0) {
    package = TRY(import_absolute(vm, *parent, importer));
    if (vm.jail->modules->get_name(vm, &name)) return import_absolute(vm, name, importer);
    search_path = TRY(find_attribute(vm, package, "__path__"_s));
    if (!search_path) {
      return raise_not_found(vm,
                             message(vm, "No module named {}; {} is not a package",
                                     TRY(repr(vm, name)), TRY(repr(vm, parent))),
                             name);
    }
  }
  Value module = TRY(load_directly(vm, name, search_path, importer));
  if (!module) return load_with_importlib(vm, name);
  if (package) TRY(set_attribute(vm, package, intern(vm, last_name(vm, name)), module));
  return module;
}

Result<Value> import_absolute(Vm& vm, Str& name, Importer importer) {
  Value module = vm.jail->modules->get_name(vm, &name);
  if (!module) return load(vm, *intern(vm, &name), importer);
  if (!module.is_none()) return module;
  return raise_not_found(vm, message(vm, "import of {} halted; None in sys.modules", name), name);
}

// The package that a relative import starts from.
Result<Str*> package_of(Vm& vm, Dict* globals) {
  Value package =
      globals == nullptr ? kNone : globals->get_name(vm, "__package__"_s).value_or(kNone);
  if (is<Str>(package)) return as<Str>(package);
  if (!package.is_none()) return raise(vm, exc::TypeError, "package must be a string");
  Value spec = globals == nullptr ? kNone : globals->get_name(vm, "__spec__"_s).value_or(kNone);
  if (!spec.is_none()) {
    package = TRY(get_attribute(vm, spec, "parent"_s));
    if (is<Str>(package)) return as<Str>(package);
    return raise(vm, exc::TypeError, "__spec__.parent must be a string");
  }
  Value name = globals == nullptr ? Value() : globals->get_name(vm, "__name__"_s);
  if (!name) return raise(vm, exc::KeyError, "'__name__' not in globals");
  if (!is<Str>(name)) return raise(vm, exc::TypeError, "__name__ must be a string");
  return globals->get_name(vm, "__path__"_s) ? as<Str>(name) : parent_name(vm, *as<Str>(name));
}

Result<Str*> resolve_relative(Vm& vm, Str& name, Dict* globals, int64_t level) {
  Str* base = TRY(package_of(vm, globals));
  if (base->length() == 0) {
    return raise(vm, exc::ImportError, "attempted relative import with no known parent package");
  }
  for (; level > 1; --level) {
    vm.poll();
    base = parent_name(vm, *base);
    if (base->length() == 0) {
      return raise(vm, exc::ImportError, "attempted relative import beyond top-level package");
    }
  }
  return name.length() == 0 ? base : message(vm, "{}.{}", base, name);
}

// A name in a from-list need not be a submodule: if there is none, `from` reports it later.
Status import_if_submodule(Vm& vm, Value package, Str& item, Importer importer) {
  if (TRY(find_attribute(vm, package, &item))) return {};
  Str* name =
      message(vm, "{}.{}", TRY(str(vm, TRY(get_attribute(vm, package, "__name__"_s)))), item);
  if (!import_absolute(vm, *name, importer).failed()) return {};
  if (!raised_is(vm, exc::ModuleNotFoundError)) return Raised{};
  Str* missing = try_as<Str>(as<ImportErrorObject>(vm.raised)->name.value_or(kNone));
  if (missing == nullptr || !missing->equals(*name) ||
      vm.jail->modules->get_name(vm, name).is_none()) {
    return Raised{};
  }
  take_raised(vm);
  return {};
}

Status import_listed(Vm& vm, Value package, Value names, Importer importer, bool is_all) {
  Iteration items = TRY(iterate(vm, names));
  while (Value item = TRY(items.next(vm))) {
    if (!is<Str>(item)) {
      Str* where = "``from list''"_s;
      if (is_all) {
        where =
            message(vm, "{}.__all__", TRY(str(vm, TRY(get_attribute(vm, package, "__name__"_s)))));
      }
      return raise(vm, exc::TypeError, "Item in {} must be str, not {}", where, type_of(item).name);
    }
    if (!as<Str>(item)->equals("*")) {
      TRY(import_if_submodule(vm, package, *as<Str>(item), importer));
    } else if (Value all = is_all ? Value() : TRY(find_attribute(vm, package, "__all__"_s))) {
      TRY(import_listed(vm, package, all, importer, true));
    }
  }
  return {};
}

Result<Value> builtin_import(Vm& vm, Value name, OrNone<Value> globals, Optional<Value>,
                             Optional<Value> from_list, Optional<int> level) {
  if (!is<Str>(name)) return raise(vm, exc::TypeError, "module name must be a string");
  Dict* dict = try_as<Dict>(globals.value_or(kNone));
  if (level.value > 0 && globals.given && dict == nullptr) {
    return raise(vm, exc::TypeError, "globals must be a dict");
  }
  return import_name(vm, as<Str>(name), dict, from_list.value_or(kNone), level.value);
}

constexpr Member kBuiltins[] = {
    function<builtin_import>("__import__", "name, globals, locals, fromlist, level")
        .documented("Import a module, as the import statement does."),
};
NativeModule builtins_part("builtins", kBuiltins);

}  // namespace

Result<Value> import_name(Vm& vm, Str* name, Dict* globals, Value from_list, int64_t level) {
  if (level < 0) return raise(vm, exc::ValueError, "level must be >= 0");
  if (level == 0 && name->length() == 0) return raise(vm, exc::ValueError, "Empty module name");
  Str* absolute = level == 0 ? name : TRY(resolve_relative(vm, *name, globals, level));
  Importer importer =
      globals != nullptr && globals->get_name(vm, "__loader__"_s) == library_loader_type
          ? Importer::Library
          : Importer::Program;
  bool is_from = !from_list.is_none() && TRY(is_true(vm, from_list));
  if (is_from && absolute->equals("ctypes") && !vm.jail->modules->get_name(vm, absolute)) {
    return import_module(vm, "_c_numbers"_s);  // the part of it that needs no native code
  }
  Value module = TRY(import_absolute(vm, *absolute, importer));
  if (is_from) {
    if (TRY(find_attribute(vm, module, "__path__"_s))) {
      TRY(import_listed(vm, module, from_list, importer, false));
    }
    return module;
  }
  // `import a.b.c` gives a.
  size_t first_dot = 0;
  for (; first_dot < name->length() && name->at(first_dot) != '.'; ++first_dot)
    vm.poll_at(first_dot);
  if (first_dot == name->length()) return module;
  Str* top = absolute->substring(vm, 0, absolute->length() - (name->length() - first_dot));
  return import_absolute(vm, *top, importer);
}

Result<Value> import_statement(Vm& vm, Dict& builtins, Str* name, Dict& globals, Value locals,
                               Value from_list, int64_t level) {
  Value function = builtins.get_name(vm, "__import__"_s);
  if (!function) return raise(vm, exc::ImportError, "__import__ not found");
  if (auto* native = try_as<Native>(function); native != nullptr && native->member == kBuiltins) {
    return import_name(vm, name, &globals, from_list, level);
  }
  return call(vm, function,
              {name, globals, locals.value_or(kNone), from_list, make_int(vm, level)});
}

Result<Value> import_module(Vm& vm, Str* name) {
  return import_absolute(vm, *name, Importer::Library);
}

Result<Value> import_from(Vm& vm, Str* module, Str* name) {
  return import_attribute(vm, TRY(import_module(vm, module)), name);
}

}  // namespace stockade::py
