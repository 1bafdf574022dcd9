// The ways that a job reaches the interpreter.
#pragma once

#include "interp/embed/interpreter.h"
#include "sandbox/worker/link.h"

namespace stockade::sandbox {

py::InterpreterSettings settings_for(const Job& job);

// Runs a script, source text, module or standard input to its end.
py::Ending run_program(py::Interpreter& interpreter, Link& link);
// Runs statements, each under fresh limits, until the input ends or one asks to exit.
py::Ending run_prompt(py::Interpreter& interpreter, Link& link);

}  // namespace stockade::sandbox
