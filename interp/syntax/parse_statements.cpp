// Statements that have no block.
#include "interp/syntax/grammar.h"

namespace stockade::py::syntax {

using namespace ast;

namespace {

bool is_single_target(const Expr& target) {
  return target.is<Name>() || target.is<Attribute>() || target.is<Subscript>();
}

}  // namespace

void Parser::statement(Array<Stmt*>& into) {
  if (Stmt* compound = compound_statement()) {
    into.push(compound);
  } else {
    simple_statements(into);
  }
}

void Parser::simple_statements(Array<Stmt*>& into) {
  do into.push(simple_statement());
  while (accept(Tok::Semicolon) && !at(Tok::Newline));
  expect(Tok::Newline);
}

Stmt* Parser::simple_statement() {
  const Mark start = at_;
  if (at(Tok::Del)) return delete_statement();
  if (at(Tok::Import)) return import_statement();
  if (at(Tok::From)) return import_from_statement();
  if (accept(Tok::Pass)) return make<Pass>(start);
  if (accept(Tok::Break)) return make<Break>(start);
  if (accept(Tok::Continue)) return make<Continue>(start);
  if (accept(Tok::Return)) return make<Return>(start, star_expressions());
  if (accept(Tok::Global)) return make<Global>(start, name_list());
  if (accept(Tok::Nonlocal)) return make<Nonlocal>(start, name_list());
  if (accept(Tok::Raise)) {
    Expr* raised = expression();
    Expr* cause = raised != nullptr && accept(Tok::From) ? required(expression()) : nullptr;
    return make<Raise>(start, raised, cause);
  }
  if (accept(Tok::Assert)) {
    Expr* test = required(expression());
    return make<Assert>(start, test, accept(Tok::Comma) ? required(expression()) : nullptr);
  }
  return expression_statement();
}

Stmt* Parser::expression_statement() {
  const Mark start = at_;
  Expr* first = assigned_value();
  if (first != nullptr) {
    const Mark end = at_;
    if (Stmt* assigned = assignment(start, *first)) return assigned;
    back_to(end);
  }
  diagnose(start, &Parser::check_annotation_target);
  diagnose(start, &Parser::check_assignment_target);
  return make<ExprStmt>(start, required(first));
}

Expr* Parser::assigned_value() { return at(Tok::Yield) ? yield_expression() : star_expressions(); }

// Null if what follows `first` does not make one.
Stmt* Parser::assignment(Mark start, Expr& first) {
  if (at(Tok::Colon)) return annotated_assignment(start, first);
  if (at(Tok::AugmentedAssign)) {
    if (!is_single_target(first)) return nullptr;
    auto op = enumerator<Operator>(take().operation, Tok::Plus);
    set_context(first, Context::Store);
    return make<AugAssign>(start, &first, op, required(assigned_value()));
  }
  if (!at(Tok::Equal)) return nullptr;
  Array<Expr*> targets(workspace_);
  Expr* value = &first;
  while (at(Tok::Equal)) {
    if (!make_target(*value, TargetUse::Assign)) return nullptr;
    take();
    targets.push(value);
    value = assigned_value();
    if (value == nullptr) return nullptr;
  }
  return make<Assign>(start, targets.span(), value, type_comment());
}

Stmt* Parser::annotated_assignment(Mark start, Expr& target) {
  if (!is_single_target(target)) return nullptr;
  take();
  Expr* annotation = expression();
  if (annotation == nullptr) return nullptr;
  Expr* value = accept(Tok::Equal) ? required(assigned_value()) : nullptr;
  bool simple = target.is<Name>() && tokens_[start].kind == Tok::Name;
  require_version(6, simple ? "Variable annotation syntax is" : "Variable annotations syntax is");
  set_context(target, Context::Store);
  return make<AnnAssign>(start, &target, annotation, value, Integer{simple});
}

Stmt* Parser::delete_statement() {
  const Mark start = at_;
  take();
  Exprs targets = comma_separated(delete_target(), &Parser::delete_target);
  if (!targets.empty() && at_any(Tok::Semicolon, Tok::Newline)) return make<Delete>(start, targets);
  back_to(start + 1);
  if (diagnosing_) diagnose_target(star_expressions(), TargetUse::Delete);
  give_up();
}

Stmt* Parser::import_statement() {
  const Mark start = at_;
  take();
  Array<Alias*> names(workspace_);
  do names.push(alias(true));
  while (accept(Tok::Comma));
  return make<Import>(start, names.span());
}

Stmt* Parser::import_from_statement() {
  const Mark start = at_;
  take();
  Integer level = 0;
  while (at_any(Tok::Dot, Tok::Ellipsis)) level += static_cast<Integer>(take().size);
  Identifier from = level == 0 || at(Tok::Name) ? dotted_name() : Identifier();
  expect(Tok::Import);

  Array<Alias*> names(workspace_);
  if (accept(Tok::Star)) {
    names.push(make<Alias>(at_ - 1, Identifier("*")));
  } else {
    const bool parenthesized = accept(Tok::LParen);
    do names.push(alias(false));
    while (accept(Tok::Comma) && at(Tok::Name));
    if (parenthesized) {
      expect(Tok::RParen);
    } else if (previous().kind == Tok::Comma) {
      if (!diagnosing_ || !at(Tok::Newline)) give_up();
      fail("trailing comma not allowed without surrounding parentheses");
    }
  }
  return make<ImportFrom>(start, from, names.span(), level);
}

Alias* Parser::alias(bool dotted) {
  const Mark start = at_;
  Identifier imported = dotted ? dotted_name() : expect(Tok::Name).text();
  return make<Alias>(start, imported, accept(Tok::As) ? expect(Tok::Name).text() : Identifier());
}

Identifier Parser::dotted_name() {
  Identifier first = expect(Tok::Name).text();
  if (!at(Tok::Dot)) return first;
  TextBuffer whole(workspace_);
  whole << first;
  while (accept(Tok::Dot)) whole << '.' << expect(Tok::Name).text();
  return whole.view();
}

Span<Identifier> Parser::name_list() {
  Array<Identifier> names(workspace_);
  do names.push(expect(Tok::Name).text());
  while (accept(Tok::Comma));
  return names.span();
}

String Parser::type_comment() { return at(Tok::TypeComment) ? take().text() : String(); }

}  // namespace stockade::py::syntax
