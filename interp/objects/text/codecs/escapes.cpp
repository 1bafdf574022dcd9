// The codecs that read and write backslash escapes.
#include <algorithm>

#include "interp/objects/errors.h"
#include "interp/objects/text/codecs/coders.h"
#include "interp/objects/text/codecs/native.h"
#include "interp/objects/text/search.h"
#include "interp/objects/text/unicode.h"
#include "interp/objects/text/unicode_names.h"

namespace stockade::py {
namespace {

// Encoders write only the first few of these.
constexpr std::string_view kEscapeLetters = "tnr\\'\"abfv";
constexpr std::string_view kEscapedCharacters = "\t\n\r\\'\"\a\b\f\v";

Bytes* escape_all_but_ascii(Vm& vm, const Chars& text, bool escape_quote) {
  std::string_view named = kEscapedCharacters.substr(0, escape_quote ? 5 : 4);
  StrBuilder out(vm);
  for (size_t i = 0; i < text.length; vm.poll_at(i++)) {
    char32_t c = text[i];
    size_t which = c <= kAsciiCeiling ? named.find(static_cast<char>(c)) : named.npos;
    if (which != named.npos) {
      out.add('\\');
      out.add(kEscapeLetters[which]);
    } else if (c < ' ' || c >= kAsciiCeiling) {
      out.add_escaped(c);
    } else {
      out.add(c);
    }
  }
  return Bytes::of(vm, out.chars().bytes());
}

// Each takes input that starts with a backslash and at least one more byte.
class EscapeDecoder : public Decoder {
 public:
  using Decoder::Decoder;

  // False at the end of the input.
  bool copy_to_backslash() {
    copy(std::min(find_char(vm, rest(), '\\'), rest().size()), kLatin1Ceiling);
    vm.poll();
    return !rest().empty();
  }

  // The escapes that str and bytes literals share, but for \x. Unknown ones stay as they are.
  void simple(char32_t ceiling) {
    ByteView escape = rest();
    size_t size = 2;
    if (size_t which = kEscapeLetters.find(static_cast<char>(escape[1]));
        which != kEscapeLetters.npos) {
      out.add(kEscapedCharacters[which]);
    } else if (is_octal(escape[1])) {
      char32_t code = escape[1] - '0';
      while (size < 4 && size < escape.size() && is_octal(escape[size]))
        code = code * 8 + (escape[size++] - '0');
      if (code > kLatin1Ceiling) note("invalid octal escape sequence '{}'", size);
      out.add(code & ceiling);
    } else if (escape[1] != '\n') {
      note("invalid escape sequence '{}'", size);
      return copy(size, kLatin1Ceiling);
    }
    at += size;
  }

  // Reads up to `digits` after the letter, and gives the size of what it read.
  size_t read_hex(size_t digits, char32_t& code) const {
    size_t size = 2;
    for (; size < 2 + digits && size < rest().size() && unicode::hex_value(rest()[size]) >= 0;
         ++size)
      code = code << 4 | unicode::hex_value(rest()[size]);
    return size;
  }

  // These two give false to wait for more input.
  Result<bool> hexadecimal(size_t digits, const char* if_short, const char* if_large) {
    char32_t code = 0;
    size_t size = read_hex(digits, code);
    if (size < 2 + digits) return cut_short(size, if_short);
    return add_or_fail(code, code <= kUnicodeCeiling, size, if_large);
  }

  Result<bool> named() {
    const char* malformed = "malformed \\N character escape";
    if (rest().size() == 2 || rest()[2] != '{') return cut_short(2, malformed);
    size_t end = std::min(find_char(vm, rest(), '}'), rest().size());
    if (end == rest().size() || end == 3) return cut_short(end, malformed);
    char32_t code = 0;
    bool known = unicode::find_by_name({reinterpret_cast<const char*>(&rest()[3]), end - 3}, code);
    return add_or_fail(code, known, end + 1, "unknown Unicode character name");
  }

