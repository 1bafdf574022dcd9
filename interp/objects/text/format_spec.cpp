#include "interp/objects/text/format_spec.h"

#include <algorithm>
#include <charconv>

#include "interp/objects/errors.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

constexpr bool is_alignment(char32_t c) { return c == '<' || c == '>' || c == '^' || c == '='; }
constexpr bool groups_in_fours(char32_t type) {
  return type == 'b' || type == 'o' || type == 'x' || type == 'X';
}

class SpecReader {
 public:
  explicit SpecReader(const Str& text) : text_(text) {}

  size_t left() const { return text_.length - at_; }
  char32_t peek(size_t ahead = 0) const { return ahead < left() ? text_[at_ + ahead] : 0; }
  char32_t take() { return text_[at_++]; }
  bool accept(char32_t wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }
  // -1 if there are no digits.
  [[gnu::always_inline]] Result<int64_t> number(Vm& vm) {
    int64_t number = -1;
    for (int digit = 0; (digit = unicode::decimal_value(peek())) >= 0; vm.poll_at(at_++)) {
      if (__builtin_mul_overflow(std::max<int64_t>(number, 0), 10, &number) ||
          __builtin_add_overflow(number, digit, &number)) {
        return raise(vm, exc::ValueError, "Too many decimal digits in format string");
      }
    }
    return number;
  }

 private:
  Chars text_;
  size_t at_ = 0;
};

// How errors show a format code.
Str* shown(Vm& vm, char32_t code) {
  if (code > ' ' && code < 0x80) return Str::from_char(vm, code);
  char digits[8];
  char* end = std::to_chars(digits, digits + sizeof digits, uint32_t{code}, 16).ptr;
  return message(vm, "\\x{}", std::string_view(digits, end));
}

Status check_grouping(Vm& vm, const FormatSpec& spec) {
  bool decimal = spec.type == 0 ||
                 std::u32string_view(U"deEfFgG%").find(spec.type) != std::u32string_view::npos;
  if (decimal || (spec.grouping == '_' && groups_in_fours(spec.type))) return {};
  return raise(vm, exc::ValueError, "Cannot specify '{}' with '{}'.", shown(vm, spec.grouping),
               shown(vm, spec.type));
}

size_t padding_for(const FormatSpec& spec, size_t length) {
  return spec.width > static_cast<int64_t>(length) ? spec.width - length : 0;
}

size_t leading_share(char align, size_t padding) {
  if (align == '^') return padding / 2;
  return align == '<' ? 0 : padding;
}

// Writes `count` digits, which are zeros and then `digits`.
void add_grouped(StrBuilder& out, std::string_view digits, size_t count, size_t group, char mark) {
  for (size_t left = count; left > 0; out.vm().poll_at(left--)) {
    if (left % group == 0 && left != count) out.add(mark);
    out.add(left > digits.size() ? '0' : digits[digits.size() - left]);
  }
}

}  // namespace

Result<FormatSpec> parse_format_spec(Vm& vm, Value value, const Str& text, char32_t default_type,
                                     char default_align) {
  FormatSpec spec{.align = default_align, .type = default_type};
  SpecReader reader(text);
  bool has_fill = is_alignment(reader.peek(1));
  if (has_fill) spec.fill = reader.take();
  bool has_alignment = is_alignment(reader.peek());
  if (has_alignment) spec.align = static_cast<char>(reader.take());
  if (char32_t c = reader.peek(); c == '+' || c == '-' || c == ' ')
    spec.sign = static_cast<char>(reader.take());
  spec.no_negative_zero = reader.accept('z');
  spec.alternate = reader.accept('#');
  if (!has_fill && reader.accept('0')) {
    spec.fill = '0';
    if (!has_alignment && default_align == '>') spec.align = '=';
  }
  spec.width = TRY(reader.number(vm));
  if (char32_t c = reader.peek(); c == ',' || c == '_') {
    spec.grouping = static_cast<char>(reader.take());
    if (reader.peek() == (c == ',' ? U'_' : U','))
      return raise(vm, exc::ValueError, "Cannot specify both ',' and '_'.");
  }
  if (reader.accept('.')) {
    spec.precision = TRY(reader.number(vm));
    if (spec.precision < 0) return raise(vm, exc::ValueError, "Format specifier missing precision");
  }
  if (reader.left() > 1) {
    return raise(vm, exc::ValueError, "Invalid format specifier '{}' for object of type '{}'", text,
                 type_of(value));
  }
  if (reader.left() == 1) spec.type = reader.take();
  if (spec.grouping != 0) TRY(check_grouping(vm, spec));
  return spec;
}

Raised raise_unknown_format_code(Vm& vm, char32_t code, Value value) {
  return raise(vm, exc::ValueError, "Unknown format code '{}' for object of type '{}'",
               shown(vm, code), type_of(value));
}

void add_number(StrBuilder& out, const FormatSpec& spec, const NumberText& number) {
  char sign = spec.sign == '-' ? '\0' : spec.sign;
  if (number.negative) sign = '-';
  size_t length = (sign != 0 ? 1 : 0) + number.prefix.size() + number.rest.size();
  size_t digit_count = number.digits.size();
  size_t group = groups_in_fours(spec.type) ? 4 : 3;
  bool grouped = spec.grouping != 0 && digit_count != 0;
  if (grouped) {
    // Zeros that pad are grouped like the digits, and the text never starts with a separator.
    size_t room = spec.fill == '0' && spec.align == '=' ? padding_for(spec, length) : 0;
    if (room != 0) digit_count = std::max(digit_count, room - (room - 1) / (group + 1));
    length += (digit_count - 1) / group;
  }
  size_t padding = padding_for(spec, length + digit_count);
  size_t leading = leading_share(spec.align, padding);

  if (spec.align != '=') out.add_repeated(spec.fill, leading);
  if (sign != 0) out.add(sign);
  if (!number.prefix.empty()) out.add_ascii(number.prefix);
  if (spec.align == '=') out.add_repeated(spec.fill, leading);
  if (grouped) {
    add_grouped(out, number.digits, digit_count, group, spec.grouping);
  } else {
    out.add_ascii(number.digits);
  }
  if (!number.rest.empty()) out.add_ascii(number.rest);
  out.add_repeated(spec.fill, padding - leading);
}

void add_padded(StrBuilder& out, const FormatSpec& spec, const Str& text, size_t length) {
  size_t padding = padding_for(spec, length);
  size_t leading = leading_share(spec.align, padding);
  out.add_repeated(spec.fill, leading);
  out.add(&text, 0, length);
  out.add_repeated(spec.fill, padding - leading);
}

}  // namespace stockade::py
