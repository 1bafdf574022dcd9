// importlib, loaded only when a program needs it: for its own files, for import hooks, or to look
// into a module's `__spec__`. Until then, specs are stand-ins that load it when they are used.
#pragma once

#include "interp/objects/module.h"

namespace stockade::py {

struct ArchivedFile;

// `importlib._bootstrap`, with sys.meta_path and sys.path_hooks filled in.
Result<Module*> import_machinery(Vm& vm);
// Whether `name` is one of importlib's two bootstrap modules; if so, they are now in sys.modules.
Result<bool> load_if_bootstrap(Vm& vm, Str& name);
// sys.meta_path, sys.path_hooks or sys.path_importer_cache; the empty Value for any other name.
Result<Value> lazy_sys_attribute(Vm& vm, Str& name);

enum class ImportHooks : uint8_t {
  Unseen,    // importlib is not loaded, so there are none
  Standard,  // sys.meta_path starts as it was made, but sys.path_hooks may have changed
  Changed,
};
Result<ImportHooks> import_hooks(Vm& vm);

// A real ModuleSpec for a library file, or for a native module if `file` is null.
Result<Value> make_spec(Vm& vm, Str& name, const ArchivedFile* file);
// Sets `__spec__`, `__loader__` and the like, and returns the spec, which may be a stand-in.
Result<Value> describe_module(Vm& vm, Module& module, Str& name, const ArchivedFile* file);
Status set_initializing(Vm& vm, Value spec, bool initializing);

// Removes importlib's own frames from the pending exception's traceback.
Raised hide_importlib_frames(Vm& vm);

}  // namespace stockade::py
