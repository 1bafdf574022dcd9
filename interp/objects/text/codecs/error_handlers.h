// The error handlers that every jail starts with.
#pragma once

#include "interp/objects/native.h"

namespace stockade::py {

// Null if there is no such handler.
const Member* standard_error_handler(const Str& name);

}  // namespace stockade::py
