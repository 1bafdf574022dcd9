// Scanning of string literals; their values are worked out in parse_strings.cpp.
#include "interp/syntax/string_scanner.h"

#include "interp/syntax/characters.h"
#include "interp/syntax/text_buffer.h"

namespace stockade::py::syntax {

using namespace characters;

namespace {

bool ends_expression(const char* at) {
  return *at == ':' || *at == '}' || ((*at == '=' || *at == '!') && at[1] != '=');
}

}  // namespace

StringPrefix StringPrefix::of(std::string_view letters) {
  StringPrefix prefix;
  if (letters.size() > 2) return {.valid = false};
  if (letters == "u" || letters == "U") return prefix;
  for (char letter : letters) {
    int lower = letter | 32;
    if (lower == 'r' && !prefix.raw) {
      prefix.raw = true;
    } else if ((lower == 'b' || lower == 'f') && !prefix.bytes && !prefix.formatted) {
      (lower == 'b' ? prefix.bytes : prefix.formatted) = true;
    } else {
      return {.valid = false};
    }
  }
  return prefix;
}

std::string_view opening_quotes(const char* start) {
  return {start, start[1] == start[0] && start[2] == start[0] ? size_t{3} : size_t{1}};
}

bool StringScanner::closes(const char* at, std::string_view quotes) const {
  return *at == quotes.front() && std::string_view(at, end_).starts_with(quotes);
}

StringScanner::Stop StringScanner::skip_string(const char* start, StringPrefix prefix) {
  std::string_view quotes = opening_quotes(start);
  const char* body = start + quotes.size();
  if (prefix.formatted && !found_broken_ && nesting_ < kDeepestNesting) {
    workspace_.check_stack();
    ++nesting_;
    Stop stop = skip_formatted(body, quotes, prefix.raw);
    --nesting_;
    if (stop.closed) return stop;
    found_broken_ = true;
  }
  return skip_plain(body, quotes);
}

StringScanner::Stop StringScanner::skip_plain(const char* at, std::string_view quotes) {
  for (; at < end_; at += *at == '\\' ? 2 : 1) {
    pacer_.step();
    if (closes(at, quotes)) return {at + quotes.size(), true};
    if (*at == '\n' && quotes.size() == 1) return {at, false};
  }
  return {end_, false};
}

const char* StringScanner::skip_escape(const char* at, bool raw) {
  if (at[1] == '{' || at[1] == '}') return at + 1;
  if (raw || at[1] != 'N' || at[2] != '{') return at + 2;
  for (at += 3; at < end_ && (may_be_in_name(*at) || *at == ' ' || *at == '-'); ++at) pacer_.step();
  return *at == '}' ? at + 1 : at;
}

StringScanner::Stop StringScanner::skip_formatted(const char* at, std::string_view quotes,
                                                  bool raw) {
  size_t open_fields = 0;
  while (at < end_ && (*at != '\n' || quotes.size() == 3)) {
    pacer_.step();
    if (closes(at, quotes)) return {at + quotes.size(), open_fields == 0};
    if (*at == '\\') {
      at = skip_escape(at, raw);
    } else if (*at != '{') {
      if (*at++ == '}' && open_fields > 0) --open_fields;
    } else if (open_fields == 0 && at[1] == '{') {
      at += 2;
    } else {
      ExpressionEnd expression = skip_expression(at + 1);
      if (!expression.error.empty() || expression.is_empty) break;
      at = expression.at;
      ++open_fields;
    }
  }
  return {at, false};
}

StringScanner::ExpressionEnd StringScanner::skip_expression(const char* start) {
  char brackets[kMostBrackets];
  size_t depth = 0;
  const char* word = start;
  bool is_empty = true;
  const char* at = start;
  for (; at < end_; ++at) {
    pacer_.step();
    char byte = *at;
    if (depth == 0 && ends_expression(at)) return {.at = at, .is_empty = is_empty};
    is_empty &= is_blank(byte) || byte == '\n' || byte == '#';
    if (may_be_in_name(byte)) continue;
    if (is_quote(byte)) {
      // No string can follow a digit, so this quote was meant to end the f-string.
      if (nesting_ > 0 && is_digit(at[-1])) break;
      Stop stop = skip_string(at, StringPrefix::of({word, at}));
      if (!stop.closed) return {at, "f-string: unterminated string"};
      at = stop.at - 1;
    } else if (byte == '\\' && at[1] != '\n') {
      return {at, "f-string expression part cannot include a backslash"};
    } else if (byte == '#') {
      for (; at < end_ && *at != '\n'; ++at) pacer_.step();
      if (at == end_) return {at, "f-string expression part cannot include '#'"};
    } else if (byte == '(' || byte == '[' || byte == '{') {
      if (depth == kMostBrackets) return {at, "f-string: too many nested parenthesis"};
      brackets[depth++] = byte;
    } else if (byte == ')' || byte == ']' || byte == '}') {
      if (depth == 0) return {at, concat(workspace_, "f-string: unmatched '", byte, "'")};
      if (char opening = brackets[--depth]; byte != closing_bracket(opening)) {
        return {at, concat(workspace_, "f-string: closing parenthesis '", byte,
                           "' does not match opening parenthesis '", opening, "'")};
      }
    } else if (at[1] == '=' && std::string_view("=!<>").contains(byte)) {
      ++at;
    }
    word = at + 1;
  }
  if (depth > 0) return {at, concat(workspace_, "f-string: unmatched '", brackets[depth - 1], "'")};
  return {at, "f-string: expecting '}'"};
}

}  // namespace stockade::py::syntax
