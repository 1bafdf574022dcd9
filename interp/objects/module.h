// Modules, and the registry of native ones.
#pragma once

#include <string_view>

#include "interp/objects/native.h"

namespace stockade::py {

struct Module : Object {
  static constexpr Kind kKind = Kind::Module;
  static Type klass;

  Dict* dict;  // never null

  void add(Vm& vm, std::string_view name, Value value);
  void add(Vm& vm, Type& type);  // under its own name

  static Module* named(Vm& vm, Str* name);
};

// A global that registers (part of) a native module. Parts with one name make up one module.
// Each import makes a new Module; variables that must be per jail go in Vm::state().
// The parts of "builtins" are run once, on the shared heap, and each jail gets a copy of the dict.
struct NativeModule {
  using Initializer = Status (*)(Vm&, Module&);

  NativeModule(const char* name, Span<const Member> functions, Initializer initialize = nullptr);
  NativeModule(const NativeModule&) = delete;

  const char* name;
  Span<const Member> functions;
  Initializer initialize;
  const NativeModule* next;
};

const NativeModule* first_native_module();
bool is_native_module(std::string_view name);
// A new instance of a native module, which the caller puts in sys.modules.
Result<Module*> make_native_module(Vm& vm, Str* name);

// What the layers above give to this one.

// `import name`, giving the last module of a dotted name.
Result<Value> import_module(Vm& vm, Str* name);
// `from module import name`
Result<Value> import_from(Vm& vm, Str* module, Str* name);
// sys.<name>, such as the current sys.stdout; the empty Value if the program deleted it.
Result<Value> sys_attribute(Vm& vm, Str* name);
// The globals of the running Python code; null if there is none.
Dict* current_globals(Vm& vm);

}  // namespace stockade::py
