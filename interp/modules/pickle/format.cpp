#include "interp/modules/pickle/format.h"

#include "interp/objects/attributes.h"
#include "interp/objects/binary/pickle_buffer.h"
#include "interp/objects/text/search.h"

namespace stockade::py::pickle {
namespace {

Type pickle_error{{.name = "_pickle.PickleError", .base = &exc::Exception, .flags = kSubclassable}};

const NativeModule kModule{
    "_pickle", {}, add_types<pickle_error, pickling_error, unpickling_error, PickleBuffer::klass>};

}  // namespace

Type pickling_error{
    {.name = "_pickle.PicklingError", .base = &pickle_error, .flags = kSubclassable}};
Type unpickling_error{
    {.name = "_pickle.UnpicklingError", .base = &pickle_error, .flags = kSubclassable}};

Result<Dict*> library_table(Vm& vm, Str* module, Str* name) {
  Value table = TRY(import_from(vm, module, name));
  if (Dict* dict = try_as<Dict>(table)) return dict;
  return raise(vm, exc::RuntimeError, "{}.{} should be a dict, not {}", module, name,
               type_of(table));
}

Result<GlobalName> rename_for(Vm& vm, Era era, GlobalName global) {
  auto look_up = [&](Str* forward, Str* reverse, Value key) -> Result<Value> {
    return TRY(library_table(vm, "_compat_pickle"_s, era == Era::Python3 ? forward : reverse))
        ->get(vm, key);
  };
  Value key = make_pair(vm, global.module, global.name);
  if (Value both = TRY(look_up("NAME_MAPPING"_s, "REVERSE_NAME_MAPPING"_s, key))) {
    Tuple* pair = try_as<Tuple>(both);
    if (pair == nullptr || pair->size() != 2 || !is<Str>(pair->at(0)) || !is<Str>(pair->at(1)))
      return raise(vm, exc::RuntimeError, "_compat_pickle must map names to pairs of str");
    return GlobalName{as<Str>(pair->at(0)), as<Str>(pair->at(1))};
  }
  Value module = TRY(look_up("IMPORT_MAPPING"_s, "REVERSE_IMPORT_MAPPING"_s, global.module))
                     .value_or(global.module);
  if (!is<Str>(module))
    return raise(vm, exc::RuntimeError, "_compat_pickle must map modules to str");
  return GlobalName{as<Str>(module), global.name};
}

Result<Located> locate(Vm& vm, Value root, Str* path) {
  Located found{root, {}, nullptr};
  for (size_t start = 0; start <= path->length(); start += found.last_name->length() + 1) {
    vm.poll();
    size_t dot = find_char(vm, Chars(*path).from(start), '.');
    found.last_name = path->substring(vm, start, dot == kNotFound ? path->length() : start + dot);
    if (found.last_name->equals("<locals>"))
      return raise(vm, exc::AttributeError, "Can't pickle local object {}", TRY(repr(vm, path)));
    found.parent = found.object;
    if (found.parent) found.object = TRY(find_attribute(vm, found.parent, found.last_name));
  }
  return found;
}

}  // namespace stockade::py::pickle
