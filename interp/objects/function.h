// Python functions, their code and their cells.
#pragma once

#include "interp/compiler/image.h"
#include "interp/objects/call.h"

namespace stockade::py {

struct Executable;

struct Cell : Object {
  static constexpr Kind kKind = Kind::Cell;
  static Type klass;

  Value contents;  // empty while unbound
};

struct Code : Object {
  static Type klass;

  const CodeImage* image;  // in the jail's heap, or in the shared library archive
  // replace() changes these five, and the constants.
  Str* filename;
  Str* name;
  Str* qualified_name;
  uint32_t code_flags;
  uint32_t first_line;
  Value* constants;        // null until the first is needed; each is empty until it is
  Executable* executable;  // the one linked last

  static Code* of(Vm& vm, const CodeImage& image, Str* filename);
  // One that is the running jail's, with constants that are too.
  Code* copy(Vm& vm) const;
  Result<Value> constant(Vm& vm, size_t index);
  Str* variable_name(Vm& vm, size_t index) const;
  // Of an instruction; 0 if it has none.
  uint32_t line_at(size_t index) const;
};

struct Function : Object {
  static constexpr Kind kKind = Kind::Function;
  // Its globals, though they may be another jail's, were given to it by jail.execute().
  enum Flags : uint8_t { kOpenGlobals = 1 };
  static Type klass;

  Executable* executable;  // null until the first call
  Code* code;
  Dict* globals;
  Tuple* closure;  // of code->image->free_count Cells, or null
  Tuple* defaults;
  Dict* keyword_defaults;
  Dict* annotations;
  Dict* dict;
  // These are empty until they are set, and then come from the code and the globals.
  Value name;
  Value qualified_name;
  Value doc;
  Value module;

  static Function* of(Vm& vm, Code& code, Dict& globals);
  Str* display_name() const;  // __qualname__
};

// The builtins that code with these globals sees.
Dict* builtins_for(Vm& vm, Dict& globals);

// What the VM gives to this layer.
Result<Value> call_function(Vm& vm, Function& function, const Args& args);
// Runs a module's or class's body, or eval'd code. `locals` is any mapping; `closure` may be null.
Result<Value> run_code(Vm& vm, Code& code, Dict& globals, Value locals, Tuple* closure = nullptr,
                       bool opens_namespaces = false);

// What zero-argument super() reads from the running frame.
struct ImplicitSuper {
  Type* type;
  Value self;
};
Result<ImplicitSuper> implicit_super_arguments(Vm& vm);
extern Type super_type;

// One entry of an exception's traceback.
struct Traceback : Object {
  static Type klass;

  Traceback* next;
  Object* frame;   // a FrameObject
  int32_t offset;  // tb_lasti: twice the index of the instruction
  int32_t line;    // -1 until it is needed

  // Past the end of any code if the offset is negative.
  size_t instruction() const { return static_cast<uint32_t>(offset) / 2; }
};

}  // namespace stockade::py
