// Turning what a run raised into its Ending.
#pragma once

#include "interp/embed/interpreter.h"
#include "interp/objects/errors.h"

namespace stockade::py {

// For an exception that the program did not catch. It runs Python code, so a limit may cut it
// short.
void end_with_exception(Vm& vm, Exception& exception, Ending& ending);
// The same for a call from the host: nothing is printed, and SystemExit is an error like any other.
void end_call_with_exception(Vm& vm, Exception& exception, Ending& ending);
// For after LimitReached, with the watchdog disarmed. It runs none of the program's code.
void end_with_limit(Vm& vm, TimeLimits limits, Ending& ending);

}  // namespace stockade::py
