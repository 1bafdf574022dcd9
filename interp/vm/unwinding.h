// The errors that arrive as C++ exceptions: no memory, Ctrl-C and spent limits.
#pragma once

#include "interp/objects/errors.h"

namespace stockade::py {

// Makes MemoryError, or else KeyboardInterrupt, pending. Never throws.
void raise_from_native_throw(Vm& vm, bool out_of_memory);
// Whether the memory limit raised this, and not the program.
bool is_refusal(const Exception& exception);

// Pops the frames of the innermost run() for a spent limit, running none of their code.
void abandon_frames(Vm& vm);
// The error of the limit that was reached, with the abandoned frames as its traceback.
Exception* take_limit_error(Vm& vm);

// Sets aside what raising these errors needs when even the reserve is spent.
void prepare_unwinding(Vm& vm);

}  // namespace stockade::py
