// The native codecs that have parameters of their own, or that only `_codecs` calls.
#pragma once

#include "interp/objects/text/codecs/codecs.h"

namespace stockade::py {

// How a UTF-16 or UTF-32 codec stores one unit.
struct UnitFormat {
  size_t size;
  bool big_endian;

  // Unless the name says otherwise, as this machine does.
  static UnitFormat of(NativeCodec codec);
  char32_t read(ByteView bytes) const;
  void write(Vm& vm, Vector<uint8_t>& out, char32_t unit) const;
};
// For Utf16 or Utf32, the codec that a leading byte order mark calls for; else `codec` itself.
NativeCodec codec_by_mark(NativeCodec codec, ByteView bytes);

Bytes* encode_utf7(Vm& vm, Str& text);
Result<Decoded> decode_utf7(Vm& vm, ByteView bytes, Str* errors, bool final);

Bytes* encode_unicode_escape(Vm& vm, Str& text, bool raw);
Result<Decoded> decode_unicode_escape(Vm& vm, ByteView bytes, Str* errors, bool final, bool raw);
// As between the quotes of a bytes literal.
Bytes* encode_escape(Vm& vm, ByteView bytes);
Result<Bytes*> decode_escape(Vm& vm, ByteView bytes, Str* errors);

Result<Bytes*> encode_charmap(Vm& vm, Str& text, Str* errors, Value mapping);
Result<Decoded> decode_charmap(Vm& vm, ByteView bytes, Str* errors, Value mapping);
// The mapping that encodes what `table` decodes.
Result<Dict*> invert_charmap(Vm& vm, Str& table);

}  // namespace stockade::py
