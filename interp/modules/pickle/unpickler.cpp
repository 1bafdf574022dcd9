// Unpickler, load() and loads().
#include "interp/modules/pickle/loader.h"
#include "interp/objects/attributes.h"
#include "interp/objects/text/search.h"

namespace stockade::py::pickle {

Result<Dict*> LoadedObjects::to_dict(Vm& vm) const {
  auto* entries = make<Dict>(vm);
  for (int64_t number = 0; Value object : objects_) {
    vm.poll();
    if (object) TRY(entries->set(vm, Value::small(number), object));
    ++number;
  }
  return entries;
}

Status LoadedObjects::adopt(Vm& vm, const DictEntry& entry) {
  if (!is_int(entry.key)) return raise(vm, exc::TypeError, "memo key must be integers");
  Value object = entry.value;
  int64_t number = TRY(to_int64_argument(vm, entry.key));
  if (number < 0) return raise(vm, exc::ValueError, "memo key must be positive integers.");
  set(vm, static_cast<size_t>(number), object);
  return {};
}

template <>
Type MemoProxy<Unpickler>::klass{{
    .name = "_pickle.UnpicklerMemoProxy",
    .layout = layout_of<MemoProxy<Unpickler>>(),
    .flags = kUnhashable,
    .members = kMemoProxyMembers<Unpickler>,
}};

namespace {

Result<FileMethods> methods_of(Vm& vm, Value file) {
  FileMethods methods{TRY(find_attribute(vm, file, "read"_s)),
                      TRY(find_attribute(vm, file, "readline"_s)),
                      TRY(find_attribute(vm, file, "peek"_s))};
  if (methods.read && methods.readline) return methods;
  return raise(vm, exc::TypeError, "file must have 'read' and 'readline' attributes");
}

Status configure(Vm& vm, Unpickler& self, Optional<bool> fix_imports, Optional<Str*> encoding,
                 Optional<Str*> errors, OrNone<Value> buffers) {
  self.fix_imports = fix_imports.value_or(true);
  self.encoding = encoding.value_or("ASCII"_s);
  self.errors = errors.value_or("strict"_s);
  self.buffers = buffers.given ? TRY(get_iterator(vm, buffers.value)) : Value();
  return {};
}

Status unpickler_init(Vm& vm, Unpickler& self, Value file, Optional<bool> fix_imports,
                      Optional<Str*> encoding, Optional<Str*> errors, OrNone<Value> buffers) {
  TRY(configure(vm, self, fix_imports, encoding, errors, buffers));
  self.file = TRY(methods_of(vm, file));
  self.memo = {};
  self.persistent_load = TRY(find_attribute(vm, self, "persistent_load"_s));
  return {};
}

Result<Value> unpickler_load(Vm& vm, Unpickler& self) {
  if (!self.file.read)
    return raise(vm, unpickling_error, "Unpickler.__init__() was not called by {}.__init__()",
                 self.type());
  return Loader(vm, self, Input(vm, self.file)).load();
}

Result<Value> unpickler_find_class(Vm& vm, Unpickler& self, Str& module_name, Str& name) {
  GlobalName global{&module_name, &name};
  if (self.protocol < 3 && self.fix_imports) global = TRY(rename_for(vm, Era::Python3, global));
  Value module = TRY(import_module(vm, global.module));
  bool is_local = self.protocol >= 4 && find_first(vm, *global.name, *"<locals>"_s) != kNotFound;
  if (!is_local) {
    Value found = self.protocol >= 4 ? TRY(locate(vm, module, global.name)).object
                                     : TRY(find_attribute(vm, module, global.name));
    if (found) return found;
  }
  return raise(vm, exc::AttributeError, "Can't get {}attribute {} on {}", is_local ? "local " : "",
               TRY(repr(vm, global.name)), TRY(repr(vm, module)));
}

constexpr const char* kFileParameters = "file, *, fix_imports, encoding, errors, buffers";
constexpr Member kMembers[] = {
    constructor<new_blank<Unpickler>>(),
    method<unpickler_init>("__init__", kFileParameters),
    method<unpickler_load>("load"),
    method<unpickler_find_class>("find_class"),
    property<MemoProxy<Unpickler>::of, MemoProxy<Unpickler>::assign>("memo"),
    HookAttribute<Unpickler, &Unpickler::persistent_load, "persistent_load">::member(),
};

Result<Value> load(Vm& vm, Value file, Optional<bool> fix_imports, Optional<Str*> encoding,
                   Optional<Str*> errors, OrNone<Value> buffers) {
  auto* unpickler = make<Unpickler>(vm);
  TRY(unpickler_init(vm, *unpickler, file, fix_imports, encoding, errors, buffers));
  return unpickler_load(vm, *unpickler);
}

Result<Value> loads(Vm& vm, Buffer data, Optional<bool> fix_imports, Optional<Str*> encoding,
                    Optional<Str*> errors, OrNone<Value> buffers) {
  auto* unpickler = make<Unpickler>(vm);
  TRY(configure(vm, *unpickler, fix_imports, encoding, errors, buffers));
  return Loader(vm, *unpickler, Input(vm, data.bytes)).load();
}

constexpr Member kFunctions[] = {
    function<load>("load", kFileParameters),
    function<loads>("loads", "data, /, *, fix_imports, encoding, errors, buffers"),
};

const NativeModule kModule{"_pickle", kFunctions, add_types<Unpickler::klass>};

}  // namespace

Type Unpickler::klass{{
    .name = "_pickle.Unpickler",
    .layout = layout_of<Unpickler>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "Reads objects from a binary file of pickles.",
}};

}  // namespace stockade::py::pickle
