// Finding and running the modules that need no importlib: native ones, and the library's.
#pragma once

#include "interp/library/library.h"
#include "interp/objects/module.h"

namespace stockade::py {

// The `__loader__` of the library's modules, and their finder on sys.meta_path.
extern Type library_loader_type;

// Both accept any str.
bool names_native_module(Str& name);
const ArchivedFile* library_module_named(Str& name);

// The file that importing `name` should run. `search_path` is its package's `__path__`, or None.
// With `may_be_shadowed`, a file of that name earlier on sys.path wins, and this gives null.
Result<const ArchivedFile*> find_in_library(Vm& vm, Str& name, Value search_path,
                                            bool may_be_shadowed);
// False only if no folder of `search_path` (None for sys.path) has such a module.
Result<bool> may_be_in_folders(Vm& vm, Str& name, Value search_path);

Str* path_of(Vm& vm, const ArchivedFile& file);
// A package's `__path__`.
List* folders_of(Vm& vm, const ArchivedFile& package);
Status run_library_file(Vm& vm, const ArchivedFile& file, Dict& globals);
Result<Module*> instantiate_native(Vm& vm, Str& name);

// What comes before the last dot of a module's name, and what comes after.
Str* parent_name(Vm& vm, Str& name);
Str* last_name(Vm& vm, Str& name);

}  // namespace stockade::py
