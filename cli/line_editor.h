// Line editing and history for the prompt, through libedit.
#pragma once

#include "sandbox/controller/controller.h"

namespace stockade::cli {

// For a terminal on standard input. It draws on standard error. History lasts as long as it does.
sandbox::LineEditor make_line_editor();

}  // namespace stockade::cli
