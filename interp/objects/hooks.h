// The functions that a program installs through `sys` for the VM to call.
#pragma once

#include "interp/objects/type.h"

namespace stockade::py {

// vm.state<SystemHooks>(). Each is empty while there is none.
struct SystemHooks {
  Value trace;
  Value profile;
  Value async_first_iteration;
  Value async_finalizer;
  int coroutine_origin_depth;
};

}  // namespace stockade::py
