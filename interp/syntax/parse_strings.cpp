// Adjacent string literals, f-strings among them, to one node.
//
// As in Python 3.11, the parts of an f-string have the range of the whole, and a field's expression
// is parsed apart, in parentheses that stand where its delimiters do.
#include "interp/syntax/characters.h"
#include "interp/syntax/grammar.h"
#include "interp/syntax/literals.h"

namespace stockade::py::syntax {

using namespace ast;

struct Parser::StringParts {
  StringParts(Workspace& workspace, SourceRange range, String kind)
      : range(range), text_range(range), kind(kind), text(workspace), values(workspace) {}

  SourceRange range;
  SourceRange text_range;
  String kind;
  TextBuffer text;  // since the last field
  Array<Expr*> values;
  bool is_bytes = false;
  bool is_formatted = false;
};

// A place in the body of one literal.
struct Parser::FormatCursor {
  const Token& token;
  StringPrefix prefix;
  const char* at;
  const char* end;
  // Lines have been counted up to here, which is at this line and column.
  const char* counted;
  uint32_t line;
  uint32_t column;

  char peek(int ahead = 0) const { return end - at > ahead ? at[ahead] : '\0'; }
  bool accept(char byte) {
    bool found = peek() == byte;
    if (found) ++at;
    return found;
  }
};

namespace {

bool is_space(char byte) { return characters::is_blank(byte) || byte == '\n'; }

}  // namespace

Expr* Parser::strings() {
  const Mark start = at_;
  while (accept(Tok::String)) continue;
  StringParts parts(workspace_, range_from(start), *tokens_[start].start == 'u' ? "u" : String());
  for (Mark i = start; i < at_; ++i) {
    pacer_.step();
    const bool was_bytes = parts.is_bytes;
    add_string(parts, tokens_[i]);
    tokens_[i].decoded = true;
    if (i != start && parts.is_bytes != was_bytes) fail("cannot mix bytes and nonbytes literals");
  }
  if (parts.is_formatted) {
    flush_text(parts);
    return make<JoinedStr>(start, parts.values.span());
  }
  Literal value{.kind = parts.is_bytes ? Literal::Kind::Bytes : Literal::Kind::Str,
                .text = parts.text.view()};
  return make<Constant>(start, value, parts.kind);
}

void Parser::add_string(StringParts& parts, const Token& token) {
  const char* quote = token.start;
  while (!characters::is_quote(*quote)) ++quote;
  const size_t quotes = opening_quotes(quote).size();
  FormatCursor cursor{.token = token,
                      .prefix = StringPrefix::of({token.start, quote}),
                      .at = quote + quotes,
                      .end = token.text().end() - quotes,
                      .counted = token.start,
                      .line = token.range.line,
                      .column = token.range.column};
  const std::string_view body(cursor.at, cursor.end);
  parts.is_bytes = cursor.prefix.bytes;
  if (parts.is_bytes) {
    for (char byte : body) {
      pacer_.step();
      if (!characters::is_ascii(byte)) {
        fail(token.range, "bytes can only contain ASCII literal characters");
      }
    }
  } else if (auto bad = characters::find_bad_utf8(workspace_, body)) {
    fail(characters::describe(workspace_, body, *bad));
  }
  if (!cursor.prefix.formatted) return add_text(parts, body, cursor);
  require_version(6, "Format strings are");
  parts.is_formatted = true;
  add_formatted(parts, cursor, 0);
}

void Parser::add_text(StringParts& parts, std::string_view text, const FormatCursor& cursor) {
  if (cursor.prefix.raw) {
    parts.text << text;
    return;
  }
  EscapeProblems problems = decode_escapes(workspace_, text, cursor.prefix.bytes, parts.text);
  if (!problems.error.empty()) fail(problems.error);
  if (!problems.warning.empty()) warn_of_escape(cursor, problems.warning);
}

void Parser::warn_of_escape(const FormatCursor& cursor, std::string_view message) {
  if (cursor.token.decoded || source_.silent) return;
  if (!workspace_.warn(Workspace::Warning::Deprecation, message, cursor.token.range)) {
    fail(cursor.token.range, message);
  }
}

void Parser::flush_text(StringParts& parts) {
  if (parts.text.empty()) return;
  Literal value{.kind = Literal::Kind::Str, .text = parts.text.view()};
  parts.values.push(ast::make<Constant>(workspace_, parts.text_range, value, parts.kind));
  parts.text = TextBuffer(workspace_);
}

// Reads text and fields to the end of the literal, or of a format spec if `depth` is above 0.
void Parser::add_formatted(StringParts& parts, FormatCursor& cursor, int depth) {
  const char* text = cursor.at;
  while (cursor.at != cursor.end) {
    pacer_.step();
    const char byte = cursor.peek();
    if (byte == '\\' && !cursor.prefix.raw) {
      ++cursor.at;
      if (cursor.peek() == '{') warn_of_escape(cursor, "invalid escape sequence '\\{'");
      if (!cursor.accept('\\') && cursor.accept('N') && cursor.accept('{')) {
        while (cursor.at != cursor.end && *cursor.at++ != '}') pacer_.step();
      }
    } else if (byte != '{' && byte != '}') {
      ++cursor.at;
    } else if (depth == 0 && cursor.peek(1) == byte) {
      add_text(parts, {text, cursor.at}, cursor);
      parts.text << byte;
      text = cursor.at += 2;
    } else if (byte == '{') {
      add_text(parts, {text, cursor.at}, cursor);
      add_field(parts, cursor, depth);
      text = cursor.at;
    } else if (depth == 0) {
      fail("f-string: single '}' is not allowed");
    } else {
      break;
    }
  }
  add_text(parts, {text, cursor.at}, cursor);
}

void Parser::add_field(StringParts& parts, FormatCursor& cursor, int depth) {
  if (depth >= 2) fail("f-string: expressions nested too deeply");
  const char* const start = cursor.at + 1;
  auto [end, error, is_empty] = StringScanner(workspace_, cursor.end).skip_expression(start);
  if (!error.empty()) fail(error);
  if (is_empty) {
    fail(*end == '}' ? "f-string: empty expression not allowed"
                     : concat(workspace_, "f-string: expression required before '", *end, "'"));
  }
  Expr* value = field_expression(cursor, end);
  cursor.at = end;

  const bool shows_source = cursor.accept('=');
  if (shows_source) {
    if (options_.feature_version < 8) {
      require_version(8, "f-string: self documenting expressions are");
    }
    for (; is_space(cursor.peek()) || cursor.peek() == '\v'; ++cursor.at) pacer_.step();
    parts.text << std::string_view(start, cursor.at);
  }
  Integer conversion = -1;
  if (cursor.accept('!') && cursor.at != cursor.end) {
    conversion = static_cast<uint8_t>(*cursor.at++);
    if (conversion != 's' && conversion != 'r' && conversion != 'a') {
      fail("f-string: invalid conversion character: expected 's', 'r', or 'a'");
    }
  }
  Expr* spec = nullptr;
  if (cursor.accept(':')) {
    StringParts spec_parts(workspace_, parts.range, parts.kind);
    add_formatted(spec_parts, cursor, depth + 1);
    spec_parts.text_range = cursor.token.range;
    spec_parts.kind = {};
    flush_text(spec_parts);
    spec = ast::make<JoinedStr>(workspace_, cursor.token.range, spec_parts.values.span());
  }
  if (!cursor.accept('}')) fail("f-string: expecting '}'");
  if (shows_source && conversion == -1 && spec == nullptr) conversion = 'r';
  flush_text(parts);
  parts.values.push(ast::make<FormattedValue>(workspace_, parts.range, value, conversion, spec));
}

// The cursor is at the opening brace.
Expr* Parser::field_expression(FormatCursor& cursor, const char* end) {
  for (; cursor.counted != cursor.at; ++cursor.counted) {
    pacer_.step();
    cursor.column = *cursor.counted == '\n' ? 0 : cursor.column + 1;
    if (*cursor.counted == '\n') ++cursor.line;
  }
  std::string_view text =
      concat(workspace_, '(', std::string_view(cursor.at + 1, end), ")\n", '\0');
  text.remove_suffix(1);
  const SourceText source{.text = text,
                          .line = cursor.line,
                          .column = cursor.column,
                          .is_field = true,
                          .silent = source_.silent || cursor.token.decoded};
  const ParseOptions options{.mode = ParseMode::Eval,
                             .barry_as_flufl = options_.barry_as_flufl,
                             .feature_version = options_.feature_version,
                             .most_integer_digits = options_.most_integer_digits};
  return Parser(workspace_, source, options).run()->as<Expression>().body;
}

}  // namespace stockade::py::syntax
