// Where a module is. Only a program's own imports look at its folders first: the library's imports
// stay inside the library, so they send the host no messages.
#include "interp/vm/import/finder.h"

#include <algorithm>

#include "interp/host/host.h"
#include "interp/modules/sys/startup.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/function.h"

namespace stockade::py {
namespace {

// CPython has these before it looks at sys.path.
constexpr std::string_view kNeverShadowed[] = {"_collections_abc",
                                               "_sitebuiltins",
                                               "abc",
                                               "codecs",
                                               "encodings",
                                               "genericpath",
                                               "io",
                                               "ntpath",
                                               "os",
                                               "runpy",
                                               "site",
                                               "posixpath",
                                               "stat",
                                               "zipimport"};

bool is_text(Value value, std::string_view ascii) {
  return is<Str>(value) && as<Str>(value)->equals(ascii);
}

// 0 if the folder has `stem` + `ending`, or else -errno.
int64_t probe(Vm& vm, Value folder, Str& stem, const char* ending) {
  vm.poll();
  Str* text = try_as<Str>(folder);
  if (text == nullptr || vm.host == nullptr) return -ENOENT;
  Str* path = message(vm, "{}/{}{}", text->length() == 0 ? "."_s : text, stem, ending);
  FileStatus status;
  return vm.host->stat(path->printable_utf8(vm), true, status);
}

// Null if the search path is not a plain list.
Result<List*> folders_in(Vm& vm, Value search_path) {
  if (search_path.is_none()) search_path = TRY(sys_attribute(vm, "path"_s)).value_or(kNone);
  return try_exact<List>(search_path);
}

Result<bool> is_shadowed(Vm& vm, Str& name, const ArchivedFile& file) {
  if (is_own_library_file(file) || std::ranges::count(kNeverShadowed, name.raw()) != 0)
    return false;
  List* folders = TRY(folders_in(vm, kNone));
  for (size_t index = 0; folders != nullptr && index < folders->size(); ++index) {
    Value folder = folders->items[index];
    if (is_text(folder, kLibraryFolder)) break;
    if (probe(vm, folder, name, ".py") == 0 || probe(vm, folder, name, "/__init__.py") == 0) {
      return true;
    }
  }
  return false;
}

size_t after_last_dot(Vm& vm, Str& name) {
  size_t index = name.length();
  for (; index > 0 && name.at(index - 1) != '.'; --index) vm.poll_at(index);
  return index;
}

}  // namespace

Str* parent_name(Vm& vm, Str& name) {
  return name.substring(vm, 0, std::max<size_t>(after_last_dot(vm, name), 1) - 1);
}

Str* last_name(Vm& vm, Str& name) {
  return name.substring(vm, after_last_dot(vm, name), name.length());
}

bool names_native_module(Str& name) {
  return name.is_ascii() && (name.equals("sys") || is_native_module(name.raw()));
}

const ArchivedFile* library_module_named(Str& name) {
  return name.is_ascii() ? find_library_module(name.raw()) : nullptr;
}

Result<const ArchivedFile*> find_in_library(Vm& vm, Str& name, Value search_path,
                                            bool may_be_shadowed) {
  const ArchivedFile* file = library_module_named(name);
  if (file == nullptr) return file;
  if (search_path.is_none()) {
    return may_be_shadowed && TRY(is_shadowed(vm, name, *file)) ? nullptr : file;
  }
  // A submodule belongs only to the library's own package.
  Iteration folders = TRY(iterate(vm, search_path));
  while (Value folder = TRY(folders.next(vm))) {
    Str* text = try_as<Str>(folder);
    if (text != nullptr && text->is_ascii() && text->raw().starts_with(kLibraryFolder)) return file;
  }
  return static_cast<const ArchivedFile*>(nullptr);
}

Result<bool> may_be_in_folders(Vm& vm, Str& name, Value search_path) {
  List* folders = TRY(folders_in(vm, search_path));
  if (folders == nullptr) return true;
  Str* stem = last_name(vm, name);
  for (size_t index = 0; index < folders->size(); ++index) {
    Value folder = folders->items[index];
    // Any other error is for importlib to judge: the folder may be a zip file.
    if (probe(vm, folder, *stem, "") != -ENOENT || probe(vm, folder, *stem, ".py") != -ENOENT) {
      return true;
    }
  }
  return false;
}

Str* path_of(Vm& vm, const ArchivedFile& file) {
  return message(vm, "{}/{}", kLibraryFolder, file.path.text());
}

List* folders_of(Vm& vm, const ArchivedFile& package) {
  std::string_view path = package.path.text();
  return List::of(vm, {message(vm, "{}/{}", kLibraryFolder, path.substr(0, path.rfind('/')))});
}

Status run_library_file(Vm& vm, const ArchivedFile& file, Dict& globals) {
  if (!globals.get_name(vm, "__builtins__"_s)) {
    globals.set_name(vm, "__builtins__"_s, vm.jail->builtins);
  }
  TRY(run_code(vm, *Code::of(vm, file.code[0], path_of(vm, file)), globals, globals));
  return {};
}

Result<Module*> instantiate_native(Vm& vm, Str& name) {
  return name.equals("sys") ? sys_module(vm) : make_native_module(vm, &name);
}

}  // namespace stockade::py
