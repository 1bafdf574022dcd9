// The streams that a jail starts with.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// sys.__stdin__, __stdout__ or __stderr__, by its descriptor. Each is made at first need.
Value standard_stream(Vm& vm, int fd);
bool is_standard_stream(Vm& vm, Value stream, int fd);

}  // namespace stockade::py
