// Encoding and decoding by a codec's name. Common codecs are native; only the others go through the
// jail's registry and import `encodings`.
//
// Everywhere, a null `encoding` is UTF-8 and null `errors` are "strict".
#pragma once

#include "interp/objects/binary/bytes.h"
#include "interp/objects/text/str.h"

namespace stockade::py {

enum class NativeCodec : uint8_t {
  None,
  Utf8,
  Ascii,
  Latin1,
  Utf16,  // these two write and read a byte order mark
  Utf32,
  Utf16Little,
  Utf16Big,
  Utf32Little,
  Utf32Big,
};
NativeCodec native_codec(const Str* encoding);

// str.encode() and bytes.decode().
Result<Bytes*> encode(Vm& vm, Str& text, Str* encoding = nullptr, Str* errors = nullptr);
Result<Str*> decode(Vm& vm, ByteView bytes, Str* encoding = nullptr, Str* errors = nullptr);

struct Decoded {
  Str* text;
  size_t consumed;
};
// `codec` is not None. Unless `final`, an unfinished character at the end is left unconsumed.
Result<Bytes*> encode_natively(Vm& vm, NativeCodec codec, Str& text, Str* errors);
Result<Decoded> decode_natively(Vm& vm, NativeCodec codec, ByteView bytes, Str* errors, bool final);

// codecs.lookup(): a CodecInfo, or a tuple of four.
Result<Value> lookup_codec(Vm& vm, Str& encoding);
// The same, but LookupError if it is no text encoding; the message suggests `alternative`.
Result<Value> lookup_text_codec(Vm& vm, Str& encoding, const char* alternative);
// codecs.lookup_error()
Result<Value> lookup_error_handler(Vm& vm, Str& name);

}  // namespace stockade::py
