#include "interp/objects/text/field_parser.h"

#include "interp/objects/errors.h"
#include "interp/objects/numbers/int.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

constexpr auto kNotBrace = [](char32_t c) { return c != '{' && c != '}'; };
constexpr auto kNotClosingBracket = [](char32_t c) { return c != ']'; };
constexpr auto kNotAccessor = [](char32_t c) { return c != '.' && c != '['; };

// Gives the character that ends the name, which it consumes.
Result<char32_t> read_name(Vm& vm, const Chars& pattern, size_t& at, PatternPiece& piece) {
  for (size_t start = at; at < pattern.length; vm.poll()) {
    char32_t c = pattern[at++];
    if (c == '{') return raise(vm, exc::ValueError, "unexpected '{' in field name");
    if (c == '[') at = skip_while(vm, pattern, at, kNotClosingBracket);
    if (c == '}' || c == ':' || c == '!') {
      piece.name = pattern.slice(start, at - 1);
      return c;
    }
  }
  return raise(vm, exc::ValueError, "expected '}' before end of string");
}

Status read_field(Vm& vm, const Chars& pattern, size_t& at, PatternPiece& piece) {
  char32_t delimiter = TRY(read_name(vm, pattern, at, piece));
  if (delimiter == '!') {
    if (at == pattern.length)
      return raise(vm, exc::ValueError, "end of string while looking for conversion specifier");
    piece.conversion = pattern[at++];
    delimiter = at < pattern.length ? pattern[at++] : ':';
    if (delimiter != ':' && delimiter != '}')
      return raise(vm, exc::ValueError, "expected ':' after conversion specifier");
  }
  if (delimiter == '}') return {};
  for (size_t start = at, depth = 1; at < pattern.length; vm.poll_at(at)) {
    char32_t c = pattern[at++];
    if (c == '{') {
      piece.spec_has_fields = true;
      ++depth;
    } else if (c == '}' && --depth == 0) {
      piece.spec = pattern.slice(start, at - 1);
      return {};
    }
  }
  return raise(vm, exc::ValueError, "unmatched '{' in format spec");
}

Result<int64_t> number_in(Vm& vm, const Chars& text) {
  int64_t number = text.empty() ? -1 : 0;
  for (size_t i = 0; i < text.length; vm.poll_at(i++)) {
    int digit = unicode::decimal_value(text[i]);
    if (digit < 0) return -1;
    if (__builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, digit, &number))
      return raise(vm, exc::ValueError, "Too many decimal digits in format string");
  }
  return number;
}

}  // namespace

Status read_pattern_piece(Vm& vm, const Chars& pattern, size_t& at, PatternPiece& piece) {
  size_t start = at;
  at = skip_while(vm, pattern, at, kNotBrace);
  piece.literal = pattern.slice(start, at);
  if (at == pattern.length) return {};
  char32_t brace = pattern[at++];
  if (at < pattern.length && pattern[at] == brace) {
    piece.literal = pattern.slice(start, at++);
    return {};
  }
  if (brace == '}' || at == pattern.length) {
    return raise(vm, exc::ValueError, "Single '{}' encountered in format string",
                 Str::from_char(vm, brace));
  }
  piece.has_field = true;
  return read_field(vm, pattern, at, piece);
}

Value NamePart::key(Vm& vm) const {
  return number >= 0 ? make_int(vm, number) : make_str(vm, text);
}

Result<NamePart> read_first_name_part(Vm& vm, const Chars& name) {
  Chars text = name.slice(0, skip_while(vm, name, 0, kNotAccessor));
  return NamePart{text, false, TRY(number_in(vm, text))};
}

Result<NamePart> read_later_name_part(Vm& vm, const Chars& name, size_t& at) {
  NamePart part;
  char32_t accessor = name[at++];
  size_t start = at;
  if (accessor == '.') {
    at = skip_while(vm, name, at, kNotAccessor);
    part.text = name.slice(start, at);
    part.is_attribute = true;
  } else if (accessor == '[') {
    at = skip_while(vm, name, at, kNotClosingBracket);
    if (at == name.length) return raise(vm, exc::ValueError, "Missing ']' in format string");
    part.text = name.slice(start, at++);
    part.number = TRY(number_in(vm, part.text));
  } else {
    return raise(vm, exc::ValueError, "Only '.' or '[' may follow ']' in format field specifier");
  }
  if (part.text.empty()) return raise(vm, exc::ValueError, "Empty attribute in format string");
  return part;
}

}  // namespace stockade::py