  Result<bool> cut_short(size_t size, const char* reason) {
    if (size == rest().size() && !final) return false;
    TRY(fail(size, reason));
    return true;
  }

  Status warn_of_first_invalid() {
    return warning_ != nullptr ? warn(vm, exc::DeprecationWarning, warning_) : Status();
  }

 private:
  static bool is_octal(uint8_t byte) { return byte >= '0' && byte <= '7'; }

  void note(const char* pattern, size_t size) {
    if (warning_ == nullptr) warning_ = message(vm, pattern, make_str(vm, rest().first(size)));
  }

  Result<bool> add_or_fail(char32_t code, bool valid, size_t size, const char* reason) {
    if (valid) {
      out.add(code);
      at += size;
    } else {
      TRY(fail(size, reason));
    }
    return true;
  }

  Str* warning_ = nullptr;
};

Result<bool> decode_one_escape(EscapeDecoder& decoder, bool raw) {
  const char* if_large = raw ? "\\Uxxxxxxxx out of range" : "illegal Unicode character";
  if (decoder.rest().size() == 1) {
    if (!raw || !decoder.final) return decoder.cut_short(1, "\\ at end of string");
    decoder.copy(1, kAsciiCeiling);
    return true;
  }
  uint8_t letter = decoder.rest()[1];
  if (letter == 'u') return decoder.hexadecimal(4, "truncated \\uXXXX escape", if_large);
  if (letter == 'U') return decoder.hexadecimal(8, "truncated \\UXXXXXXXX escape", if_large);
  if (raw) {
    decoder.copy(2, kLatin1Ceiling);
    return true;
  }
  if (letter == 'x') return decoder.hexadecimal(2, "truncated \\xXX escape", if_large);
  if (letter == 'N') return decoder.named();
  decoder.simple(kBasicCeiling);
  return true;
}

}  // namespace

Bytes* encode_unicode_escape(Vm& vm, Str& text, bool raw) {
  if (!raw) return escape_all_but_ascii(vm, text, false);
  StrBuilder out(vm);
  out.add_escaping_above(kLatin1Ceiling, text);
  return Bytes::of(vm, out.chars().bytes());
}

Bytes* encode_escape(Vm& vm, ByteView bytes) { return escape_all_but_ascii(vm, bytes, true); }

Result<Decoded> decode_unicode_escape(Vm& vm, ByteView bytes, Str* errors, bool final, bool raw) {
  EscapeDecoder decoder(vm, raw ? "rawunicodeescape" : "unicodeescape", bytes, errors, final);
  while (decoder.copy_to_backslash() && TRY(decode_one_escape(decoder, raw))) {
  }
  TRY(decoder.warn_of_first_invalid());
  return decoder.finish();
}

Result<Bytes*> decode_escape(Vm& vm, ByteView bytes, Str* errors) {
  EscapeDecoder decoder(vm, "escape", bytes, errors, true);
  ErrorHandler handler(errors);
  while (decoder.copy_to_backslash()) {
    if (decoder.rest().size() == 1) return raise(vm, exc::ValueError, "Trailing \\ in string");
    if (decoder.rest()[1] != 'x') {
      decoder.simple(kLatin1Ceiling);
      continue;
    }
    char32_t code = 0;
    size_t size = decoder.read_hex(2, code);
    if (size == 4 || handler.is("replace")) {
      decoder.out.add(size == 4 ? code : U'?');
    } else if (handler.is("strict")) {
      return raise(vm, exc::ValueError, "invalid \\x escape at position {}", decoder.at);
    } else if (!handler.is("ignore")) {
      return raise(vm, exc::ValueError, "decoding error; unknown error handling code: {}", errors);
    }
    decoder.at += size;
  }
  TRY(decoder.warn_of_first_invalid());
  return Bytes::of(vm, decoder.out.chars().bytes());
}

}  // namespace stockade::py
