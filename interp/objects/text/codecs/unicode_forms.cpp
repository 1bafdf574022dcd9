// UTF-8, UTF-16, UTF-32, ASCII and Latin-1.
#include <algorithm>
#include <functional>

#include "interp/objects/text/codecs/coders.h"
#include "interp/objects/text/codecs/native.h"
#include "interp/objects/text/lanes.h"
#include "interp/objects/text/unicode.h"
#include "interp/objects/text/utf8.h"

namespace stockade::py {
namespace {

constexpr char32_t kByteOrderMark = 0xFEFF;
constexpr const char* kNoSurrogates = "surrogates not allowed";

const char* name_of(NativeCodec codec) {
  static constexpr const char* kNames[] = {"",          "utf-8",    "ascii",     "latin-1",
                                           "utf-16",    "utf-32",   "utf-16-le", "utf-16-be",
                                           "utf-32-le", "utf-32-be"};
  return kNames[static_cast<size_t>(codec)];
}

bool has_mark(NativeCodec codec) {
  return codec == NativeCodec::Utf16 || codec == NativeCodec::Utf32;
}

class NarrowEncoder final : public Encoder {
 public:
  NarrowEncoder(Vm& vm, Str& text, Str* errors, NativeCodec codec)
      : Encoder(vm, text, errors,
                {name_of(codec), codec == NativeCodec::Ascii ? "ordinal not in range(128)"
                                                             : "ordinal not in range(256)"}),
        ceiling_(codec == NativeCodec::Ascii ? kAsciiCeiling : kLatin1Ceiling) {}

 private:
  Result<bool> put(char32_t c) override {
    if (c <= ceiling_) out_.push(vm_, static_cast<uint8_t>(c));
    return c <= ceiling_;
  }

  char32_t ceiling_;
};

class Utf8Encoder final : public Encoder {
 public:
  Utf8Encoder(Vm& vm, Str& text, Str* errors)
      : Encoder(vm, text, errors, {"utf-8", kNoSurrogates, kAsciiCeiling}) {}

 private:
  Result<bool> put(char32_t c) override {
    if (unicode::is_surrogate(c)) return false;
    utf8::write(c, [this](uint8_t byte) { out_.push(vm_, byte); });
    return true;
  }
};

class WideEncoder final : public Encoder {
 public:
  WideEncoder(Vm& vm, Str& text, Str* errors, NativeCodec codec)
      : Encoder(vm, text, errors,
                {name_of(codec), kNoSurrogates, kAsciiCeiling, UnitFormat::of(codec).size}),
        format_(UnitFormat::of(codec)) {
    if (has_mark(codec)) format_.write(vm, out_, kByteOrderMark);
  }

 private:
  Result<bool> put(char32_t c) override {
    if (unicode::is_surrogate(c)) return false;
    if (format_.size == 2 && c > kBasicCeiling) {
      format_.write(vm_, out_, unicode::high_surrogate(c));
      c = unicode::low_surrogate(c);
    }
    format_.write(vm_, out_, c);
    return true;
  }

