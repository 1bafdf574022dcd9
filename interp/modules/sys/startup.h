// What an embedder tells `sys`, and what it calls as a program ends.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// vm.state<SystemSettings>(). `sys` and `posix` read it when they are first needed. Null is empty.
struct SystemSettings {
  List* arguments;    // sys.argv itself, of strs
  List* path;         // sys.path itself, of strs
  Dict* environment;  // bytes to bytes
};

// The jail's `sys`, which is made, and put in sys.modules, at first need.
Result<Module*> sys_module(Vm& vm);
bool has_sys_module(Vm& vm);

// Runs and forgets the functions given to atexit.register, and reports what they raise.
void run_exit_callbacks(Vm& vm);
// Calls flush() on a sys.stdout or sys.stderr that the program has replaced. Runs Python code.
void flush_replaced_streams(Vm& vm);
// Hands the Host all that the standard streams and open files hold back. It runs no Python code,
// allocates nothing and never throws, so it works after a limit.
void flush_open_files(Vm& vm);

// Calls sys.excepthook, and prints the exception itself if that fails.
void report_uncaught(Vm& vm, Exception& exception);
// report_unraisable(), with a str in place of "Exception ignored in", or None.
void report_unraisable_as(Vm& vm, Value heading, Value culprit);
// The process's status for a SystemExit. A code that is no int is written to sys.stderr.
int exit_status_of(Vm& vm, Exception& system_exit);
// What an interactive expression statement does: sys.displayhook(value).
Status display_value(Vm& vm, Value value);

}  // namespace stockade::py
