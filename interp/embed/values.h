// Python values to and from the encoding that crosses to the host.
#pragma once

#include "interp/embed/references.h"

namespace stockade::py {

// Each sends all but the tail to the port as it goes, so the jail needs no room for a second copy.
// The tail lasts until the next encoding.
Result<Tail> encode_value(Vm& vm, Value value);
// A tuple of `first`, unless that is empty, and `rest`.
Result<Tail> encode_operands(Vm& vm, Value first, Values rest);

Result<Value> decode_value(Vm& vm, std::string_view encoded);

// repr(value), or its beginning, in bounded time and space for plain data.
Str* bounded_repr(Vm& vm, Value value);

}  // namespace stockade::py
