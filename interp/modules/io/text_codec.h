// A text stream's incremental encoder and decoder, with its handling of line ends.
//
// UTF-8, ASCII and Latin-1 need no Python objects.
#pragma once

#include "interp/modules/io/newlines.h"
#include "interp/objects/text/codecs/codecs.h"

namespace stockade::py {

// As a decoder's getstate() gives it.
struct DecoderState {
  ByteView held;  // input that is no whole character yet
  uint64_t flags;
};

struct TextCodec {
  Str* encoding;
  Str* errors;
  NativeCodec native;  // or else the next two are set, as far as the stream can write and read
  Value encoder;
  Value decoder;
  ByteView held;
  Newline newline;
  NewlineScanner scanner;

  static Result<TextCodec> named(Vm& vm, Str* encoding, Str* errors, Newline newline, bool reads,
                                 bool writes);

  Result<ByteView> encode(Vm& vm, Str* text) const {
    if (native != NativeCodec::None && text->is_ascii() && newline < Newline::Cr) [[likely]]
      return bytes_in(text->raw());
    return encode_slowly(vm, text);
  }
  Result<ByteView> encode_slowly(Vm& vm, Str* text) const;
  // Decides whether a byte order mark is still to be written.
  Status restart_encoder(Vm& vm, bool at_start) const;

  Result<Str*> decode(Vm& vm, ByteView bytes, bool final);
  Result<DecoderState> state(Vm& vm) const;
  Status restore(Vm& vm, DecoderState state);
  Status reset_decoder(Vm& vm);
};

}  // namespace stockade::py
