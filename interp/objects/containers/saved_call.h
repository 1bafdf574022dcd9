// SavedCall: the arguments of a call, kept for later.
#pragma once

#include "interp/objects/call.h"

namespace stockade::py {

struct SavedCall {
  Tuple* positional;
  Dict* keywords;  // may be null

  static SavedCall of(Vm& vm, const Args& args);
  // As in source: "1, 'a', key=2".
  Result<Str*> text(Vm& vm) const;
};

}  // namespace stockade::py
