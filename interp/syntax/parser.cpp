// The two passes, the four start rules, and the choice of which error to report.
#include "interp/syntax/parser.h"

#include "interp/syntax/grammar.h"

namespace stockade::py::syntax {
namespace {

constexpr size_t kLongestSource = INT32_MAX / 2;

// A copy that meets SourceText's conditions.
std::string_view normalize(Workspace& workspace, std::string_view source, bool end_last_line) {
  if (source.size() > kLongestSource) throw_syntax_error(workspace, {}, "source code is too long");
  Span<char> copy = allocate_span<char>(workspace, source.size() + 2);
  Pacer pacer(workspace);
  size_t size = 0;
  size_t line_start = 0;
  uint32_t line = 1;
  bool after_return = false;
  for (char byte : source) {
    pacer.step();
    if (byte == '\0') {
      throw SyntaxError{.message = "source code cannot contain null bytes",
                        .range = {line, 0, line, 0},
                        .excerpt = {.text = {&copy[line_start], size - line_start}}};
    }
    if (byte != '\n' && byte != '\r') {
      copy[size++] = byte;
    } else if (byte == '\r' || !after_return) {
      copy[size++] = '\n';
      line_start = size;
      ++line;
    }
    after_return = byte == '\r';
  }
  if (end_last_line && size != line_start) copy[size++] = '\n';
  return {copy.data(), size};
}

}  // namespace

Parser::Parser(Workspace& workspace, const SourceText& source, const ParseOptions& options)
    : workspace_(workspace),
      source_(source),
      options_(options),
      tokenizer_(workspace, source, options),
      pacer_(workspace),
      tokens_(workspace),
      memos_(workspace) {}

ast::Mod* Parser::run() {
  auto check_complete = [&] {
    if (!options_.allow_incomplete_input || !tokenizer_.reached_end() || second_pass_) return;
    fail("incomplete input");
  };
  ast::Mod* tree = nullptr;
  Token last = {};
  try {
    tree = try_pass();
    if (tree == nullptr) {
      check_complete();
      last = tokens_.back();
      second_pass_ = diagnosing_ = true;
      try_pass();
    }
  } catch (const SyntaxError&) {
    check_complete();
    if (!tokenizer_.reached_end() && !tokens_.empty()) {
      tokenizer_.check_rest(tokens_.back().range.line);
    }
    throw;
  }

  if (tree != nullptr) {
    if (options_.mode == ParseMode::Single && !tokenizer_.only_comments_remain()) {
      fail("multiple statements found while compiling a single statement");
    }
    return tree;
  }
  if (last.kind == Tok::Indent) fail("unexpected indent", SyntaxError::Kind::Indentation);
  if (last.kind == Tok::Dedent) fail("unexpected unindent", SyntaxError::Kind::Indentation);
  try {
    fail(last.range, "invalid syntax");
  } catch (const SyntaxError&) {
    tokenizer_.check_rest(tokens_.back().range.line);
    throw;
  }
}

ast::Mod* Parser::try_pass() {
  at_ = failed_operator_ = 0;
  try {
    return top_level();
  } catch (const GaveUp&) {
    return nullptr;
  }
}

ast::Mod* Parser::top_level() {
  switch (options_.mode) {
    case ParseMode::Exec:
      return file();
    case ParseMode::Single:
      return interactive_statement();
    case ParseMode::FuncType:
      return function_type();
    case ParseMode::Eval:
      Expr* body = required(one_or_tuple(&Parser::expression));
      expect_end();
      return make_unplaced<ast::Expression>(body);
  }
  UNREACHABLE();
}

ast::Mod* Parser::file() {
  Array<Stmt*> body(workspace_);
  while (!at(Tok::End)) {
    statement(body);
    if (second_pass_) give_up();
    size_t unread = tokens_.size() - at_;
    for (size_t i = 0; i < unread; ++i) tokens_[i] = tokens_[at_ + i];
    tokens_.resize(unread);
    at_ = failed_operator_ = 0;
  }
  return make_unplaced<ast::Module>(body.span(), tokenizer_.type_ignores());
}

ast::Mod* Parser::interactive_statement() {
  Array<Stmt*> body(workspace_);
  if (at(Tok::Newline)) {
    body.push(ast::make<ast::Pass>(workspace_, take().range));
  } else if (Stmt* compound = compound_statement()) {
    body.push(compound);
    expect(Tok::Newline);
  } else {
    simple_statements(body);
  }
  return make_unplaced<ast::Interactive>(body.span());
}

ast::Mod* Parser::function_type() {
  expect(Tok::LParen);
  Array<Expr*> types(workspace_);
  // Plain types, then at most one with *, then at most one with **.
  for (int stars_seen = 0; !accept(Tok::RParen);) {
    if (!types.empty()) expect(Tok::Comma);
    int stars = accept(Tok::Star) ? 1 : accept(Tok::DoubleStar) ? 2 : 0;
    if (stars_seen != 0 && stars <= stars_seen) give_up();
    stars_seen = stars;
    types.push(required(expression()));
  }
  expect(Tok::Arrow);
  Expr* returns = required(expression());
  expect_end();
  return make_unplaced<ast::FunctionType>(types.span(), returns);
}

void Parser::expect_end() {
  while (accept(Tok::Newline)) continue;
  expect(Tok::End);
}

void Parser::read_through(Mark last) {
  while (tokens_.size() <= last) tokens_.push(tokenizer_.next());
}

SourceRange Parser::range_from(Mark start) const {
  Mark last = at_ - 1;
  while (last > start && tokens_[last].kind <= Tok::Dedent) --last;
  return join(tokens_[start].range, tokens_[last].range);
}

ast::Expr* Parser::remembering(Remembered which, ExprRule rule) {
  pacer_.step();
  if (!second_pass_) return (this->*rule)();
  const Mark start = at_;
  if (memos_.size() <= start) memos_.resize(start + 1);
  auto result = [&]() -> Memo::Result& { return memos_[start].results[static_cast<int>(which)]; };
  if (!result().known) {
    Expr* node = (this->*rule)();
    result() = {node, static_cast<uint32_t>(at_), true};
  }
  at_ = result().end;
  return result().node;
}

void Parser::require_version(int minor, std::string_view subject) {
  if (options_.feature_version >= minor) return;
  fail(concat(workspace_, subject, " only supported in Python 3.", minor, " and greater"));
}

void Parser::fail(SourceRange where, std::string_view message) {
  tokenizer_.fail(SyntaxError::Kind::Syntax, Tokenizer::Place::of(where), message);
}

void Parser::fail_from(SourceRange start, std::string_view message) {
  tokenizer_.fail(SyntaxError::Kind::Syntax, tokenizer_.place_from(start), message);
}

void Parser::fail(std::string_view message, SyntaxError::Kind kind) {
  Token last = tokens_.empty() ? Token{.range = {1, kNoColumn, 1, kNoColumn}} : tokens_.back();
  tokenizer_.fail(kind, tokenizer_.place_of(last), message);
}

void Parser::expect_or_fail(Tok kind, std::string_view symbol) {
  if (!accept(kind)) fail(peek().range, concat(workspace_, "expected '", symbol, "'"));
}

}  // namespace stockade::py::syntax

namespace stockade::py {

ast::Mod* parse(Workspace& workspace, std::string_view source, const ParseOptions& options) {
  syntax::SourceText text{syntax::normalize(workspace, source, options.mode == ParseMode::Exec)};
  return syntax::Parser(workspace, text, options).run();
}

}  // namespace stockade::py
