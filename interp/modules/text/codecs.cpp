// The `_codecs` module.
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"
#include "interp/objects/text/chars.h"
#include "interp/objects/text/codecs/native.h"
#include "interp/objects/text/codecs/registry.h"

namespace stockade::py {
namespace {

using enum NativeCodec;
using Errors = OrNone<Str*>;

Tuple* with_count(Vm& vm, Value output, size_t consumed) {
  return Tuple::of(vm, {output, Value::small(static_cast<int64_t>(consumed))});
}
Tuple* pair_of(Vm& vm, Decoded decoded) { return with_count(vm, decoded.text, decoded.consumed); }

// A buffer, or a str as UTF-8.
Result<ByteView> bytes_or_text(Vm& vm, Value value) {
  if (Str* text = try_as<Str>(value)) return bytes_in(TRY(text->utf8(vm)));
  return ByteView(TRY(get_buffer(vm, value)).bytes);
}

template <Coding kCoding>
Result<Value> apply(Vm& vm, Value input, Optional<Str*> encoding, Optional<Str*> errors) {
  return apply_codec(vm, kCoding, input, *encoding.value_or("utf-8"_s), errors.value);
}

template <NativeCodec kCodec>
Result<Tuple*> encode_in(Vm& vm, Str& text, Errors errors) {
  return with_count(vm, TRY(encode_natively(vm, kCodec, text, errors.value)), text.length());
}

template <NativeCodec kCodec>
Result<Tuple*> decode_in(Vm& vm, Buffer input, Errors errors, Optional<int> final) {
  return pair_of(vm, TRY(decode_natively(vm, kCodec, input.bytes, errors.value, final.value != 0)));
}

template <NativeCodec kCodec>
Result<Tuple*> decode_whole(Vm& vm, Buffer input, Errors errors) {
  return decode_in<kCodec>(vm, input, errors, {1, true});
}

// A byte order is negative for little-endian, positive for big-endian and 0 for a mark.
template <NativeCodec kMarked, NativeCodec kLittle, NativeCodec kBig>
struct Ordered {
  static NativeCodec codec_for(int order) {
    if (order == 0) return kMarked;
    return order < 0 ? kLittle : kBig;
  }
  static Result<Tuple*> encode(Vm& vm, Str& text, Errors errors, Optional<int> order) {
    return with_count(vm, TRY(encode_natively(vm, codec_for(order.value), text, errors.value)),
                      text.length());
  }
  static Result<Tuple*> decode(Vm& vm, Buffer input, Errors errors, Optional<int> order,
                               Optional<int> final) {
    NativeCodec codec = codec_for(order.value);
    NativeCodec found = codec_by_mark(codec, input.bytes);
    if (found != codec) order.value = found == kBig ? 1 : -1;
    Decoded decoded = TRY(decode_natively(vm, codec, input.bytes, errors.value, final.value != 0));
    return Tuple::of(vm, {decoded.text, Value::small(static_cast<int64_t>(decoded.consumed)),
                          Value::small(order.value)});
  }
};
using Ordered16 = Ordered<Utf16, Utf16Little, Utf16Big>;
using Ordered32 = Ordered<Utf32, Utf32Little, Utf32Big>;

Tuple* utf7_encode(Vm& vm, Str& text, Errors) {
  return with_count(vm, encode_utf7(vm, text), text.length());
}

Result<Tuple*> utf7_decode(Vm& vm, Buffer input, Errors errors, Optional<int> final) {
  return pair_of(vm, TRY(decode_utf7(vm, input.bytes, errors.value, final.value != 0)));
}

template <bool kRaw>
Tuple* unicode_escape_encode(Vm& vm, Str& text, Errors) {
  return with_count(vm, encode_unicode_escape(vm, text, kRaw), text.length());
}

template <bool kRaw>
Result<Tuple*> unicode_escape_decode(Vm& vm, Value input, Errors errors, Optional<bool> final) {
  ByteView bytes = TRY(bytes_or_text(vm, input));
  return pair_of(vm,
                 TRY(decode_unicode_escape(vm, bytes, errors.value, final.value_or(true), kRaw)));
}

Tuple* escape_encode(Vm& vm, Bytes& input, Errors) {
  return with_count(vm, encode_escape(vm, input.bytes()), input.size());
}

Result<Tuple*> escape_decode(Vm& vm, Value input, Errors errors) {
  ByteView bytes = TRY(bytes_or_text(vm, input));
  return with_count(vm, TRY(decode_escape(vm, bytes, errors.value)), bytes.size());
}

Result<Tuple*> charmap_encode(Vm& vm, Str& text, Errors errors, OrNone<Value> mapping) {
  if (!mapping.given) return encode_in<Latin1>(vm, text, errors);
  return with_count(vm, TRY(encode_charmap(vm, text, errors.value, mapping.value)), text.length());
}

Result<Tuple*> charmap_decode(Vm& vm, Buffer input, Errors errors, OrNone<Value> mapping) {
  if (!mapping.given) return decode_whole<Latin1>(vm, input, errors);
  return pair_of(vm, TRY(decode_charmap(vm, input.bytes, errors.value, mapping.value)));
}

Result<Tuple*> readbuffer_encode(Vm& vm, Value input, Errors) {
  ByteView bytes = TRY(bytes_or_text(vm, input));
  return with_count(vm, Bytes::of(vm, bytes), bytes.size());
}

constexpr Member kFunctions[] = {
    function<register_codec_search>("register"),
    function<unregister_codec_search>("unregister"),
    function<lookup_codec>("lookup"),
    function<register_error_handler>("register_error"),
    function<lookup_error_handler>("lookup_error"),
    function<apply<Coding::Encode>>("encode", "obj, encoding, errors"),
    function<apply<Coding::Decode>>("decode", "obj, encoding, errors"),
    function<encode_in<Ascii>>("ascii_encode"),
    function<decode_whole<Ascii>>("ascii_decode"),
    function<encode_in<Latin1>>("latin_1_encode"),
    function<decode_whole<Latin1>>("latin_1_decode"),
    function<utf7_encode>("utf_7_encode"),
    function<utf7_decode>("utf_7_decode"),
    function<encode_in<Utf8>>("utf_8_encode"),
    function<decode_in<Utf8>>("utf_8_decode"),
    function<Ordered16::encode>("utf_16_encode"),
    function<decode_in<Utf16>>("utf_16_decode"),
    function<Ordered16::decode>("utf_16_ex_decode"),
    function<encode_in<Utf16Little>>("utf_16_le_encode"),
    function<decode_in<Utf16Little>>("utf_16_le_decode"),
    function<encode_in<Utf16Big>>("utf_16_be_encode"),
    function<decode_in<Utf16Big>>("utf_16_be_decode"),
    function<Ordered32::encode>("utf_32_encode"),
    function<decode_in<Utf32>>("utf_32_decode"),
    function<Ordered32::decode>("utf_32_ex_decode"),
    function<encode_in<Utf32Little>>("utf_32_le_encode"),
    function<decode_in<Utf32Little>>("utf_32_le_decode"),
    function<encode_in<Utf32Big>>("utf_32_be_encode"),
    function<decode_in<Utf32Big>>("utf_32_be_decode"),
    function<unicode_escape_encode<false>>("unicode_escape_encode"),
    function<unicode_escape_decode<false>>("unicode_escape_decode"),
    function<unicode_escape_encode<true>>("raw_unicode_escape_encode"),
    function<unicode_escape_decode<true>>("raw_unicode_escape_decode"),
    function<escape_encode>("escape_encode"),
    function<escape_decode>("escape_decode"),
    function<charmap_encode>("charmap_encode"),
    function<charmap_decode>("charmap_decode"),
    function<invert_charmap>("charmap_build"),
    function<readbuffer_encode>("readbuffer_encode"),
};
const NativeModule kModule("_codecs", kFunctions);

}  // namespace
}  // namespace stockade::py
