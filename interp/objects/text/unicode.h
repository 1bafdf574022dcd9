// Properties of characters, as Python's str methods define them. None of these allocates.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stockade::py::unicode {

inline constexpr char32_t kLargest = 0x10FFFF;
inline constexpr char32_t kReplacement = 0xFFFD;

constexpr bool is_surrogate(char32_t c) { return c - 0xD800 < 0x800; }
constexpr bool is_high_surrogate(char32_t c) { return c - 0xD800 < 0x400; }
constexpr bool is_low_surrogate(char32_t c) { return c - 0xDC00 < 0x400; }
constexpr char32_t high_surrogate(char32_t c) { return 0xD800 + ((c - 0x10000) >> 10); }
constexpr char32_t low_surrogate(char32_t c) { return 0xDC00 + (c & 0x3FF); }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

inline constexpr char32_t kFirstHangulSyllable = 0xAC00;
constexpr bool is_hangul_syllable(char32_t c) { return c - kFirstHangulSyllable < 11172; }

// What bytes' methods use. Each is false, or changes nothing, beyond ASCII.
constexpr bool is_ascii_digit(char32_t c) { return c - '0' < 10; }
constexpr bool is_ascii_lower(char32_t c) { return c - 'a' < 26; }
constexpr bool is_ascii_upper(char32_t c) { return c - 'A' < 26; }
constexpr bool is_ascii_alpha(char32_t c) { return is_ascii_lower(c | 0x20); }
constexpr bool is_ascii_alnum(char32_t c) { return is_ascii_alpha(c) || is_ascii_digit(c); }
constexpr bool is_ascii_space(char32_t c) { return c == ' ' || c - '\t' < 5; }
constexpr char32_t ascii_lower(char32_t c) { return is_ascii_upper(c) ? c + 0x20 : c; }
constexpr char32_t ascii_upper(char32_t c) { return is_ascii_lower(c) ? c - 0x20 : c; }
// -1 if it is none.
constexpr int hex_value(char32_t c) {
  if (is_ascii_digit(c)) return static_cast<int>(c - '0');
  return (c | 0x20) - 'a' < 6 ? static_cast<int>((c | 0x20) - 'a') + 10 : -1;
}
inline constexpr char kHexDigits[] = "0123456789abcdef";

// The slow halves of the functions below.
namespace beyond_ascii {
bool is_space(char32_t c);
bool is_alpha(char32_t c);
bool is_lower(char32_t c);
bool is_upper(char32_t c);
bool is_printable(char32_t c);
int decimal_value(char32_t c);
int digit_value(char32_t c);
char32_t simple_lower(char32_t c);
char32_t simple_upper(char32_t c);
}  // namespace beyond_ascii

inline bool is_space(char32_t c) {
  return c < 0x80 ? is_ascii_space(c) || c - 0x1C < 4 : beyond_ascii::is_space(c);
}
constexpr bool is_line_break(char32_t c) {
  return c - '\n' < 4 || c - 0x1C < 3 || c == 0x85 || c - 0x2028 < 2;
}
inline bool is_alpha(char32_t c) {
  return c < 0x80 ? is_ascii_alpha(c) : beyond_ascii::is_alpha(c);
}
inline bool is_lower(char32_t c) {
  return c < 0x80 ? is_ascii_lower(c) : beyond_ascii::is_lower(c);
}
inline bool is_upper(char32_t c) {
  return c < 0x80 ? is_ascii_upper(c) : beyond_ascii::is_upper(c);
}
inline bool is_printable(char32_t c) {
  return c < 0x80 ? c - ' ' < 95 : beyond_ascii::is_printable(c);
}
bool is_title(char32_t c);
bool is_cased(char32_t c);
bool is_case_ignorable(char32_t c);
bool is_identifier_start(char32_t c);  // '_' included
bool is_identifier_part(char32_t c);

// Each is -1 if the character has none.
inline int decimal_value(char32_t c) {
  if (c >= 0x80) return beyond_ascii::decimal_value(c);
  return is_ascii_digit(c) ? static_cast<int>(c - '0') : -1;
}
inline int digit_value(char32_t c) {
  return c < 0x80 ? decimal_value(c) : beyond_ascii::digit_value(c);
}
// False if it has none.
bool numeric_value(char32_t c, double& out);
inline bool is_decimal(char32_t c) { return decimal_value(c) >= 0; }
inline bool is_digit(char32_t c) { return digit_value(c) >= 0; }
inline bool is_numeric(char32_t c) {
  double ignored = 0;
  return c < 0x80 ? is_ascii_digit(c) : numeric_value(c, ignored);
}
inline bool is_alnum(char32_t c) { return is_alpha(c) || is_numeric(c); }

// The first character of the full mapping, as `re` compares.
inline char32_t simple_lower(char32_t c) {
  return c < 0x80 ? ascii_lower(c) : beyond_ascii::simple_lower(c);
}
inline char32_t simple_upper(char32_t c) {
  return c < 0x80 ? ascii_upper(c) : beyond_ascii::simple_upper(c);
}

enum class Case : uint8_t { Lower, Upper, Title, Fold };
struct CaseMapping {
  char32_t characters[3];
  size_t count;
};
// The full mapping, without regard to neighbours.
CaseMapping map_case(char32_t c, Case to);

}  // namespace stockade::py::unicode
