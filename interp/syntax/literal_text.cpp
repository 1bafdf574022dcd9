// The compiler runs without the object model, so it cannot ask `repr` for these.
#include "interp/syntax/literal_text.h"

#include <charconv>
#include <cmath>

#include "interp/syntax/characters.h"
#include "interp/syntax/pacer.h"

namespace stockade::py {
namespace {

using Kind = ast::Literal::Kind;

void write_float(double value, std::string_view whole_suffix, TextBuffer& out) {
  if (!std::isfinite(value)) {
    out << (std::isnan(value) ? "nan" : value < 0 ? "-1e309" : "1e309");
    return;
  }
  const bool fixed = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  char room[32];
  auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::string_view text(room, std::to_chars(room, room + sizeof room, value, format).ptr);
  out << text << (fixed && !text.contains('.') ? whole_suffix : "");
}

void write_complex(double real, double imaginary, TextBuffer& out) {
  const bool has_real = real != 0 || std::signbit(real);
  if (has_real) {
    write_float(real, "", out << '(');
    if (!std::signbit(imaginary) || std::isnan(imaginary)) out << '+';
  }
  write_float(imaginary, "", out);
  out << (has_real ? "j)" : "j");
}

void write_big_integer(Workspace& workspace, std::string_view text, TextBuffer& out) {
  if (text.starts_with('-')) {
    out << '-';
    text.remove_prefix(1);
  }
  if (characters::is_digit(text[1])) {
    out << text;
    return;
  }
  const int radix = (text[1] | 32) == 'x' ? 16 : (text[1] | 32) == 'o' ? 8 : 2;
  Pacer pacer(workspace);
  Array<uint8_t> decimal(workspace);  // least significant first
  for (char digit : text.substr(2)) {
    pacer.step();
    int carry = characters::digit_value(digit);
    for (size_t i = 0; i < decimal.size() || carry != 0; ++i, carry /= 10) {
      pacer.step();
      if (i == decimal.size()) decimal.push(0);
      carry += decimal[i] * radix;
      decimal[i] = static_cast<uint8_t>(carry % 10);
    }
  }
  for (; !decimal.empty(); pacer.step()) out << decimal.pop();
}

void write_quoted(Workspace& workspace, std::string_view text, bool is_bytes, TextBuffer& out) {
  const char quote = text.contains('\'') && !text.contains('"') ? '"' : '\'';
  out << (is_bytes ? "b" : "") << quote;
  for (Pacer pacer(workspace); !text.empty(); pacer.step()) {
    char32_t value =
        is_bytes ? static_cast<uint8_t>(text.front()) : characters::take_code_point(text);
    if (is_bytes) text.remove_prefix(1);
    if (value == '\\' || value == static_cast<char32_t>(quote)) {
      (out << '\\').add_code_point(value);
    } else if (value == '\n' || value == '\r' || value == '\t') {
      out << (value == '\n' ? "\\n" : value == '\r' ? "\\r" : "\\t");
    } else if ((!is_bytes || value < 0x80) && characters::is_printable(value)) {
      out.add_code_point(value);
    } else if (value < 0x100) {
      (out << "\\x").add_hex(value, 2);
    } else {
      (out << (value < 0x10000 ? "\\u" : "\\U")).add_hex(value, value < 0x10000 ? 4 : 8);
    }
  }
  out << quote;
}

void write_items(Workspace& workspace, const ast::Literal& literal, TextBuffer& out) {
  workspace.check_stack();
  const bool is_set = literal.kind == Kind::FrozenSet;
  const size_t count = literal.items.size();
  out << (!is_set ? "(" : count == 0 ? "frozenset(" : "frozenset({");
  for (size_t i = 0; i < count; ++i) {
    workspace.poll();
    write_literal(workspace, literal.items[i], out << (i == 0 ? "" : ", "));
  }
  out << (is_set && count != 0 ? "})" : count == 1 ? ",)" : ")");
}

}  // namespace

void write_literal(Workspace& workspace, const ast::Literal& literal, TextBuffer& out) {
  constexpr std::string_view kSingletons[] = {"None", "False", "True", "..."};
  switch (literal.kind) {
    case Kind::None:
    case Kind::False:
    case Kind::True:
    case Kind::Ellipsis:
      out << kSingletons[static_cast<int>(literal.kind)];
      return;
    case Kind::Int:
      out << literal.integer;
      return;
    case Kind::BigInt:
      return write_big_integer(workspace, literal.text, out);
    case Kind::Float:
      return write_float(literal.real, ".0", out);
    case Kind::Complex:
      return write_complex(literal.real, literal.imaginary, out);
    case Kind::Str:
    case Kind::Bytes:
      return write_quoted(workspace, literal.text, literal.kind == Kind::Bytes, out);
    case Kind::Tuple:
    case Kind::FrozenSet:
      return write_items(workspace, literal, out);
  }
}

}  // namespace stockade::py
