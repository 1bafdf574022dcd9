// format(), ascii(), chr(), ord() and quoting.
#include "interp/objects/text/format.h"

#include "interp/objects/module.h"
#include "interp/objects/text/format_spec.h"
#include "interp/objects/text/lanes.h"
#include "interp/objects/text/search.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

Status check_str_spec(Vm& vm, const FormatSpec& spec, Str& text) {
  if (spec.type != 's') return raise_unknown_format_code(vm, spec.type, text);
  const char* refused = nullptr;
  if (spec.align == '=') refused = "'=' alignment";
  if (spec.alternate) refused = "Alternate form (#)";
  if (spec.no_negative_zero) refused = "Negative zero coercion (z)";
  if (spec.sign != 0) refused = spec.sign == ' ' ? "Space" : "Sign";
  if (refused == nullptr) return {};
  return raise(vm, exc::ValueError, "{} not allowed in string format specifier", refused);
}

Result<Str*> format_number(Vm& vm, Value number, Str& text) {
  bool integer = number.is_small();
  if (text.length() == 0)
    return integer ? int_to_str(vm, number) : float_repr(vm, float_value(number));
  FormatSpec spec = TRY(parse_format_spec(vm, number, text, integer ? 'd' : 0, '>'));
  StrBuilder out(vm);
  TRY(integer ? add_formatted_int(vm, out, number, spec)
              : add_formatted_float(vm, out, float_value(number), spec));
  return out.finish();
}

Result<Str*> builtin_format(Vm& vm, Value value, Optional<Str*> spec) {
  return format(vm, value, spec.value_or(&empty_str));
}

Result<Str*> builtin_chr(Vm& vm, int code) {
  if (static_cast<char32_t>(code) > unicode::kLargest)
    return raise(vm, exc::ValueError, "chr() arg not in range(0x110000)");
  return Str::from_char(vm, code);
}

Result<Value> builtin_ord(Vm& vm, Value value) {
  Chars text;
  if (Str* string = try_as<Str>(value)) {
    text = *string;
  } else if (is<Bytes>(value) || is<ByteArray>(value)) {
    text = Chars(TRY(get_buffer(vm, value)).bytes);
  } else {
    return raise(vm, exc::TypeError, "ord() expected string of length 1, but {} found",
                 type_of(value));
  }
  if (text.length == 1) return Value::small(text[0]);
  return raise(vm, exc::TypeError, "ord() expected a character, but string of length {} found",
               text.length);
}

constexpr Member kBuiltins[] = {
    function<ascii>("ascii").documented("The repr of an object, with all but ASCII escaped."),
    function<builtin_chr>("chr").documented("The str of one character with this code point."),
    function<builtin_format>("format").documented(
        "The text of a value, by a format specification."),
    function<builtin_ord>("ord").documented("The code point of a one-character string."),
};
const NativeModule kModule("builtins", kBuiltins);

}  // namespace

Result<Str*> format_str(Vm& vm, Str& text, Str& spec_text) {
  if (spec_text.length() == 0) return str(vm, text);
  FormatSpec spec = TRY(parse_format_spec(vm, text, spec_text, 's', '<'));
  TRY(check_str_spec(vm, spec, text));
  auto precision = static_cast<size_t>(spec.precision);
  size_t length = precision < text.length() ? precision : text.length();
  if (spec.width <= static_cast<int64_t>(length)) return text.substring(vm, 0, length);
  StrBuilder out(vm);
  add_padded(out, spec, text, length);
  return out.finish();
}

Result<Str*> format(Vm& vm, Value value, Str* spec) {
  if (spec == nullptr) spec = &empty_str;
  if (Str* text = try_exact<Str>(value))
    return spec->length() == 0 ? text : format_str(vm, *text, *spec);
  if (value.is_small() || is_exact_float(value)) return format_number(vm, value, *spec);
  Value method = type_of(value).special(Special::Format);
  if (!method)
    return raise(vm, exc::TypeError, "Type {} doesn't define __format__", type_of(value));
  Value result = TRY(call_unbound(vm, method, {value, spec}));
  if (Str* text = try_as<Str>(result)) return text;
  return raise(vm, exc::TypeError, "__format__ must return a str, not {}", type_of(result));
}

Result<Str*> ascii(Vm& vm, Value value) {
  Str* text = TRY(repr(vm, value));
  if (text->is_ascii()) return text;
  StrBuilder out(vm);
  out.add_escaping_above(kAsciiCeiling, *text);
  return out.finish();
}

void add_quoted(StrBuilder& out, TextSort sort, const Chars& text) {
  Vm& vm = out.vm();
  char32_t quote = '\'';
  if (find_char(vm, text, '\'') != kNotFound && find_char(vm, text, '"') == kNotFound) quote = '"';
  char32_t ceiling = sort == TextSort::Str ? kUnicodeCeiling : kAsciiCeiling;
  char32_t escaped_quote = sort == TextSort::ByteArray ? U'\'' : quote;
  auto is_unusual = [=](auto c) {
    return (c < ' ') | (c > '~') | (c == '\\') | (c == spread(c, escaped_quote));
  };
  out.add(quote);
  size_t written = 0;
  for_each_marked(vm, text, is_unusual, [&](size_t at) {
    char32_t c = text[at];
    if (c > kAsciiCeiling && c <= ceiling && unicode::is_printable(c)) return true;
    out.add_chars(text.slice(written, at));
    size_t named = std::u32string_view(U"\t\n\r\\'\"").find(c);
    if (named == std::u32string_view::npos) {
      out.add_escaped(c);
    } else {
      out.add('\\');
      out.add("tnr\\'\""[named]);
    }
    written = at + 1;
    return true;
  });
  out.add_chars(text.from(written));
  out.add(quote);
}

}  // namespace stockade::py
