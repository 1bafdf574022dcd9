#include "interp/objects/numbers/format.h"

#include <cmath>

#include "interp/objects/numbers/float_text.h"
#include "interp/objects/numbers/int_text.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

bool is_one_of(char32_t type, std::u32string_view types) { return types.contains(type); }
bool is_float_type(char32_t type) { return type == 0 || is_one_of(type, U"feEFgGn%"); }

Result<FloatStyle> float_style(Vm& vm, const FormatSpec& spec) {
  if (spec.precision > INT32_MAX) return raise(vm, exc::ValueError, "precision too big");
  auto type = static_cast<char>(spec.type);
  if (type == 0 || type == 'n') type = type == 0 && spec.precision < 0 ? 'r' : 'g';
  return FloatStyle{.type = type,
                    .precision = spec.precision < 0 ? 6 : static_cast<size_t>(spec.precision),
                    .alternate = spec.alternate,
                    .no_negative_zero = spec.no_negative_zero};
}

Status add_character(Vm& vm, StrBuilder& out, Value integer, const FormatSpec& spec) {
  if (spec.sign != 0)
    return raise(vm, exc::ValueError, "Sign not allowed with integer format specifier 'c'");
  if (spec.alternate) {
    return raise(vm, exc::ValueError,
                 "Alternate form (#) not allowed with integer format specifier 'c'");
  }
  int64_t code = 0;
  if (!int_to_int64(integer, code))
    return raise(vm, exc::OverflowError, "Python int too large to convert to C long");
  if (code < 0 || code > unicode::kLargest)
    return raise(vm, exc::OverflowError, "%c arg not in range(0x110000)");
  add_padded(out, spec, *Str::from_char(vm, static_cast<char32_t>(code)), 1);
  return {};
}

// Ignores the width.
Result<Str*> complex_text(Vm& vm, ComplexNumber number, FormatSpec spec) {
  FloatStyle style = TRY(float_style(vm, spec));
  spec.width = -1;
  bool only_imaginary = spec.type == 0 && number.real == 0 && !std::signbit(number.real);
  bool in_parentheses = spec.type == 0 && !only_imaginary;
  StrBuilder out(vm);
  if (in_parentheses) out.add(U'(');
  if (!only_imaginary) {
    add_number(out, spec, FloatText(vm, number.real, style).parts());
    spec.sign = '+';
  }
  add_number(out, spec, FloatText(vm, number.imag, style).parts());
  out.add(in_parentheses ? "j)" : "j");
  return out.finish();
}

}  // namespace

Status add_formatted_int(Vm& vm, StrBuilder& out, Value integer, const FormatSpec& spec) {
  if (!is_one_of(spec.type, U"dxXbonc")) {
    if (spec.type == 0 || !is_float_type(spec.type))
      return raise_unknown_format_code(vm, spec.type, integer);
    return add_formatted_float(vm, out, TRY(int_to_double(vm, integer)), spec);
  }
  if (spec.precision >= 0)
    return raise(vm, exc::ValueError, "Precision not allowed in integer format specifier");
  if (spec.no_negative_zero) {
    return raise(vm, exc::ValueError,
                 "Negative zero coercion (z) not allowed in integer format specifier");
  }
  if (spec.type == 'c') return add_character(vm, out, integer, spec);
  int base = is_one_of(spec.type, U"dn") ? 10 : spec.type == 'b' ? 2 : spec.type == 'o' ? 8 : 16;
  const char prefix[] = {'0', static_cast<char>(spec.type)};
  DigitBuffer buffer;
  std::string_view digits = TRY(int_digits(vm, integer, base, spec.type == 'X', buffer));
  add_number(out, spec,
             {.negative = int_sign(integer) < 0,
              .prefix = {prefix, spec.alternate && base != 10 ? sizeof prefix : 0},
              .digits = digits});
  return {};
}

Status add_formatted_float(Vm& vm, StrBuilder& out, double number, const FormatSpec& spec) {
  if (!is_float_type(spec.type))
    return raise_unknown_format_code(vm, spec.type, make_float(vm, number));
  FloatStyle style = TRY(float_style(vm, spec));
  style.mark_as_float = spec.type == 0;
  add_number(out, spec, FloatText(vm, number, style).parts());
  return {};
}

Result<Str*> int_format(Vm& vm, AnyInt self, Str& spec) {
  if (spec.length() == 0) return str(vm, self);
  StrBuilder out(vm);
  TRY(add_formatted_int(vm, out, self, TRY(parse_format_spec(vm, self, spec, 'd', '>'))));
  return out.finish();
}

Result<Str*> float_format(Vm& vm, AnyFloat self, Str& spec) {
  if (spec.length() == 0) return str(vm, self.value);
  FormatSpec parsed = TRY(parse_format_spec(vm, self.value, spec, 0, '>'));
  if (!is_float_type(parsed.type)) return raise_unknown_format_code(vm, parsed.type, self.value);
  StrBuilder out(vm);
  TRY(add_formatted_float(vm, out, self.number(), parsed));
  return out.finish();
}

Result<Str*> complex_format(Vm& vm, Complex& self, Str& spec) {
  if (spec.length() == 0) return str(vm, self);
  FormatSpec parsed = TRY(parse_format_spec(vm, self, spec, 0, '>'));
  if (!is_float_type(parsed.type) || parsed.type == '%')
    return raise_unknown_format_code(vm, parsed.type, self);
  if (parsed.fill == '0')
    return raise(vm, exc::ValueError, "Zero padding is not allowed in complex format specifier");
  if (parsed.align == '=') {
    return raise(vm, exc::ValueError,
                 "'=' alignment flag is not allowed in complex format specifier");
  }
  Str* text = TRY(complex_text(vm, self.number, parsed));
  StrBuilder out(vm);
  add_padded(out, parsed, *text, text->length());
  return out.finish();
}

Result<Str*> complex_repr(Vm& vm, Complex& self) { return complex_text(vm, self.number, {}); }

}  // namespace stockade::py
