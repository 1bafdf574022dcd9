// Bytes to and from hexadecimal text.
#pragma once

#include "interp/objects/native.h"

namespace stockade::py {

// A `separator` goes between groups, counted from the right or, if `group` is negative, the left.
Result<Str*> to_hex(Vm& vm, ByteView bytes, Optional<Value> separator = {}, int group = 1);
// Spaces between the pairs of digits are skipped.
Result<Bytes*> from_hex(Vm& vm, const Str& text);

}  // namespace stockade::py
