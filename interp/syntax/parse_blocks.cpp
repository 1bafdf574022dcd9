// Statements that have a block, but for `match`.
#include "interp/syntax/grammar.h"

namespace stockade::py::syntax {

using namespace ast;

// Null if none starts here.
Stmt* Parser::compound_statement() {
  switch (peek().kind) {
    case Tok::If:
      return if_statement();
    case Tok::While:
      return while_statement();
    case Tok::For:
      return for_statement<For>();
    case Tok::With:
      return with_statement<With>();
    case Tok::Try:
      return try_statement();
    case Tok::Def:
    case Tok::Class:
    case Tok::At:
      return definition();
    case Tok::Async:
      if (peek(1).kind == Tok::For) return for_statement<AsyncFor>();
      if (peek(1).kind == Tok::With) return with_statement<AsyncWith>();
      return definition();
    default:
      return at_word("match") ? match_statement() : nullptr;
  }
}

void Parser::expect_header_colon() {
  if (diagnosing_ && at(Tok::Newline)) fail("expected ':'");
  expect(Tok::Colon);
}

void Parser::enter_block(Mark header, std::string_view what) {
  workspace_.check_stack();
  expect(Tok::Newline);
  if (diagnosing_ && !at(Tok::Indent)) {
    bool after_comment = tokens_[at_ - 2].kind == Tok::TypeComment;
    fail(after_comment ? "expected an indented block"
                       : concat(workspace_, "expected an indented block after ", what, " on line ",
                                tokens_[header].range.line),
         SyntaxError::Kind::Indentation);
  }
  expect(Tok::Indent);
}

Span<Stmt*> Parser::block(Mark header, std::string_view what) {
  Array<Stmt*> body(workspace_);
  if (at(Tok::Newline)) {
    enter_block(header, what);
    do statement(body);
    while (!accept(Tok::Dedent));
  } else {
    simple_statements(body);
  }
  return body.span();
}

// Empty if the keyword is not here.
Span<Stmt*> Parser::keyword_block(Tok keyword, std::string_view what) {
  const Mark start = at_;
  if (!accept(keyword)) return {};
  expect_or_fail(Tok::Colon, ":");
  return block(start, what);
}

Stmt* Parser::if_statement() {
  Array<Stmt*> chain(workspace_);
  do {
    const Mark start = at_;
    take();
    Expr* test = required(named_expression());
    expect_header_colon();
    Stmts body = block(start, chain.empty() ? "'if' statement" : "'elif' statement");
    chain.push(make<If>(start, test, body));
  } while (at(Tok::Elif));

  Stmts last_else = keyword_block(Tok::Else, "'else' statement");
  const SourceRange end = last_else.empty() ? chain.back()->range : range_from(0);
  for (size_t i = 0; i < chain.size(); ++i) {
    pacer_.step();
    If& link = chain[i]->as<If>();
    link.orelse = i + 1 < chain.size() ? chain.span().window(i + 1, 1) : last_else;
    link.range = join(link.range, end);
  }
  return chain[0];
}

Stmt* Parser::while_statement() {
  const Mark start = at_;
  take();
  Expr* test = required(named_expression());
  expect_header_colon();
  Stmts body = block(start, "'while' statement");
  return make<While>(start, test, body, keyword_block(Tok::Else, "'else' statement"));
}

template <class Node>
Stmt* Parser::for_statement() {
  const Mark start = at_;
  const bool is_async = accept(Tok::Async);
  const Mark keyword = at_;
  take();
  Expr* target = required(loop_targets());
  Expr* iterable = required(star_expressions());
  expect_header_colon();
  String comment = type_comment();
  Stmts body = block(keyword, "'for' statement");
  Stmts otherwise = keyword_block(Tok::Else, "'else' statement");
  if (is_async) require_version(5, "Async for loops are");
  return make<Node>(start, target, iterable, body, otherwise, comment);
}

template <class Node>
Stmt* Parser::with_statement() {
  const Mark start = at_;
  const bool is_async = accept(Tok::Async);
  const Mark keyword = at_;
  take();
  Span<WithItem*> items = at(Tok::LParen) ? with_items(true) : Span<WithItem*>();
  const bool parenthesized = !items.empty();
  if (!parenthesized) items = with_items(false);
  if (items.empty()) give_up();
  expect_header_colon();
  String comment = type_comment();
  Stmts body = block(keyword, "'with' statement");
  if (is_async) require_version(5, "Async with statements are");
  if (parenthesized && !is_async) require_version(9, "Parenthesized context managers are");
  return make<Node>(start, items, body, comment);
}

// Empty, with nothing taken, unless the items fill the header.
Span<WithItem*> Parser::with_items(bool parenthesized) {
  const Mark start = at_;
  if (parenthesized) take();
  Array<WithItem*> items(workspace_);
  WithItem* item = nullptr;
  do {
    item = with_item();
    if (item != nullptr) items.push(item);
  } while (item != nullptr && accept(Tok::Comma) && !(parenthesized && at(Tok::RParen)));
  if (item != nullptr && (!parenthesized || accept(Tok::RParen)) &&
      at_any(Tok::Colon, Tok::Newline)) {
    return items.span();
  }
  back_to(start);
  return {};
}

WithItem* Parser::with_item() {
  Expr* manager = expression();
  if (manager == nullptr) return nullptr;
  if (!accept(Tok::As)) return make_unplaced<WithItem>(manager);
  auto at_item_end = [&] { return at_any(Tok::Comma, Tok::RParen, Tok::Colon); };
  const Mark start = at_;
  Expr* target = star_target();
  if (target != nullptr && (at_item_end() || at(Tok::Newline))) {
    return make_unplaced<WithItem>(manager, target);
  }
  back_to(start);
  if (diagnosing_) {
    Expr* written = expression();
    if (at_item_end()) diagnose_target(written, TargetUse::Assign);
  }
  return nullptr;
}

Stmt* Parser::try_statement() {
  const Mark start = at_;
  Stmts body = keyword_block(Tok::Try, "'try' statement");
  if (!at_any(Tok::Except, Tok::Finally)) {
    if (diagnosing_) fail("expected 'except' or 'finally' block");
    give_up();
  }
  const bool star = at(Tok::Except, Tok::Star);
  Array<ExceptHandler*> handlers(workspace_);
  while (at(Tok::Except)) {
    const Mark clause = at_;
    const bool mixed = at(Tok::Except, Tok::Star) != star;
    if (mixed && !diagnosing_) give_up();
    ExceptHandler* handler = except_clause();
    if (mixed) {
      fail(join(tokens_[clause].range, tokens_[star ? clause : clause + 1].range),
           "cannot have both 'except' and 'except*' on the same 'try'");
    }
    handler->body = block(clause, star ? "'except*' statement" : "'except' statement");
    handler->range = range_from(clause);
    handlers.push(handler);
  }
  Stmts otherwise = keyword_block(Tok::Else, "'else' statement");
  Stmts finally = keyword_block(Tok::Finally, "'finally' statement");
  if (!star) return make<Try>(start, body, handlers.span(), otherwise, finally);
  require_version(11, "Except* expressions are");
  return make<TryStar>(start, body, handlers.span(), otherwise, finally);
}

// As far as the colon.
ExceptHandler* Parser::except_clause() {
  take();
  const bool star = accept(Tok::Star);
  Expr* type = expression();
  if (type == nullptr && star) {
    if (diagnosing_ && at_any(Tok::Newline, Tok::Colon))
      fail("expected one or more exception types");
    give_up();
  }
  const bool several = diagnosing_ && type != nullptr && accept(Tok::Comma);
  if (several) required(one_or_tuple(&Parser::expression));
  Identifier bound = type != nullptr && accept(Tok::As) ? expect(Tok::Name).text() : Identifier();
  if (several) {
    expect(Tok::Colon);
    fail_from(type->range, "multiple exception types must be parenthesized");
  }
  expect_header_colon();
  return make_unplaced<ExceptHandler>(type, bound);
}

Stmt* Parser::definition() {
  Array<Expr*> decorators(workspace_);
  while (accept(Tok::At)) {
    decorators.push(required(named_expression()));
    expect(Tok::Newline);
  }
  if (at(Tok::Class)) return class_definition(decorators.span());
  if (at(Tok::Async)) return function_definition<AsyncFunctionDef>(decorators.span());
  return function_definition<FunctionDef>(decorators.span());
}

template <class Node>
Stmt* Parser::function_definition(Exprs decorators) {
  const Mark start = at_;
  const bool is_async = accept(Tok::Async);
  const Mark keyword = at_;
  expect(Tok::Def);
  Identifier defined = expect(Tok::Name).text();
  expect_or_fail(Tok::LParen, "(");
  Arguments* signature = required(parameters(Tok::RParen));
  const Mark arrow = at_;
  Expr* returns = accept(Tok::Arrow) ? expression() : nullptr;
  if (returns == nullptr) back_to(arrow);
  expect_or_fail(Tok::Colon, ":");
  String comment = function_type_comment();
  Stmts body = block(keyword, "function definition");
  if (is_async) require_version(5, "Async functions are");
  return make<Node>(start, defined, signature, body, decorators, returns, comment);
}

// It follows the colon, or has the next line to itself.
String Parser::function_type_comment() {
  if (!options_.type_comments) return {};
  String comment = type_comment();
  if (at(Tok::Newline, Tok::TypeComment) && peek(2).kind == Tok::Newline &&
      peek(3).kind == Tok::Indent) {
    if (present(comment)) fail("Cannot have two type comments on def");
    take();
    comment = type_comment();
  }
  return comment;
}

Stmt* Parser::class_definition(Exprs decorators) {
  const Mark start = at_;
  take();
  Identifier defined = expect(Tok::Name).text();
  CallArguments bases(workspace_);
  if (accept(Tok::LParen)) {
    const Mark first = at_;
    if (!close_arguments(first, arguments(bases))) give_up();
  }
  expect_header_colon();
  Stmts body = block(start, "class definition");
  return make<ClassDef>(start, defined, bases.positional.span(), bases.keywords.span(), body,
                        decorators);
}

}  // namespace stockade::py::syntax
