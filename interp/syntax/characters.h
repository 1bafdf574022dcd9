// What the tokenizer needs to know of ASCII, UTF-8 and Unicode.
#pragma once

#include <optional>
#include <string_view>

#include "interp/syntax/workspace.h"

namespace stockade::py::characters {

constexpr bool is_ascii(char byte) { return static_cast<uint8_t>(byte) < 0x80; }
constexpr bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }
constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_letter(char byte) { return (byte | 32) >= 'a' && (byte | 32) <= 'z'; }
constexpr bool is_quote(char byte) { return byte == '"' || byte == '\''; }
constexpr bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\f'; }
constexpr bool may_be_in_name(char byte) {
  return is_letter(byte) || is_digit(byte) || byte == '_' || !is_ascii(byte);
}
// 16 if it is no digit at all.
constexpr int digit_value(char byte) {
  if (is_digit(byte)) return byte - '0';
  return (byte | 32) >= 'a' && (byte | 32) <= 'f' ? (byte | 32) - 'a' + 10 : 16;
}

// Removes the first character of valid UTF-8, in which surrogates are allowed.
char32_t take_code_point(std::string_view& text);

struct BadUtf8 {
  size_t offset;
  size_t size;
  std::string_view reason;
};
std::optional<BadUtf8> find_bad_utf8(Workspace& workspace, std::string_view text);
// The message of the SyntaxError for it.
std::string_view describe(Workspace& workspace, std::string_view text, const BadUtf8& bad);

bool starts_name(char32_t code_point);
bool continues_name(char32_t code_point);
bool is_printable(char32_t code_point);

// libunistring cannot poll, so longer names that need normalising are refused.
inline constexpr size_t kLongestUnicodeName = 4096;
// NFKC.
std::string_view normalize_name(Workspace& workspace, std::string_view name);

// The character that \N{name} stands for.
std::optional<char32_t> find_by_name(std::string_view name);

}  // namespace stockade::py::characters
