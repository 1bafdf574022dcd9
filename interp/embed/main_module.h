// `__main__`, and running a Program in it.
#pragma once

#include "interp/embed/interpreter.h"
#include "interp/objects/type.h"

namespace stockade::py {

Result<Dict*> main_globals(Vm& vm);
// Calls a function of `_embedding`, with the environment and the path if there are settings.
Status call_embedding(Vm& vm, Str* function, const InterpreterSettings* settings = nullptr);
void apply_settings(Vm& vm, const InterpreterSettings& settings);
Status run_in_main(Vm& vm, const Program& program);
// Whether `text` is the start of an interactive statement, but not yet all of it.
bool is_incomplete_statement(Vm& vm, std::string_view text);

}  // namespace stockade::py
