// Modules that cannot exist in a jail get an error that says so, and what to do instead.
#include "interp/vm/import/missing.h"

#include <algorithm>

#include "interp/objects/exceptions/layouts.h"

namespace stockade::py {
namespace {

constexpr std::string_view kAdvice =
    "needs native code, which cannot run in this jail; `stockade exec` can confine a full Python";

constexpr std::string_view kNeedNativeCode[] = {
    // Of the standard library.
    "_crypt", "_ctypes", "_curses", "_dbm", "_gdbm", "_lzma", "_lsprof", "_multiprocessing",
    "_tracemalloc", "audioop", "faulthandler", "fcntl", "grp", "resource", "syslog", "termios",
    "_sqlite3", "_ssl", "_tkinter", "ctypes", "curses", "mmap", "readline", "sqlite3", "tkinter",
    "turtle",
    // Packages that people often reach for.
    "Crypto", "PIL", "cffi", "cryptography", "cv2", "duckdb", "grpc", "h5py", "jax", "lxml",
    "matplotlib", "numba", "numpy", "pandas", "polars", "psutil", "psycopg2", "pyarrow", "pygame",
    "scipy", "seaborn", "skimage", "sklearn", "statsmodels", "tensorflow", "torch"};

}  // namespace

Raised raise_import_error(Vm& vm, Type& type, Str* text, Value name, Value path) {
  auto* error = as<ImportErrorObject>(TRY(make_exception(vm, type, {text})));
  error->name = name;
  error->path = path;
  return raise(vm, error);
}

Result<Str*> describe_missing_module(Vm& vm, Str& name) {
  Str* quoted = TRY(repr(vm, name));
  if (name.is_ascii() && std::ranges::count(kNeedNativeCode, name.raw()) != 0) {
    return message(vm, "No module named {}: it {}", quoted, kAdvice);
  }
  return message(vm, "No module named {}", quoted);
}

Raised raise_native_extension(Vm& vm, Value name, Value path) {
  return raise_import_error(vm, exc::ImportError,
                            message(vm, "{} {}", TRY(repr(vm, name)), kAdvice), name, path);
}

}  // namespace stockade::py
