// Exceptions as text, the way that CPython prints an uncaught one.
#pragma once

#include "interp/objects/errors.h"
#include "interp/objects/function.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {

struct RenderedException {
  Exception* exception;
  Str* message;  // str(exception)
  Str* text;     // all of it, with tracebacks and chained exceptions
};

// It calls the __str__ of each exception once, and gets over whatever that raises.
RenderedException render_exception(Vm& vm, Exception& exception);
// The same text for the error of a spent limit. It runs no Python code.
Str* render_limit_error(Vm& vm, Exception& exception);
// What print_exception() made last, if that was for `exception`; otherwise null.
const RenderedException* last_printed(Vm& vm, const Exception& exception);

// The parts of that.

// The lines for one entry of a traceback, each after `margin`.
void add_traceback_entry(Vm& vm, StrBuilder& out, Str* margin, Traceback& entry,
                         bool may_run_python);
// The name that a NameError or an AttributeError may have meant, or null.
Result<Str*> suggest_name(Vm& vm, Exception& exception);

}  // namespace stockade::py
