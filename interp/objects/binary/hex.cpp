#include "interp/objects/binary/hex.h"

#include <array>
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

void write_pairs(Vm& vm, ByteView bytes, char* out) {
  auto digit = [](uint8_t value) {
    return static_cast<char>(value + (value < 10 ? '0' : 'a' - 10));
  };
  in_windows(vm, bytes.size(), [=, from = bytes.data()](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      uint8_t byte = from[i];
      out[2 * i] = digit(byte >> 4);
      out[2 * i + 1] = digit(byte & 15);
    }
  });
}

constexpr auto kDigitValues = [] {
  std::array<int8_t, 256> values{};
  for (char32_t c = 0; c < values.size(); ++c)
    values[c] = static_cast<int8_t>(unicode::hex_value(c));
  return values;
}();

}  // namespace

Result<Str*> to_hex(Vm& vm, ByteView bytes, Optional<Value> separator, int group) {
  char32_t mark = separator.given ? TRY(separator_character(vm, separator.value)) : 0;
  if (bytes.empty()) return &empty_str;
  size_t size = separator.given && group != 0 ? std::abs(int64_t{group}) : bytes.size();
  Str* text = Str::blank(vm, 2 * bytes.size() + (bytes.size() - 1) / size, kAsciiCeiling);
  auto* out = static_cast<char*>(text->data);
  for (size_t count = group < 0 ? size : (bytes.size() - 1) % size + 1;; count = size, vm.poll()) {
    if (count > bytes.size()) count = bytes.size();
    write_pairs(vm, bytes.first(count), out);
    bytes = bytes.from(count);
    if (bytes.empty()) return text;
    out += 2 * count;
    *out++ = static_cast<char>(mark);
  }
}

Result<Bytes*> from_hex(Vm& vm, const Str& text) {
  auto refuse = [&](size_t at) {
    return raise(vm, exc::ValueError,
                 "non-hexadecimal number found in fromhex() arg at position {}", at);
  };
  if (!text.is_ascii())
    return refuse(skip_while(vm, text, 0, [](char32_t c) { return c <= kAsciiCeiling; }));
  Bytes* bytes = Bytes::blank(vm, text.length() / 2);
  ByteView digits = bytes_in(text.raw());
  Span<uint8_t> out = bytes->bytes();
  size_t count = 0;
  for (size_t at = 0; at < digits.size(); vm.poll()) {
    uint8_t c = digits[at++];
    if (kDigitValues[c] < 0) {
      if (unicode::is_ascii_space(c)) continue;
      return refuse(at - 1);
    }
    if (at == digits.size() || kDigitValues[digits[at]] < 0) return refuse(at);
    out[count++] = static_cast<uint8_t>(kDigitValues[c] << 4 | kDigitValues[digits[at++]]);
  }
  return count == bytes->size() ? bytes : Bytes::of(vm, bytes->bytes().first(count));
}

}  // namespace stockade::py
