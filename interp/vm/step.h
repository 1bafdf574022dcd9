// Linked code: what a jail makes of a CodeImage at its first call.
//
// Step n is instruction n. The linker fills in each step from the opcode table alone, and its
// handler may then replace itself with a specialised one and use the spare fields as a cache.
// The collector does not look at steps: a cache is trusted only while the id beside it is current.
#pragma once

#include "interp/objects/function.h"

namespace stockade::py {

struct Frame;
struct Step;

// Does one step and tail-calls the next. It returns only when a frame that run() entered ends.
// After an arithmetic step whose result is a tagged float, `last` is that float; otherwise it is
// junk.
using Handler = Result<Value>(__attribute__((preserve_none)) *)(Vm&, Frame&, Step*, double last);

struct Step {
  Handler handler;
  uint16_t a, b;
  union {
    struct {
      uint16_t c;
      uint16_t variant : 4;
      uint16_t is_in_place : 1;
      uint16_t is_target : 1;  // control may come to it from other than the step before
      uint16_t scrub_runs : 4;
      uint16_t shift : 6;
    };
    uint32_t id;  // a Shape::id or a Vm::globals_epoch
  };
  union {
    Value constant;  // x, or else y, or else the constant among a, b and c
    Str* name;
    const Object* module;
    const Shape* shape;
    uint16_t arguments[4];
  };
  union {
    Step* target;
    const uint16_t* list;
    uint64_t index;
    double number;
    Value* entry;
    Value cached;
    Shape* next_shape;
    Handler specialised;
    uint64_t reciprocal;
  };
};
static_assert(sizeof(Step) == 32);

struct Executable {
  static constexpr uint32_t kNoPlainCalls = UINT32_MAX;

  Step* steps;
  uint32_t frame_bytes;
  uint32_t plain_count;  // how many positional arguments fill the parameters exactly
  uint32_t variable_count;
  bool at_top_level;      // its namespace is its globals
  bool has_open_globals;  // see Function::kOpenGlobals
  Dict* globals;
  Dict* builtins;
  Code* code;
  const CodeImage* image;
  Handler* untraced;      // the steps' own handlers, while they are traced
  Str** parameter_names;  // null until a keyword needs them
};

// The Executable for a function of the running jail, linked now unless its code's last one will do.
Result<Executable*> link(Vm& vm, const Function& function, bool at_top_level);

}  // namespace stockade::py
