// `_imp`: what importlib needs from the interpreter. No module is frozen, and none is an extension.
#include "interp/objects/attributes.h"
#include "interp/objects/classes/naming.h"
#include "interp/objects/function.h"
#include "interp/vm/import/finder.h"
#include "interp/vm/import/missing.h"

namespace stockade::py {
namespace {

// A jail has one thread, so the lock only counts.
struct ImportLock {
  int64_t depth;
};

void acquire_lock(Vm& vm) { ++vm.state<ImportLock>().depth; }
bool lock_held(Vm& vm) { return vm.state<ImportLock>().depth != 0; }
Status release_lock(Vm& vm) {
  if (!lock_held(vm)) return raise(vm, exc::RuntimeError, "not holding the import lock");
  --vm.state<ImportLock>().depth;
  return {};
}

int is_builtin(Vm&, Str& name) { return names_native_module(name) ? 1 : 0; }

Result<Value> create_builtin(Vm& vm, Value spec) {
  Value name = TRY(get_attribute(vm, spec, "name"_s));
  if (!is<Str>(name))
    return raise(vm, exc::TypeError, "name must be string, not {}", type_of(name));
  if (!names_native_module(*as<Str>(name))) return kNone;
  return instantiate_native(vm, *as<Str>(name));
}

// create_builtin leaves nothing to do.
int exec_builtin(Vm&, Value) { return 0; }

Result<Value> create_dynamic(Vm& vm, Value spec, Optional<Value>) {
  Value name = TRY(get_attribute(vm, spec, "name"_s));
  return raise_native_extension(vm, name, TRY(get_attribute(vm, spec, "origin"_s)));
}

// Inner code takes its file's name as it is made, so this covers all of it unless it has been run.
void fix_filename(Vm& vm, Code& code, Str& path) { code.filename = path.exact(vm); }

bool is_frozen(Vm&, Str&) { return false; }
void find_frozen(Vm&, Str&, Optional<bool>) {}
Result<Value> refuse_frozen(Vm& vm, Str& name, Optional<Value>) {
  return raise_import_error(vm, exc::ImportError,
                            message(vm, "No such frozen object named {}", TRY(repr(vm, name))),
                            name);
}
void override_frozen_modules(Vm&, int) {}
List* empty_list(Vm& vm) { return List::of(vm, {}); }

// For a class that stands in for a native one: error messages then give its module too.
Status name_as_native(Vm& vm, Type& type) {
  if (!type.has(kHeapType)) return raise(vm, exc::TypeError, "{} is native already", type);
  std::string_view name = TRY(full_name_of(vm, type)->utf8(vm));
  Span<char> terminated = allocate_array<char>(vm, name.size() + 1);
  copy_bytes(vm, terminated.data(), name.data(), name.size());
  type.native_name = terminated.data();
  return {};
}

// We never load a code object that was compiled under another file's name.
void fix_code_filename(Vm&, Value, Str&) {}

constexpr Member kFunctions[] = {
    function<acquire_lock>("acquire_lock"),
    function<release_lock>("release_lock"),
    function<lock_held>("lock_held"),
    function<is_builtin>("is_builtin"),
    function<create_builtin>("create_builtin"),
    function<exec_builtin>("exec_builtin"),
    function<create_dynamic>("create_dynamic"),
    function<exec_builtin>("exec_dynamic"),
    function<empty_list>("extension_suffixes"),
    function<fix_filename>("_fix_co_filename"),
    function<is_frozen>("is_frozen"),
    function<find_frozen>("find_frozen", "name, /, *, withdata"),
    function<find_frozen>("init_frozen"),
    function<refuse_frozen>("is_frozen_package"),
    function<refuse_frozen>("get_frozen_object"),
    function<empty_list>("_frozen_module_names"),
    function<override_frozen_modules>("_override_frozen_modules_for_tests"),
    function<describe_missing_module>("_describe_missing_module"),
    function<name_as_native>("_name_as_native"),
    function<fix_code_filename>("_fix_co_filename"),
};

Status initialize(Vm& vm, Module& module) {
  module.add(vm, library_loader_type);
  module.add(vm, "check_hash_based_pycs", "never"_s);
  return {};
}

NativeModule imp_module("_imp", kFunctions, initialize);

}  // namespace
}  // namespace stockade::py
