// The running frames, as builtins and `sys` see them.
#pragma once

#include "interp/objects/function.h"

namespace stockade::py {

// sys._getframe(depth); the empty Value if there are not that many.
Value frame_at_depth(Vm& vm, size_t depth);
// locals(). Fails if no Python code is running.
Result<Value> current_locals(Vm& vm);
// These are null if no Python code is running.
Code* current_code(Vm& vm);
Dict* current_builtins(Vm& vm);

// What a Traceback entry, or a frame object, is running and where.
Code& code_of_frame(Object& frame);
Dict& globals_of_frame(Object& frame);
uint32_t line_of_frame(Object& frame);
uint32_t line_of(Traceback& entry);

// Fails if the present depth is already past it.
Status set_recursion_limit(Vm& vm, int64_t limit);

// Writes an uncaught exception to `file` as CPython does: sys.__excepthook__.
void print_exception(Vm& vm, Exception& exception, Value file);
// Source that tracebacks quote for `filename`, for code that did not come from a readable file.
void remember_source(Vm& vm, Str* filename, Value source);
// The same, but only while some code has the filename that this returns: a copy of `ascii_name`.
Str* name_source(Vm& vm, Str* ascii_name, Str* source);

}  // namespace stockade::py
