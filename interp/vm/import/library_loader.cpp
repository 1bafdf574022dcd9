// LibraryLoader: the library archive, as importlib and linecache want to see it. Like
// BuiltinImporter, the class itself is the finder and the loader.
#include <cerrno>

#include "interp/objects/attributes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/function.h"
#include "interp/vm/import/finder.h"
#include "interp/vm/import/machinery.h"
#include "interp/vm/import/missing.h"

namespace stockade::py {
namespace {

Result<const ArchivedFile*> file_of(Vm& vm, Str& name) {
  const ArchivedFile* file = library_module_named(name);
  if (file != nullptr) return file;
  return raise_import_error(vm, exc::ImportError,
                            message(vm, "{} is not a library module", TRY(repr(vm, name))), name);
}

Result<Value> find_spec(Vm& vm, Str& name, OrNone<Value> path, Optional<Value>) {
  const ArchivedFile* file = TRY(find_in_library(vm, name, path.value_or(kNone), true));
  return file == nullptr ? kNone : make_spec(vm, name, file);
}

void create_module(Vm&, Value) {}

Status exec_module(Vm& vm, Module& module) {
  Value name = TRY(get_attribute(vm, TRY(get_attribute(vm, module, "__spec__"_s)), "name"_s));
  return run_library_file(vm, *TRY(file_of(vm, *TRY(str(vm, name)))), *module.dict);
}

Result<Code*> get_code(Vm& vm, Str& name) {
  const ArchivedFile* file = TRY(file_of(vm, name));
  return Code::of(vm, file->code[0], path_of(vm, *file));
}

Result<Str*> get_source(Vm& vm, Str& name) {
  return Str::from(vm, TRY(file_of(vm, name))->source.text());
}

Result<Str*> get_filename(Vm& vm, Str& name) { return path_of(vm, *TRY(file_of(vm, name))); }

Result<bool> is_package(Vm& vm, Str& name) { return TRY(file_of(vm, name))->is_package(); }

Result<Bytes*> get_data(Vm& vm, Str& path) {
  const ArchivedFile* file = find_library_file(TRY(path.utf8(vm)));
  if (file == nullptr) return raise_os_error(vm, ENOENT, path);
  return Bytes::of(vm, file->source.text());
}

// The paths of the files that start with `prefix`.
Result<List*> list_files(Vm& vm, Str& prefix) {
  std::string_view start = TRY(prefix.utf8(vm));
  List* paths = List::of(vm, {});
  if (!start.starts_with(kLibraryFolder) || start == kLibraryFolder) return paths;
  start.remove_prefix(kLibraryFolder.size() + 1);
  for (const Archive* archive : kArchives) {
    for (const ArchivedFile& file : archive->files.view()) {
      if (file.path.text().starts_with(start)) paths->items.push(vm, path_of(vm, file));
    }
  }
  return paths;
}

Result<Value> get_resource_reader(Vm& vm, Str& name) {
  Value reader = TRY(import_from(vm, "_library_resources"_s, "LibraryResources"_s));
  return call(vm, reader, {library_loader_type, TRY(get_filename(vm, name))});
}

constexpr Member kMembers[] = {
    function<find_spec>("find_spec", "fullname, path, target"),
    function<create_module>("create_module"),
    function<exec_module>("exec_module"),
    function<get_code>("get_code"),
    function<get_source>("get_source"),
    function<get_filename>("get_filename"),
    function<is_package>("is_package"),
    function<get_data>("get_data"),
    function<list_files>("list_files"),
    function<get_resource_reader>("get_resource_reader"),
};

}  // namespace

Type library_loader_type{{
    .name = "_imp.LibraryLoader",
    .members = kMembers,
    .doc = "Finds and loads the standard library, which is compiled into the interpreter.",
}};

}  // namespace stockade::py
