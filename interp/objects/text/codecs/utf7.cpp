// UTF-7 (RFC 2152): ASCII, with other characters as runs of UTF-16 in base 64 after a '+'.
#include "interp/objects/binary/base64.h"
#include "interp/objects/text/codecs/coders.h"
#include "interp/objects/text/codecs/native.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

constexpr bool is_direct(char32_t c) {
  return c == '\t' || c == '\n' || c == '\r' || (c >= ' ' && c < '~' && c != '+' && c != '\\');
}

// Writes the run that starts at `at`, and gives its end.
size_t encode_run(Vm& vm, const Str& text, size_t at, Vector<uint8_t>& out) {
  uint32_t bits = 0;
  unsigned count = 0;
  auto put_unit = [&](char32_t unit) {
    bits = bits << 16 | unit;
    for (count += 16; count >= 6;) out.push(vm, base64::kDigits[bits >> (count -= 6) & 63]);
  };
  out.push(vm, '+');
  for (; at < text.length() && !is_direct(text.at(at)); vm.poll_at(at++)) {
    char32_t c = text.at(at);
    if (c > kBasicCeiling) put_unit(unicode::high_surrogate(c));
    put_unit(c > kBasicCeiling ? unicode::low_surrogate(c) : c);
  }
  if (count != 0) out.push(vm, base64::kDigits[bits << (6 - count) & 63]);
  if (at == text.length() || text.at(at) == '-' || base64::value_of(text.at(at)) >= 0)
    out.push(vm, '-');
  return at;
}

// Decodes the '+' and the digits up to `end`.
Status decode_run(Decoder& decoder, size_t end) {
  ByteView rest = decoder.rest();
  uint32_t bits = 0;
  unsigned count = 0;
  char32_t high = 0;
  for (size_t i = 1; i < end; decoder.vm.poll_at(i++)) {
    bits = bits << 6 | (base64::value_of(rest[i]) & 63);
    if ((count += 6) < 16) continue;
    char32_t unit = bits >> (count -= 16);
    bits &= (1U << count) - 1;
    if (high != 0 && unicode::is_low_surrogate(unit)) {
      unit = unicode::join_surrogates(high, unit);
    } else if (high != 0) {
      decoder.out.add(high);
    }
    high = unicode::is_high_surrogate(unit) ? unit : 0;
    if (high == 0) decoder.out.add(unit);
  }
  if (end == rest.size()) {
    if (high != 0 || count >= 6 || bits != 0)
      return decoder.fail(end, "unterminated shift sequence");
  } else if (count >= 6) {
    return decoder.fail(end + 1, "partial character in shift sequence");
  } else if (bits != 0) {
    return decoder.fail(end + 1, "non-zero padding bits in shift sequence");
  } else if (rest[end] == '-') {
    if (end == 1) decoder.out.add('+');
    if (high != 0) decoder.out.add(high);
    ++end;
  } else if (end == 1) {
    return decoder.fail(2, "ill-formed sequence");
  } else if (high != 0 && rest[end] <= kAsciiCeiling) {
    decoder.out.add(high);
  }
  decoder.at += end;
  return {};
}

}  // namespace

Bytes* encode_utf7(Vm& vm, Str& text) {
  Vector<uint8_t> out;
  for (size_t at = 0; at < text.length(); vm.poll()) {
    char32_t c = text.at(at);
    if (c != '+' && !is_direct(c)) {
      at = encode_run(vm, text, at, out);
      continue;
    }
    out.push(vm, static_cast<uint8_t>(c));
    if (c == '+') out.push(vm, '-');
    ++at;
  }
  return Bytes::of(vm, out.view());
}

Result<Decoded> decode_utf7(Vm& vm, ByteView bytes, Str* errors, bool final) {
  Decoder decoder(vm, "utf7", bytes, errors, final);
  for (; !decoder.rest().empty(); vm.poll()) {
    ByteView rest = decoder.rest();
    if (rest[0] > kAsciiCeiling) {
      TRY(decoder.fail(1, "unexpected special character"));
    } else if (rest[0] != '+') {
      decoder.copy(1, kAsciiCeiling);
    } else {
      size_t end = skip_while(vm, rest, 1, [](char32_t c) { return base64::value_of(c) >= 0; });
      if (end == rest.size() && !final) break;
      TRY(decode_run(decoder, end));
    }
  }
  return decoder.finish();
}

}  // namespace stockade::py
