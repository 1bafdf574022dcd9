// Layout, names, strings and operators.
#include "interp/syntax/tokenizer.h"

#include "interp/syntax/characters.h"

namespace stockade::py::syntax {
namespace {

using namespace characters;

// An open-addressed table of the keywords.
class Keywords {
 public:
  constexpr Keywords(){
#define ADD(name, text) slots_[slot_of(text)] = {text, Tok::name};
      STOCKADE_KEYWORDS(ADD)
#undef ADD
  } Tok find(std::string_view word) const {
    return slots_[slot_of(word)].kind;
  }

 private:
  static constexpr size_t kSlots = 256;
  struct Slot {
    std::string_view text;
    Tok kind = Tok::Name;
  };

  constexpr size_t slot_of(std::string_view word) const {
    size_t slot = (word.front() * 31 + word.back() * 7 + word.size()) % kSlots;
    while (!slots_[slot].text.empty() && slots_[slot].text != word) slot = (slot + 1) % kSlots;
    return slot;
  }

  Slot slots_[kSlots] = {};
};
constexpr Keywords kKeywords;

}  // namespace

Tokenizer::Tokenizer(Workspace& workspace, const SourceText& source, const ParseOptions& options)
    : workspace_(workspace),
      source_(source),
      options_(options),
      pacer_(workspace),
      strings_(workspace, source.text.end()),
      end_(source.text.end()),
      cursor_(source.text.begin()),
      token_start_(cursor_),
      line_start_(cursor_),
      line_(source.line - 1),
      indents_(workspace),
      brackets_(workspace),
      type_ignores_(workspace) {}

Token Tokenizer::next() {
  pacer_.step();
  Token token = scan();
  if (cursor_ == end_ && token.kind != Tok::Newline && token.kind != Tok::String) {
    reached_end_ = true;
  }
  // An interactive statement ends with the text, even if no line does.
  if (options_.mode == ParseMode::Single) {
    bool ends_statement = token.kind == Tok::End && owes_final_newline_;
    owes_final_newline_ = !ends_statement;
    if (ends_statement) token.kind = Tok::Newline;
    if (ends_statement && !options_.dont_imply_dedent) change_indentation({});
  }
  return token;
}

Token Tokenizer::scan() {
  bool is_blank_line = false;
  while (true) {
    if (at_line_start_) is_blank_line = read_indentation();
    if (pending_indents_ != 0) {
      bool deeper = pending_indents_ > 0;
      pending_indents_ += deeper ? -1 : 1;
      return marker(deeper ? Tok::Indent : Tok::Dedent);
    }
    for (; is_blank(*cursor_); ++cursor_) pacer_.step();
    token_start_ = cursor_;
    if (*cursor_ == '#' && scan_comment()) return finish(Tok::TypeComment);

    char first = *cursor_;
    if (is_digit(first) || (first == '.' && is_digit(cursor_[1]))) return scan_number();
    if (may_be_in_name(first)) return scan_word();
    if (is_quote(first)) return scan_string({});
    if (first == '\\') {
      continue_line();
    } else if (first == '\n') {
      Token newline = finish(Tok::Newline);
      ++cursor_;
      at_line_start_ = true;
      if (!is_blank_line && brackets_.empty()) return newline;
    } else if (cursor_ == end_) {
      if (!brackets_.empty()) fail_at_end();
      return marker(Tok::End);
    } else {
      return scan_operator();
    }
  }
}

uint32_t Tokenizer::column_of(const char* at) const {
  return static_cast<uint32_t>(at - line_start_) + (line_ == source_.line ? source_.column : 0);
}

Token Tokenizer::finish(Tok kind) const {
  return {.kind = kind,
          .depth = static_cast<uint8_t>(brackets_.size()),
          .size = static_cast<uint32_t>(cursor_ - token_start_),
          .start = token_start_,
          .range = {line_, column_of(token_start_), line_, column_of(cursor_)}};
}

Token Tokenizer::marker(Tok kind) const {
  return {.kind = kind, .start = cursor_, .range = {line_, kNoColumn, line_, kNoColumn}};
}

// The end of the text belongs to the last line.
void Tokenizer::enter_line() {
  pacer_.step();
  if (cursor_ == end_) return;
  ++line_;
  line_start_ = cursor_;
}

void Tokenizer::continue_line() {
  if (*++cursor_ != '\n') {
    auto offset = static_cast<int32_t>(column_of(cursor_)) + (cursor_ == end_ ? 0 : 1);
    fail_layout(SyntaxError::Kind::Syntax, {line_, offset, line_, 0},
                "unexpected character after line continuation character");
  }
  if (++cursor_ == end_) fail_at_end();
  enter_line();
}

bool Tokenizer::read_indentation() {
  at_line_start_ = false;
  enter_line();
  Indentation found = {};
  uint64_t before_backslash = 0;
  while (is_blank(*cursor_) || *cursor_ == '\\') {
    pacer_.step();
    if (*cursor_ == '\\') {
      if (before_backslash == 0) before_backslash = found.wide;
      continue_line();
    } else if (char blank = *cursor_++; blank == '\f') {
      found = {};
    } else {
      found = {blank == '\t' ? found.wide / 8 * 8 + 8 : found.wide + 1, found.narrow + 1};
    }
  }
  if (*cursor_ == '#' || *cursor_ == '\n') return true;
  if (before_backslash != 0) found = {before_backslash, before_backslash};
  if (brackets_.empty()) change_indentation(found);
  return false;
}

void Tokenizer::change_indentation(Indentation found) {
  using Kind = SyntaxError::Kind;
  auto current = [&] { return indents_.empty() ? Indentation{} : indents_.back(); };
  bool consistent = false;
  if (found.wide > current().wide) {
    if (indents_.size() + 1 == kMostIndents) {
      fail_layout(Kind::Indentation, {line_, 1, line_, 0}, "too many levels of indentation");
    }
    consistent = found.narrow > current().narrow;
    indents_.push(found);
    ++pending_indents_;
  } else {
    for (; found.wide < current().wide; --pending_indents_) indents_.pop();
    if (found.wide != current().wide) {
      fail_layout(Kind::Indentation, whole_line(),
                  "unindent does not match any outer indentation level");
    }
    consistent = found.narrow == current().narrow;
  }
  if (!consistent) {
    fail_layout(Kind::Tab, {line_, 1, line_, 0},
                "inconsistent use of tabs and spaces in indentation");
  }
  if (indents_.size() <= async_def_indents_) async_def_indents_ = SIZE_MAX;
}

// Returns whether it is a type comment, whose text is then the token.
bool Tokenizer::scan_comment() {
  const char* at = cursor_ + 1;
  for (; *cursor_ != '\n' && cursor_ != end_; ++cursor_) pacer_.step();
  if (!options_.type_comments) return false;

  auto skip_word = [&](std::string_view word) {
    for (; *at == ' ' || *at == '\t'; ++at) pacer_.step();
    bool found = std::string_view(at, cursor_).starts_with(word);
    if (found) at += word.size();
    return found;
  };
  if (!skip_word("type:")) return false;
  skip_word("");
  const char* text = at;
  if (skip_word("ignore") && (*at == '_' || !may_be_in_name(*at))) {
    type_ignores_.push(ast::make<ast::TypeIgnore>(workspace_, {}, static_cast<ast::Integer>(line_),
                                                  std::string_view(at, cursor_)));
    return false;
  }
  token_start_ = text;
  return true;
}

bool Tokenizer::only_comments_remain() {
  bool in_comment = false;
  for (char byte : std::string_view(cursor_, end_)) {
    pacer_.step();
    if (byte == '#' || byte == '\n') {
      in_comment = byte == '#';
    } else if (!in_comment && !is_blank(byte)) {
      return false;
    }
  }
  return true;
}

Token Tokenizer::scan_word() {
  bool ascii = true;
  for (; may_be_in_name(*cursor_); ++cursor_) {
    pacer_.step();
    ascii &= is_ascii(*cursor_);
  }
  std::string_view word(token_start_, cursor_);
  if (is_quote(*cursor_)) {
    if (StringPrefix prefix = StringPrefix::of(word); prefix.valid) return scan_string(prefix);
  }
  if (ascii) return finish(adjust_async_keyword(kKeywords.find(word)));

  check_unicode_name();
  Token token = finish(Tok::Name);
  word = normalize_name(workspace_, word);
  token.start = word.data();
  token.size = static_cast<uint32_t>(word.size());
  return token;
}

Tok Tokenizer::adjust_async_keyword(Tok kind) {
  if (options_.feature_version >= 7 || (kind != Tok::Async && kind != Tok::Await)) return kind;
  if (async_def_indents_ != SIZE_MAX) return kind;
  const char* after = cursor_;
  for (; is_blank(*after); ++after) pacer_.step();
  bool before_def = std::string_view(after, end_).starts_with("def") && !may_be_in_name(after[3]);
  if (kind == Tok::Await || !before_def) return Tok::Name;
  async_def_indents_ = indents_.size();
  return kind;
}

void Tokenizer::check_unicode_name() {
  std::string_view rest(token_start_, cursor_);
  if (auto bad = find_bad_utf8(workspace_, rest)) fail_malformed(describe(workspace_, rest, *bad));
  while (!rest.empty()) {
    pacer_.step();
    const char* start = rest.begin();
    char32_t character = take_code_point(rest);
    if (start == token_start_ ? starts_name(character) : continues_name(character)) continue;
    TextBuffer message(workspace_);
    if (is_printable(character)) {
      (message << "invalid character '").add_code_point(character) << "' (U+";
      message.add_hex(character, 4, true) << ')';
    } else {
      (message << "invalid non-printable character U+").add_hex(character, 4, true);
    }
    fail_malformed(message.view(), start, start);
  }
  if (static_cast<size_t>(cursor_ - token_start_) > kLongestUnicodeName) {
    fail_malformed("identifier is too long", token_start_, token_start_);
  }
}

Token Tokenizer::scan_string(StringPrefix prefix) {
  const bool triple = opening_quotes(cursor_).size() == 3;
  const StringScanner::Stop stop = strings_.skip_string(cursor_, prefix);
  const SourceRange start = finish(Tok::String).range;
  const char* const first_line_start = line_start_;
  while (cursor_ != stop.at) {
    pacer_.step();
    if (*cursor_++ == '\n') enter_line();
  }
  if (!stop.closed) {
    std::string_view message = concat(workspace_, "unterminated ", triple ? "triple-quoted " : "",
                                      "string literal (detected at line ", line_, ")");
    reached_end_ = cursor_ == end_;
    line_ = start.line;
    line_start_ = first_line_start;
    fail_malformed(message, token_start_, token_start_);
  }
  Token token = finish(Tok::String);
  token.range = join(start, token.range);
  return token;
}

Token Tokenizer::scan_operator() {
  auto accept = [&](char byte) {
    bool found = *cursor_ == byte;
    if (found) ++cursor_;
    return found;
  };
  auto arithmetic = [&](Tok operation) {
    Token token = finish(accept('=') ? Tok::AugmentedAssign : operation);
    token.operation = operation;
    return token;
  };
  // clang-format off
  switch (char first = *cursor_++) {
    case '(': return open_bracket(Tok::LParen);
    case '[': return open_bracket(Tok::LBracket);
    case '{': return open_bracket(Tok::LBrace);
    case ')': return close_bracket(Tok::RParen);
    case ']': return close_bracket(Tok::RBracket);
    case '}': return close_bracket(Tok::RBrace);
    case ',': return finish(Tok::Comma);
    case ';': return finish(Tok::Semicolon);
    case '~': return finish(Tok::Tilde);
    case ':': return finish(accept('=') ? Tok::Walrus : Tok::Colon);
    case '=': return finish(accept('=') ? Tok::EqualEqual : Tok::Equal);
    case '!': return finish(accept('=') ? Tok::NotEqual : Tok::Unknown);
    case '+': return arithmetic(Tok::Plus);
    case '@': return arithmetic(Tok::At);
    case '%': return arithmetic(Tok::Percent);
    case '|': return arithmetic(Tok::Bar);
    case '^': return arithmetic(Tok::Caret);
    case '&': return arithmetic(Tok::Ampersand);
    case '*': return arithmetic(accept('*') ? Tok::DoubleStar : Tok::Star);
    case '/': return arithmetic(accept('/') ? Tok::DoubleSlash : Tok::Slash);
    case '-': return accept('>') ? finish(Tok::Arrow) : arithmetic(Tok::Minus);
    // clang-format on
    case '<':
      if (accept('<')) return arithmetic(Tok::LShift);
      return finish(accept('=') ? Tok::LessEqual : accept('>') ? Tok::NotEqual : Tok::Less);
    case '>':
      if (accept('>')) return arithmetic(Tok::RShift);
      return finish(accept('=') ? Tok::GreaterEqual : Tok::Greater);
    case '.':
      if (cursor_[0] != '.' || cursor_[1] != '.') return finish(Tok::Dot);
      cursor_ += 2;
      return finish(Tok::Ellipsis);
    default:
      if (!is_printable(first)) check_unicode_name();
      return finish(Tok::Unknown);
  }
}

Token Tokenizer::open_bracket(Tok kind) {
  if (brackets_.size() == kMostBrackets) fail_malformed("too many nested parentheses");
  brackets_.push({*token_start_, line_, column_of(token_start_)});
  return finish(kind);
}

Token Tokenizer::close_bracket(Tok kind) {
  char symbol = *token_start_;
  if (brackets_.empty()) fail_malformed(concat(workspace_, "unmatched '", symbol, "'"));
  if (Bracket opening = brackets_.pop(); symbol != closing_bracket(opening.symbol)) {
    TextBuffer message(workspace_);
    message << "closing parenthesis '" << symbol << "' does not match opening parenthesis '"
            << opening.symbol << "'";
    if (opening.line != line_) message << " on line " << opening.line;
    fail_malformed(message.view());
  }
  return finish(kind);
}

}  // namespace stockade::py::syntax
