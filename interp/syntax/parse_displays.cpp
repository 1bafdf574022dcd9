// What stands in brackets: groups, tuples, lists, sets, dicts and comprehensions.
#include "interp/syntax/grammar.h"

namespace stockade::py::syntax {

using namespace ast;

// Puts back what the rules below took if they fail.
Expr* Parser::display() {
  workspace_.check_stack();
  const Mark start = at_;
  Expr* result = at(Tok::LParen)     ? parenthesized()
                 : at(Tok::LBracket) ? list_display()
                                     : brace_display();
  if (result != nullptr) return result;
  diagnose(start, &Parser::check_group);
  diagnose(start, &Parser::check_comprehension);
  return back_to(start);
}

template <class Comprehension, class... Elements>
Expr* Parser::finish_comprehension(Mark start, Tok closer, Elements*... elements) {
  if ((elements->template is<Starred>() || ...)) return nullptr;
  Span<ast::Comprehension*> clauses = comprehension_clauses();
  if (clauses.empty() || !accept(closer)) return nullptr;
  return make<Comprehension>(start, elements..., clauses);
}

Expr* Parser::generator(Mark start, Expr* element) {
  return finish_comprehension<GeneratorExp>(start, Tok::RParen, element);
}

Expr* Parser::parenthesized() {
  const Mark start = at_;
  take();
  if (accept(Tok::RParen)) return make<Tuple>(start);
  if (at(Tok::Yield)) {
    Expr* yielded = yield_expression();
    return accept(Tok::RParen) ? yielded : nullptr;
  }
  Expr* first = star_named_expression();
  if (first == nullptr) return nullptr;
  if (at_comprehension()) return generator(start, first);
  if (!at(Tok::Comma)) return !first->is<Starred>() && accept(Tok::RParen) ? first : nullptr;
  Exprs items = comma_separated(first, &Parser::star_named_expression);
  return accept(Tok::RParen) ? make<Tuple>(start, items) : nullptr;
}

Expr* Parser::list_display() {
  const Mark start = at_;
  take();
  Expr* first = star_named_expression();
  if (first != nullptr && at_comprehension()) {
    return finish_comprehension<ListComp>(start, Tok::RBracket, first);
  }
  Exprs items = comma_separated(first, &Parser::star_named_expression);
  return accept(Tok::RBracket) ? make<List>(start, items) : nullptr;
}

Expr* Parser::brace_display() {
  const Mark start = at_;
  take();
  if (accept(Tok::RBrace)) return make<Dict>(start);
  if (at(Tok::DoubleStar)) return dict_display(start, nullptr);
  const bool may_be_key = !at(Tok::Star) && !at(Tok::Name, Tok::Walrus);
  Expr* first = may_be_key ? expression() : star_named_expression();
  if (first == nullptr) return nullptr;
  if (may_be_key && at(Tok::Colon)) return dict_display(start, first);
  if (may_be_key) diagnose(start + 1, &Parser::check_named_expression);
  if (at_comprehension()) return finish_comprehension<SetComp>(start, Tok::RBrace, first);
  Exprs items = comma_separated(first, &Parser::star_named_expression);
  return accept(Tok::RBrace) ? make<Set>(start, items) : nullptr;
}

// Starts after the first key, or at `**` if that is null.
Expr* Parser::dict_display(Mark start, Expr* first_key) {
  Array<Expr*> keys(workspace_);
  Array<Expr*> values(workspace_);
  for (Expr* key = first_key;;) {
    if (key == nullptr && !accept(Tok::DoubleStar)) return nullptr;
    Expr* value = key != nullptr ? dict_value(*key) : bitwise_or();
    if (value == nullptr) return nullptr;
    if (keys.empty() && at_comprehension()) {
      if (key != nullptr) return finish_comprehension<DictComp>(start, Tok::RBrace, key, value);
      if (!diagnosing_ || comprehension_clauses().empty() || !at(Tok::RBrace)) return nullptr;
      fail(tokens_[start + 1].range, "dict unpacking cannot be used in dict comprehension");
    }
    keys.push(key);
    values.push(value);
    const bool more = accept(Tok::Comma);
    if (accept(Tok::RBrace)) return make<Dict>(start, keys.span(), values.span());
    if (!more) return nullptr;
    key = expression();
  }
}

Expr* Parser::dict_value(const Expr& key) {
  if (!at(Tok::Colon)) {
    fail({key.range.line, key.range.end_column - 1, key.range.end_line, kNoColumn},
         "':' expected after dictionary key");
  }
  const SourceRange colon = take().range;
  if (at_any(Tok::RBrace, Tok::Comma))
    fail(colon, "expression expected after dictionary key and ':'");
  if (!at(Tok::Star)) return expression();
  const SourceRange star = take().range;
  if (bitwise_or() == nullptr) return nullptr;
  fail_from(star, "cannot use a starred expression in a dictionary value");
}

Span<Comprehension*> Parser::comprehension_clauses() {
  Array<Comprehension*> clauses(workspace_);
  while (Comprehension* clause = comprehension_clause()) clauses.push(clause);
  return clauses.span();
}

Comprehension* Parser::comprehension_clause() {
  if (!at_comprehension()) return nullptr;
  const Mark start = at_;
  const bool is_async = accept(Tok::Async);
  take();
  Expr* target = loop_targets();
  Expr* iterable = target != nullptr ? disjunction() : nullptr;
  if (iterable == nullptr) return back_to(start);
  Array<Expr*> conditions(workspace_);
  while (accept(Tok::If)) {
    Expr* condition = disjunction();
    if (condition == nullptr) {
      back_to(at_ - 1);
      break;
    }
    conditions.push(condition);
  }
  if (is_async) require_version(6, "Async comprehensions are");
  return make_unplaced<Comprehension>(target, iterable, conditions.span(), Integer{is_async});
}

}  // namespace stockade::py::syntax
