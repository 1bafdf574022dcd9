// Numbers and code points as text.
#include "interp/syntax/text_buffer.h"

#include <charconv>

namespace stockade::py {

TextBuffer& TextBuffer::add_decimal(int64_t number) {
  char digits[24];
  return *this << std::string_view(digits, std::to_chars(digits, digits + 24, number).ptr);
}

TextBuffer& TextBuffer::add_hex(uint32_t number, int width, bool upper_case) {
  const char* digits = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
  for (int place = 7; place >= 0; --place) {
    uint32_t leading = number >> (4 * place);
    if (leading != 0 || place < width) *this << digits[leading & 15];
  }
  return *this;
}

TextBuffer& TextBuffer::add_code_point(char32_t code_point) {
  if (code_point < 0x80) return *this << static_cast<char>(code_point);
  int following = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  *this << static_cast<char>((0xFF80 >> following) | (code_point >> (6 * following)));
  while (following-- > 0) *this << static_cast<char>(0x80 | ((code_point >> (6 * following)) & 63));
  return *this;
}

}  // namespace stockade::py
