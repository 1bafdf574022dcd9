// The format specification of format() and f-strings, and the padding that it asks for:
// [[fill]align][sign][z][#][0][width][grouping][.precision][type]
#pragma once

#include "interp/objects/text/str_builder.h"

namespace stockade::py {

struct FormatSpec {
  char32_t fill = ' ';
  char align = '>';  // '<', '>', '^' or '='; a leading 0 has become fill '0' and align '='
  char sign = 0;     // '+', '-', ' ' or 0
  bool no_negative_zero = false;
  bool alternate = false;
  char grouping = 0;  // ',', '_' or 0; the parser has checked that the type allows it
  char32_t type = 0;
  int64_t width = -1;  // -1 if absent
  int64_t precision = -1;
};

// `value` is named in errors. Numbers pass '>' as `default_align`.
Result<FormatSpec> parse_format_spec(Vm& vm, Value value, const Str& text, char32_t default_type,
                                     char default_align);
[[gnu::cold]] Raised raise_unknown_format_code(Vm& vm, char32_t code, Value value);

// The ASCII parts of a number, in the order that they are written.
struct NumberText {
  bool negative = false;
  std::string_view prefix;  // "0x"
  std::string_view digits;  // what grouping applies to; empty for inf and nan
  std::string_view rest;    // ".5e+10", "%", "inf"
};
// Writes it with the spec's sign, grouping (in fours for types b, o, x and X), fill and alignment.
void add_number(StrBuilder& out, const FormatSpec& spec, const NumberText& number);
// Writes the first `length` characters of `text` with the spec's fill and alignment; '=' is '>'.
void add_padded(StrBuilder& out, const FormatSpec& spec, const Str& text, size_t length);

// What numbers/ gives to format() and `%`. Each takes a parsed spec (an int's with the default type
// 'd', a float's with 0), and raises for what the type does not allow. `integer` is any int.
Status add_formatted_int(Vm& vm, StrBuilder& out, Value integer, const FormatSpec& spec);
Status add_formatted_float(Vm& vm, StrBuilder& out, double number, const FormatSpec& spec);

}  // namespace stockade::py
