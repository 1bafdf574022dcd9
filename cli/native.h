// What `stockade exec` and `stockade limit` share.
#pragma once

#include "cli/options.h"
#include "sandbox/native/native_program.h"

namespace stockade::cli {

struct NativeOptions : CommonOptions {
  sandbox::NativeJob job;  // its program, limits and environment are filled in from the rest
  std::string meta;
};

// Parses `arguments` with `app`, which fills in `options`. Then runs the program on our own
// streams, reports, and gives the exit code.
int run_native(CLI::App& app, const Arguments& arguments, NativeOptions& options);

}  // namespace stockade::cli