  UnitFormat format_;
};

// Measures and then fills the result. Null if there is a surrogate.
Bytes* encode_clean_utf8(Vm& vm, const Chars& text) {
  auto is_wide = [](auto c) { return c > 0x7F; };
  size_t size = text.length;
  bool clean = true;
  for_each_marked(vm, text, is_wide, [&](size_t at) {
    size += utf8::size_of(text[at]) - 1;
    return clean = !unicode::is_surrogate(text[at]);
  });
  if (!clean) return nullptr;
  Bytes* bytes = Bytes::blank(vm, size);
  text.visit([vm = &vm, length = text.length, is_wide, out = bytes->bytes().data()](auto* units) {
    uint8_t* next = out;
    for (size_t at = 0; at < length; at += kLanes, vm->poll()) {
      if (length - at >= kLanes && mark_lanes(units + at, is_wide) == 0) {
        uint8_t narrow[kLanes];
        std::copy_n(units + at, kLanes, narrow);
        next = std::copy_n(narrow, kLanes, next);
        continue;
      }
      for (size_t i = at; i < std::min(length, at + kLanes); ++i)
        utf8::write(units[i], [&](uint8_t byte) { *next++ = byte; });
    }
  });
  return bytes;
}

// Null unless each character is one little-endian unit.
Bytes* encode_by_widening(Vm& vm, const Chars& text, NativeCodec codec) {
  UnitFormat format = UnitFormat::of(codec);
  unsigned shift = format.size / 2;
  if (format.big_endian || text.shift > shift) return nullptr;
  if (text.shift != 0 && skip_while(vm, text, 0, std::not_fn(unicode::is_surrogate)) != text.length)
    return nullptr;
  size_t units = text.length + (has_mark(codec) ? 1 : 0);
  Bytes* bytes = Bytes::blank(vm, units << shift);
  CharWriter out(bytes->bytes().data(), units, shift);
  if (has_mark(codec)) out.put(kByteOrderMark);
  out.put(vm, text);
  return bytes;
}

Status decode_ascii(Decoder& decoder) {
  while (true) {
    decoder.copy(utf8::ascii_prefix(decoder.vm, decoder.rest()), kAsciiCeiling);
    if (decoder.rest().empty()) return {};
    TRY(decoder.fail(1, "ordinal not in range(128)"));
  }
}

Status decode_utf8(Decoder& decoder) {
  using enum utf8::Step::Fault;
  for (; !decoder.rest().empty(); decoder.vm.poll()) {
    ByteView rest = decoder.rest();
    if (rest[0] <= kAsciiCeiling) {
      decoder.copy(utf8::ascii_prefix(decoder.vm, rest), kAsciiCeiling);
      continue;
    }
    utf8::Step step = utf8::read(rest, false);
    if (step.fault == None) [[likely]] {
      decoder.out.add(step.character);
      decoder.at += step.size;
    } else if (!decoder.final && utf8::read(rest, true).fault == Truncated) {
      break;  // a surrogate waits too, as the handler may let it pass
    } else if (step.fault == Truncated) {
      TRY(decoder.fail(step.size, "unexpected end of data"));
    } else {
      TRY(decoder.fail(
          step.size, step.fault == BadStart ? "invalid start byte" : "invalid continuation byte"));
    }
  }
  return {};
}

// Gives false to wait for more input.
Result<bool> decode_surrogate_pair(Decoder& decoder, UnitFormat format, char32_t first) {
  ByteView rest = decoder.rest();
  if (unicode::is_low_surrogate(first)) {
    TRY(decoder.fail(2, "illegal encoding"));
  } else if (rest.size() < 4) {
    if (!decoder.final) return false;
    TRY(decoder.fail(rest.size(), "unexpected end of data"));
  } else if (char32_t second = format.read(rest.from(2)); unicode::is_low_surrogate(second)) {
    decoder.out.add(unicode::join_surrogates(first, second));
    decoder.at += 4;
  } else {
    TRY(decoder.fail(2, "illegal UTF-16 surrogate"));
  }
  return true;
}

Status decode_wide(Decoder& decoder, UnitFormat format) {
  for (; !decoder.rest().empty(); decoder.vm.poll()) {
    if (decoder.rest().size() < format.size) {
      if (!decoder.final) break;
      TRY(decoder.fail(decoder.rest().size(), "truncated data"));
      continue;
    }
    char32_t unit = format.read(decoder.rest());
    if (unit > kUnicodeCeiling) {
      TRY(decoder.fail(4, "code point not in range(0x110000)"));
    } else if (!unicode::is_surrogate(unit)) {
      decoder.out.add(unit);
      decoder.at += format.size;
    } else if (format.size == 4) {
      TRY(decoder.fail(4, "code point in surrogate code point range(0xd800, 0xe000)"));
    } else if (!TRY(decode_surrogate_pair(decoder, format, unit))) {
      break;
    }
  }
  return {};
}

NativeCodec in_order(NativeCodec marked, bool big_endian) {
  using enum NativeCodec;
  if (marked == Utf16) return big_endian ? Utf16Big : Utf16Little;
  return big_endian ? Utf32Big : Utf32Little;
}

}  // namespace

UnitFormat UnitFormat::of(NativeCodec codec) {
  using enum NativeCodec;
  return {codec == Utf16 || codec == Utf16Little || codec == Utf16Big ? size_t{2} : size_t{4},
          codec == Utf16Big || codec == Utf32Big};
}

char32_t UnitFormat::read(ByteView bytes) const {
  char32_t unit = 0;
  for (size_t i = 0; i < size; ++i) unit = unit << 8 | bytes[big_endian ? i : size - 1 - i];
  return unit;
}

void UnitFormat::write(Vm& vm, Vector<uint8_t>& out, char32_t unit) const {
  for (size_t i = 0; i < size; ++i)
    out.push(vm, static_cast<uint8_t>(unit >> (8 * (big_endian ? size - 1 - i : i))));
}

NativeCodec codec_by_mark(NativeCodec codec, ByteView bytes) {
  size_t size = UnitFormat::of(codec).size;
  if (!has_mark(codec) || bytes.size() < size) return codec;
  for (bool big_endian : {false, true}) {
    if (UnitFormat{size, big_endian}.read(bytes) == kByteOrderMark)
      return in_order(codec, big_endian);
  }
  return codec;
}

Result<Bytes*> encode_natively(Vm& vm, NativeCodec codec, Str& text, Str* errors) {
  if (codec > NativeCodec::Latin1) {
    if (Bytes* bytes = encode_by_widening(vm, text, codec)) return bytes;
    return WideEncoder(vm, text, errors, codec).run();
  }
  if (text.is_ascii() || (codec == NativeCodec::Latin1 && text.shift() == 0))
    return Bytes::of(vm, text.raw());
  if (codec != NativeCodec::Utf8) return NarrowEncoder(vm, text, errors, codec).run();
  if (Bytes* bytes = encode_clean_utf8(vm, text)) return bytes;
  return Utf8Encoder(vm, text, errors).run();
}

Result<Decoded> decode_natively(Vm& vm, NativeCodec codec, ByteView bytes, Str* errors,
                                bool final) {
  if (codec == NativeCodec::Latin1) return Decoded{make_str(vm, bytes), bytes.size()};
  if (codec < NativeCodec::Latin1) {
    if (utf8::ascii_prefix(vm, bytes) == bytes.size())
      return Decoded{make_str(vm, {bytes, kAsciiCeiling}), bytes.size()};
    Decoder decoder(vm, name_of(codec), bytes, errors, final);
    TRY(codec == NativeCodec::Utf8 ? decode_utf8(decoder) : decode_ascii(decoder));
    return decoder.finish();
  }
  NativeCodec marked = codec_by_mark(codec, bytes);
  UnitFormat format = UnitFormat::of(marked);
  Decoder decoder(vm, name_of(has_mark(marked) ? in_order(marked, false) : marked), bytes, errors,
                  final);
  if (marked != codec) decoder.at = format.size;
  TRY(decode_wide(decoder, format));
  return decoder.finish();
}

}  // namespace stockade::py
