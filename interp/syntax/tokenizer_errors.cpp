// Fills in a SyntaxError's line of text and offsets as CPython does.
#include <algorithm>

#include "interp/syntax/characters.h"
#include "interp/syntax/tokenizer.h"

namespace stockade::py::syntax {
namespace {

int32_t to_character_offset(std::string_view line, int32_t offset) {
  if (offset <= 0) return offset;
  auto characters = std::ranges::count_if(
      line.substr(0, offset), [](char byte) { return !characters::is_continuation(byte); });
  return static_cast<int32_t>(characters) + (static_cast<size_t>(offset) > line.size() ? 1 : 0);
}

std::string_view without_line_end(std::string_view line) {
  return line.substr(0, line.size() - (line.ends_with('\n') ? 1 : 0));
}

}  // namespace

// With its line end.
std::string_view Tokenizer::line_text(uint32_t line) const {
  Pacer pacer(workspace_);
  auto skip_line = [&](const char* at) {
    while (at != end_ && *at++ != '\n') pacer.step();
    pacer.step();
    return at;
  };
  const char* start = line >= line_ ? line_start_ : source_.text.begin();
  if (line < line_) {
    for (uint32_t number = source_.line; number < line; ++number) start = skip_line(start);
  }
  return {start, skip_line(start)};
}

void Tokenizer::throw_error(SyntaxError::Kind kind, Place place, std::string_view text,
                            std::string_view message) const {
  auto column = [](int32_t offset) { return static_cast<uint32_t>(std::max(offset - 1, 0)); };
  auto in_text = [&](uint32_t line, int32_t offset) {
    if (line == source_.line && offset > 0) offset -= static_cast<int32_t>(source_.column);
    return to_character_offset(text, offset);
  };
  throw SyntaxError{
      .kind = kind,
      .message = message,
      .range = {place.line, column(place.offset), place.end_line, column(place.end_offset)},
      .excerpt = {text, in_text(place.line, place.offset),
                  in_text(place.end_line, place.end_offset)}};
}

void Tokenizer::fail(SyntaxError::Kind kind, Place place, std::string_view message) const {
  std::string_view text = line_text(place.line);
  throw_error(kind, place, place.line < line_ ? without_line_end(text) : text,
              source_.is_field ? concat(workspace_, "f-string: ", message) : message);
}

void Tokenizer::fail_malformed(std::string_view message, const char* from, const char* to) {
  failure_ = Failure::Malformed;
  throw_error(SyntaxError::Kind::Syntax, Place::of({line_, column_of(from), line_, column_of(to)}),
              without_line_end(line_text(line_)), message);
}

void Tokenizer::fail_layout(SyntaxError::Kind kind, Place place, std::string_view message) {
  failure_ = Failure::Layout;
  fail(kind, place, message);
}

void Tokenizer::fail_at_end() {
  reached_end_ = true;
  if (brackets_.empty()) {
    fail_layout(SyntaxError::Kind::Syntax, whole_line(), "unexpected EOF while parsing");
  }
  Bracket open = brackets_.back();
  fail_layout(SyntaxError::Kind::Syntax, Place::of({open.line, open.column, open.line, kNoColumn}),
              concat(workspace_, "'", open.symbol, "' was never closed"));
}

Tokenizer::Place Tokenizer::whole_line() const {
  return {line_, static_cast<int32_t>(column_of(line_text(line_).end())), line_, -1};
}

Tokenizer::Place Tokenizer::place_from(SourceRange range) const {
  return {range.line, Place::of(range).offset, line_, static_cast<int32_t>(column_of(cursor_))};
}

Tokenizer::Place Tokenizer::place_of(const Token& token) const {
  if (token.range.column != kNoColumn) return Place::of(token.range);
  return {token.range.line, static_cast<int32_t>(column_of(cursor_)), token.range.line, -1};
}

void Tokenizer::check_rest(uint32_t line) {
  if (failure_ != Failure::None) return;
  try {
    do pacer_.step();
    while (scan().kind != Tok::End);
  } catch (const SyntaxError&) {
    if (failure_ == Failure::Malformed) throw;
    if (!brackets_.empty() && brackets_.back().line < line) fail_at_end();
  }
}

}  // namespace stockade::py::syntax
