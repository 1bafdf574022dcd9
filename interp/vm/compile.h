// Source text to Code objects, at the jail's expense.
#pragma once

#include "interp/objects/function.h"

namespace stockade::py {

enum class SourceMode : uint8_t {
  Exec,
  Eval,
  Single,
  ExecWithValue,  // like Exec, but returns the value of a final expression statement
};

// `source` is a str, or bytes as a file holds them. `flags` are those of the builtin compile().
Result<Code*> compile_source(Vm& vm, Value source, Str* filename, SourceMode mode,
                             uint32_t flags = 0);

}  // namespace stockade::py
