// Digits to numbers, and escapes to characters.
#include "interp/syntax/literals.h"

#include <charconv>
#include <cstdlib>

#include "interp/syntax/characters.h"
#include "interp/syntax/pacer.h"

namespace stockade::py::syntax {
namespace {

using namespace characters;
using Kind = ast::Literal::Kind;

std::string_view without_underscores(Workspace& workspace, std::string_view text) {
  if (!text.contains('_')) return text;
  Pacer pacer(workspace);
  TextBuffer digits(workspace);
  for (char byte : text) {
    pacer.step();
    if (byte != '_') digits << byte;
  }
  return digits.view();
}

double float_value(Workspace& workspace, std::string_view digits) {
  double value = 0;
  if (std::from_chars(digits.begin(), digits.end(), value).ec == std::errc()) return value;
  // from_chars does not say whether the value is too large or too small.
  return std::strtod(concat(workspace, digits, '\0').begin(), nullptr);
}

class EscapeDecoder {
 public:
  EscapeDecoder(Workspace& workspace, std::string_view text, bool is_bytes, TextBuffer& out)
      : workspace_(workspace), pacer_(workspace), text_(text), is_bytes_(is_bytes), out_(out) {}

  EscapeProblems run() {
    while (at_ < text_.size() && problems_.error.empty()) {
      start_ = at_;
      for (; at_ < text_.size() && text_[at_] != '\\'; ++at_) pacer_.step();
      out_ << text_.substr(start_, at_ - start_);
      if (at_ < text_.size()) decode_escape();
    }
    return problems_;
  }

 private:
  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  void add(char32_t value) {
    if (is_bytes_) {
      out_ << static_cast<char>(value);
    } else {
      out_.add_code_point(value);
    }
  }

  void decode_escape() {
    constexpr std::string_view kLetters = "\\'\"abfnrtv";
    constexpr std::string_view kValues = "\\'\"\a\b\f\n\r\t\v";
    pacer_.step();
    start_ = at_++;
    char letter = peek();
    if (digit_value(letter) < 8) return decode_octal();
    ++at_;
    if (letter == '\n') return;
    if (size_t index = kLetters.find(letter); index != kLetters.npos) return add(kValues[index]);
    if (letter == 'x') return decode_hex(2, "truncated \\xXX escape");
    if (letter == 'u' && !is_bytes_) return decode_hex(4, "truncated \\uXXXX escape");
    if (letter == 'U' && !is_bytes_) return decode_hex(8, "truncated \\UXXXXXXXX escape");
    if (letter == 'N' && !is_bytes_) return decode_name();
    if (letter != '\0' && is_ascii(letter)) warn("");
    --at_;
    add('\\');
  }

  void decode_octal() {
    char32_t value = 0;
    for (int i = 0; i < 3 && digit_value(peek()) < 8; ++i) value = value * 8 + (text_[at_++] - '0');
    if (value > 0xFF) warn("octal ");
    add(value);
  }

  void decode_hex(int digits, std::string_view truncated) {
    char32_t value = 0;
    for (int i = 0; i < digits; ++i) {
      if (digit_value(peek()) == 16) return fail(truncated);
      value = value * 16 + digit_value(text_[at_++]);
    }
    if (value > 0x10FFFF) return fail("illegal Unicode character");
    add(value);
  }

  void decode_name() {
    constexpr std::string_view kMalformed = "malformed \\N character escape";
    if (peek() != '{') return fail(kMalformed);
    size_t name = ++at_;
    for (; at_ < text_.size() && text_[at_] != '}'; ++at_) pacer_.step();
    if (at_ == text_.size() || at_ == name) return fail(kMalformed);
    std::optional<char32_t> found = find_by_name(text_.substr(name, at_++ - name));
    workspace_.poll();
    if (!found) return fail("unknown Unicode character name");
    add(*found);
  }

  void warn(std::string_view adjective) {
    if (!problems_.warning.empty()) return;
    problems_.warning = concat(workspace_, "invalid ", adjective, "escape sequence '",
                               text_.substr(start_, at_ - start_), "'");
  }

  // CPython counts a character outside ASCII as the ten bytes of its \U escape.
  size_t reported_position(size_t offset) {
    size_t position = 0;
    for (char byte : text_.substr(0, offset)) {
      pacer_.step();
      position += is_ascii(byte) ? 1 : is_continuation(byte) ? 0 : 10;
    }
    return position;
  }

  void fail(std::string_view reason) {
    problems_.error =
        is_bytes_
            ? concat(workspace_, "(value error) invalid \\x escape at position ", start_)
            : concat(workspace_,
                     "(unicode error) 'unicodeescape' codec can't decode bytes in position ",
                     reported_position(start_), '-', reported_position(at_) - 1, ": ", reason);
  }

  Workspace& workspace_;
  Pacer pacer_;
  std::string_view text_;
  bool is_bytes_;
  TextBuffer& out_;
  size_t start_ = 0;  // of the current escape
  size_t at_ = 0;
  EscapeProblems problems_;
};

}  // namespace

ast::Literal number_value(Workspace& workspace, std::string_view text) {
  text = without_underscores(workspace, text);
  int marker = text.size() > 2 && text[0] == '0' ? text[1] | 32 : 0;
  int radix = marker == 'x' ? 16 : marker == 'o' ? 8 : marker == 'b' ? 2 : 10;
  int64_t integer = 0;
  auto [stop, error] =
      std::from_chars(text.begin() + (radix == 10 ? 0 : 2), text.end(), integer, radix);
  if (stop == text.end()) {
    if (error == std::errc()) return {.kind = Kind::Int, .integer = integer};
    return {.kind = Kind::BigInt, .text = text};
  }
  if ((text.back() | 32) != 'j') return {.kind = Kind::Float, .real = float_value(workspace, text)};
  text.remove_suffix(1);
  return {.kind = Kind::Complex, .imaginary = float_value(workspace, text)};
}

EscapeProblems decode_escapes(Workspace& workspace, std::string_view text, bool is_bytes,
                              TextBuffer& out) {
  return EscapeDecoder(workspace, text, is_bytes, out).run();
}

}  // namespace stockade::py::syntax
