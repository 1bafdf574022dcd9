// The parameter of binascii's decoders.
#pragma once

#include "interp/objects/native.h"

namespace stockade::py {

// A buffer, or a str of ASCII.
struct AsciiData {
  ByteView bytes;
};
template <>
struct Convert<AsciiData> : ConvertByValue<AsciiData> {
  static Result<AsciiData> from(Vm& vm, Value value, ArgumentSite site);
};

}  // namespace stockade::py
