// The `match` statement.
#include "interp/syntax/grammar.h"

namespace stockade::py::syntax {

using namespace ast;

// Null, with nothing taken, if `match` is an ordinary name here.
Stmt* Parser::match_statement() {
  const Mark start = at_;
  take();
  Expr* subject = one_or_tuple(&Parser::star_named_expression);
  if (subject == nullptr || subject->is<Starred>()) return back_to(start);
  // `match (x)` and `match -x` are whole statements.
  if (diagnosing_ && at(Tok::Newline)) {
    const Mark end = at_;
    back_to(start);
    if (star_expressions() != nullptr && at_ == end) return back_to(start);
    fail("expected ':'");
  }
  if (!at(Tok::Colon, Tok::Newline)) return back_to(start);
  take();
  enter_block(start, "'match' statement");
  Array<MatchCase*> cases(workspace_);
  do cases.push(case_block());
  while (!accept(Tok::Dedent));
  require_version(10, "Pattern matching is");
  return make<Match>(start, subject, cases.span());
}

MatchCase* Parser::case_block() {
  const Mark start = at_;
  if (!at_word("case")) give_up();
  take();
  Pattern* matched = sequence_item();
  if (at(Tok::Comma)) {
    matched = make<MatchSequence>(start + 1, sequence_items(matched));
  } else if (matched->is<MatchStar>()) {
    give_up();
  }
  Expr* guard = accept(Tok::If) ? required(named_expression()) : nullptr;
  expect_header_colon();
  return make_unplaced<MatchCase>(matched, guard, block(start, "'case' statement"));
}

Pattern* Parser::pattern() {
  workspace_.check_stack();
  const Mark start = at_;
  Pattern* result = closed_pattern();
  if (at(Tok::Bar)) {
    Array<Pattern*> choices(workspace_);
    choices.push(result);
    while (accept(Tok::Bar)) choices.push(closed_pattern());
    result = make<MatchOr>(start, choices.span());
  }
  if (!accept(Tok::As)) return result;
  if (diagnosing_ && at_word("_")) fail(peek().range, "cannot use '_' as a target");
  if (diagnosing_ && !at(Tok::Name)) fail(required(expression())->range, "invalid pattern target");
  return make<MatchAs>(start, result, capture_name());
}

Identifier Parser::capture_name() {
  if (at_word("_")) give_up();
  return expect(Tok::Name).text();
}

Pattern* Parser::sequence_item() {
  const Mark start = at_;
  if (!accept(Tok::Star)) return pattern();
  Identifier captured = expect(Tok::Name).text();
  return make<MatchStar>(start, captured == "_" ? Identifier() : captured);
}

Span<Pattern*> Parser::sequence_items(Pattern* first) {
  Array<Pattern*> items(workspace_);
  items.push(first);
  while (accept(Tok::Comma) &&
         !at_any(Tok::RParen, Tok::RBracket, Tok::Colon, Tok::If, Tok::Newline)) {
    items.push(sequence_item());
  }
  return items.span();
}

Pattern* Parser::closed_pattern() {
  const Mark start = at_;
  if (at(Tok::LParen)) return parenthesized_pattern();
  if (at(Tok::LBrace)) return mapping_pattern();
  if (accept(Tok::LBracket)) {
    Span<Pattern*> items = at(Tok::RBracket) ? Span<Pattern*>() : sequence_items(sequence_item());
    expect(Tok::RBracket);
    return make<MatchSequence>(start, items);
  }
  if (at_any(Tok::None, Tok::True, Tok::False)) {
    return make<MatchSingleton>(start, atom()->as<Constant>().value);
  }
  if (!at(Tok::Name)) return make<MatchValue>(start, literal_value());
  if (at_word("_")) {
    take();
    return make<MatchAs>(start);
  }
  Expr* value = dotted_value();
  if (at(Tok::LParen)) return class_pattern(start, value);
  if (value->is<Attribute>()) return make<MatchValue>(start, value);
  return make<MatchAs>(start, nullptr, value->as<Name>().id);
}

Pattern* Parser::parenthesized_pattern() {
  const Mark start = at_;
  take();
  if (accept(Tok::RParen)) return make<MatchSequence>(start);
  Pattern* first = sequence_item();
  if (!first->is<MatchStar>() && accept(Tok::RParen)) return first;
  if (!at(Tok::Comma)) give_up();
  Span<Pattern*> items = sequence_items(first);
  expect(Tok::RParen);
  return make<MatchSequence>(start, items);
}

Pattern* Parser::mapping_pattern() {
  const Mark start = at_;
  take();
  Array<Expr*> keys(workspace_);
  Array<Pattern*> values(workspace_);
  Identifier rest;
  while (!at(Tok::RBrace) && !present(rest)) {
    if (accept(Tok::DoubleStar)) {
      rest = capture_name();
    } else {
      if (keys.push(at(Tok::Name) ? dotted_value() : literal_value())->is<Name>()) give_up();
      expect(Tok::Colon);
      values.push(pattern());
    }
    if (!accept(Tok::Comma)) break;
  }
  expect(Tok::RBrace);
  return make<MatchMapping>(start, keys.span(), values.span(), rest);
}

Pattern* Parser::class_pattern(Mark start, Expr* type) {
  take();
  Array<Pattern*> positional(workspace_);
  Array<Identifier> keywords(workspace_);
  Array<Pattern*> keyword_values(workspace_);
  while (!at(Tok::RParen)) {
    if (at(Tok::Name, Tok::Equal)) {
      keywords.push(take().text());
      take();
      keyword_values.push(pattern());
    } else if (keywords.empty()) {
      positional.push(pattern());
    } else {
      if (!diagnosing_) give_up();
      SourceRange misplaced = pattern()->range;
      while (accept(Tok::Comma) && !at(Tok::RParen)) {
        misplaced = join(misplaced, at(Tok::Name, Tok::Equal) ? misplaced : pattern()->range);
      }
      fail(misplaced, "positional patterns follow keyword patterns");
    }
    if (!accept(Tok::Comma)) break;
  }
  expect(Tok::RParen);
  return make<MatchClass>(start, type, positional.span(), keywords.span(), keyword_values.span());
}

Expr* Parser::dotted_value() {
  const Mark start = at_;
  Expr* value = name();
  while (accept(Tok::Dot)) value = make<Attribute>(start, value, expect(Tok::Name).text());
  return value;
}

Expr* Parser::literal_value() {
  return at_any(Tok::String, Tok::None, Tok::True, Tok::False) ? atom() : number_value_in_pattern();
}

Expr* Parser::number_value_in_pattern() {
  auto is_imaginary = [](const Expr* node) {
    return node->as<Constant>().value.kind == Literal::Kind::Complex;
  };
  const Mark start = at_;
  const bool negative = accept(Tok::Minus);
  Expr* magnitude = required(number());
  Expr* real = negative ? make<UnaryOp>(start, UnaryOperator::USub, magnitude) : magnitude;
  if (!at_any(Tok::Plus, Tok::Minus)) return real;
  if (is_imaginary(magnitude)) fail(magnitude->range, "real number required in complex literal");
  Operator op = take().kind == Tok::Plus ? Operator::Add : Operator::Sub;
  Expr* imaginary = required(number());
  if (!is_imaginary(imaginary)) {
    fail(imaginary->range, "imaginary number required in complex literal");
  }
  return make<BinOp>(start, real, op, imaginary);
}

}  // namespace stockade::py::syntax
