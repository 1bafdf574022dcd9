// `__main__`, and running a Program in it.
#pragma once

#include "interp/embed/interpreter.h"
#include "interp/objects/type.h"

namespace stockade::py {

void apply_settings(Vm& vm, const InterpreterSettings& settings);
Status run_in_main(Vm& vm, const Program& program);
// Whether `text` is the start of an interactive statement, but not yet all of it.
bool is_incomplete_statement(Vm& vm, std::string_view text);

}  // namespace stockade::py
