// Where a number ends, and whether it is well formed.
#include "interp/syntax/characters.h"
#include "interp/syntax/tokenizer.h"

namespace stockade::py::syntax {
namespace {

using namespace characters;

// As in `1if x else 2`. The text is followed by a NUL.
bool starts_with_keyword(std::string_view text) {
  if (text.starts_with("if") || text.starts_with("in") || text.starts_with("is")) return true;
  for (std::string_view word : {"and", "else", "for", "not", "or"}) {
    if (text.starts_with(word) && !may_be_in_name(*(text.begin() + word.size()))) return true;
  }
  return false;
}

}  // namespace

Token Tokenizer::scan_number() {
  if (cursor_[0] == '0' && is_letter(cursor_[1])) {
    int marker = cursor_[1] | 32;
    if (marker == 'x') return scan_radix_number(16, "hexadecimal");
    if (marker == 'o') return scan_radix_number(8, "octal");
    if (marker == 'b') return scan_radix_number(2, "binary");
  }
  if (*cursor_ != '.') skip_decimal_digits();
  const char* const integer_end = cursor_;
  if (*cursor_ == '.' && is_digit(*++cursor_)) skip_decimal_digits();
  const bool has_e = (*cursor_ | 32) == 'e';
  if (has_e && (cursor_[1] == '+' || cursor_[1] == '-')) {
    cursor_ += 2;
    if (!is_digit(*cursor_)) fail_malformed("invalid decimal literal");
    skip_decimal_digits();
  } else if (has_e && is_digit(cursor_[1])) {
    ++cursor_;
    skip_decimal_digits();
  }
  if ((*cursor_ | 32) == 'j') {
    ++cursor_;
    return end_number("imaginary");
  }
  if (cursor_ == integer_end && *token_start_ == '0') {
    const char* zeros_end = token_start_;
    for (; *zeros_end == '0' || *zeros_end == '_'; ++zeros_end) pacer_.step();
    if (zeros_end != cursor_ && (!has_e || starts_with_keyword({cursor_, end_}))) {
      fail_malformed(
          "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal "
          "integers",
          token_start_, zeros_end);
    }
  }
  return end_number("decimal");
}

void Tokenizer::skip_decimal_digits() {
  while (true) {
    for (; is_digit(*cursor_); ++cursor_) pacer_.step();
    if (*cursor_ != '_') return;
    if (!is_digit(*++cursor_)) fail_malformed("invalid decimal literal");
  }
}

Token Tokenizer::scan_radix_number(int radix, std::string_view name) {
  cursor_ += 2;
  do {
    if (*cursor_ == '_') ++cursor_;
    const char* group = cursor_;
    for (; digit_value(*cursor_) < radix; ++cursor_) pacer_.step();
    if (is_digit(*cursor_)) {
      fail_malformed(concat(workspace_, "invalid digit '", *cursor_, "' in ", name, " literal"),
                     cursor_, cursor_);
    }
    if (cursor_ == group) fail_malformed(concat(workspace_, "invalid ", name, " literal"));
  } while (*cursor_ == '_');
  return end_number(name);
}

Token Tokenizer::end_number(std::string_view name) {
  Token token = finish(Tok::Number);
  if (!is_ascii(*cursor_) || !may_be_in_name(*cursor_)) return token;
  std::string_view message = concat(workspace_, "invalid ", name, " literal");
  bool tolerated =
      starts_with_keyword({cursor_, end_}) &&
      (source_.silent || workspace_.warn(Workspace::Warning::Syntax, message, token.range));
  if (!tolerated) fail_malformed(message);
  return token;
}

}  // namespace stockade::py::syntax
