// Each jail's codec search functions and error handlers.
#pragma once

#include "interp/objects/text/codecs/codecs.h"

namespace stockade::py {

Status register_codec_search(Vm& vm, Value function);
void unregister_codec_search(Vm& vm, Value function);
Status register_error_handler(Vm& vm, Str& name, Value handler);

// The index of each function in a CodecInfo.
enum class Coding : uint8_t { Encode, Decode };
// codecs.encode() and codecs.decode(), which take and give any objects.
Result<Value> apply_codec(Vm& vm, Coding coding, Value input, Str& encoding, Str* errors);

}  // namespace stockade::py
