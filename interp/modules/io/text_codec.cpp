#include "interp/modules/io/text_codec.h"

#include "interp/objects/attributes.h"

namespace stockade::py {

Result<TextCodec> TextCodec::named(Vm& vm, Str* encoding, Str* errors, Newline newline, bool reads,
                                   bool writes) {
  TextCodec codec{
      .encoding = encoding, .errors = errors, .native = native_codec(encoding), .newline = newline};
  if (codec.native == NativeCodec::Utf8 || codec.native == NativeCodec::Ascii ||
      codec.native == NativeCodec::Latin1)
    return codec;
  codec.native = NativeCodec::None;
  Value info = TRY(lookup_text_codec(vm, *encoding, "codecs.open()"));
  if (reads) codec.decoder = TRY(call_method(vm, info, "incrementaldecoder"_s, {errors}));
  if (writes) codec.encoder = TRY(call_method(vm, info, "incrementalencoder"_s, {errors}));
  return codec;
}

Result<ByteView> TextCodec::encode_slowly(Vm& vm, Str* text) const {
  text = TRY(apply_newline(vm, text, newline));
  if (native != NativeCodec::None)
    return ByteView(TRY(encode_natively(vm, native, *text, errors))->bytes());
  Value bytes = TRY(call_method(vm, encoder.value_or(kNone), "encode"_s, {text}));
  if (is<Bytes>(bytes)) return ByteView(as<Bytes>(bytes)->bytes());
  return raise(vm, exc::TypeError, "encoder should return a bytes object, not '{}'",
               type_of(bytes));
}

Status TextCodec::restart_encoder(Vm& vm, bool at_start) const {
  if (!encoder) return {};
  TRY(at_start ? call_method(vm, encoder, "reset"_s)
               : call_method(vm, encoder, "setstate"_s, {Value::small(0)}));
  return {};
}

Result<Str*> TextCodec::decode(Vm& vm, ByteView bytes, bool final) {
  Value text;
  if (native != NativeCodec::None) {
    if (!held.empty()) {
      BytesCollector joined(vm);
      joined.room(held.size() + bytes.size());
      joined.add(held);
      joined.add(bytes);
      bytes = joined.finish()->bytes();
    }
    Decoded decoded = TRY(decode_natively(vm, native, bytes, errors, final));
    ByteView rest = bytes.from(smaller(decoded.consumed, bytes.size()));
    held = rest.empty() ? ByteView() : Bytes::of(vm, rest)->bytes();
    text = decoded.text;
  } else {
    text = TRY(call_method(vm, decoder.value_or(kNone), "decode"_s,
                           {Bytes::of(vm, bytes), Value::boolean(final)}));
    if (!is<Str>(text))
      return raise(vm, exc::TypeError, "decoder should return a string result, not '{}'",
                   type_of(text));
  }
  if (newline > Newline::Any) return as<Str>(text);
  return scanner.scan(vm, as<Str>(text), newline == Newline::Translated, final);
}

// The lowest bit of the flags is the scanner's.
Result<DecoderState> TextCodec::state(Vm& vm) const {
  uint64_t own = scanner.holds_return ? 1 : 0;
  if (!decoder) return DecoderState{held, own};
  auto* pair = try_as<Tuple>(TRY(call_method(vm, decoder, "getstate"_s)));
  if (pair == nullptr || pair->size() != 2 || !is<Bytes>(pair->at(0)) || !pair->at(1).is_small())
    return raise(vm, exc::TypeError, "illegal decoder state");
  return DecoderState{as<Bytes>(pair->at(0))->bytes(),
                      static_cast<uint64_t>(pair->at(1).as_small()) << 1 | own};
}

Status TextCodec::restore(Vm& vm, DecoderState state) {
  scanner.holds_return = (state.flags & 1) != 0;
  held = state.held;
  if (!decoder) return {};
  Value pair =
      Tuple::of(vm, {Bytes::of(vm, held), make_int(vm, static_cast<int64_t>(state.flags >> 1))});
  TRY(call_method(vm, decoder, "setstate"_s, {pair}));
  return {};
}

Status TextCodec::reset_decoder(Vm& vm) {
  scanner = {};
  held = {};
  if (decoder) TRY(call_method(vm, decoder, "reset"_s));
  return {};
}

}  // namespace stockade::py
