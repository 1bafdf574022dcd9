#include "interp/objects/binary/hex.h"

#include <cstdlib>

#include "interp/objects/text/chars.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

Result<char32_t> separator_character(Vm& vm, Value separator) {
  size_t size = TRY(length(vm, separator));
  if (size == 1 && !is<Str>(separator) && !is<Bytes>(separator))
    return raise(vm, exc::TypeError, "sep must be str or bytes.");
  Chars text;
  if (is<Str>(separator)) text = *as<Str>(separator);
  if (is<Bytes>(separator)) text = Chars(as<Bytes>(separator)->bytes());
  if (text.length != 1) return raise(vm, exc::ValueError, "sep must be length 1.");
  if (text[0] > kAsciiCeiling) return raise(vm, exc::ValueError, "sep must be ASCII.");
  return text[0];
}

}  // namespace

Result<Str*> to_hex(Vm& vm, ByteView bytes, Optional<Value> separator, int group) {
  char32_t mark = separator.given ? TRY(separator_character(vm, separator.value)) : 0;
  if (bytes.empty()) return &empty_str;
  size_t size = separator.given && group != 0 ? std::abs(int64_t{group}) : bytes.size();
  Str* text = Str::blank(vm, 2 * bytes.size() + (bytes.size() - 1) / size, kAsciiCeiling);
  CharWriter out(*text);
  size_t left_in_group = group < 0 ? size : (bytes.size() - 1) % size + 1;
  for (size_t i = 0; i < bytes.size(); vm.poll_at(i++)) {
    if (left_in_group-- == 0) {
      out.put(mark);
      left_in_group = size - 1;
    }
    out.put(unicode::kHexDigits[bytes[i] >> 4]);
    out.put(unicode::kHexDigits[bytes[i] & 15]);
  }
  return text;
}

Result<Bytes*> from_hex(Vm& vm, const Str& text) {
  auto refuse = [&](size_t at) {
    return raise(vm, exc::ValueError, "non-hexadecimal number found in fromhex() arg at position {}",
                 at);
  };
  if (!text.is_ascii())
    return refuse(skip_while(vm, text, 0, [](char32_t c) { return c <= kAsciiCeiling; }));
  Bytes* bytes = Bytes::blank(vm, text.length() / 2);
  size_t count = 0;
  for (size_t at = 0; at < text.length(); vm.poll()) {
    char32_t c = text.at(at++);
    if (unicode::is_ascii_space(c)) continue;
    int high = unicode::hex_value(c);
    if (high < 0) return refuse(at - 1);
    int low = at < text.length() ? unicode::hex_value(text.at(at)) : -1;
    if (low < 0) return refuse(at);
    ++at;
    bytes->bytes()[count++] = static_cast<uint8_t>(high << 4 | low);
  }
  return count == bytes->size() ? bytes : Bytes::of(vm, bytes->bytes().first(count));
}

}  // namespace stockade::py
