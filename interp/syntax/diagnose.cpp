// The second pass's checks for common mistakes in expressions and assignments.
#include "interp/syntax/grammar.h"

namespace stockade::py::syntax {

using namespace ast;

namespace {

constexpr std::string_view kMeantComparison =
    "invalid syntax. Maybe you meant '==' or ':=' instead of '='?";
constexpr std::string_view kBareGenerator = "Generator expression must be parenthesized";

bool was_a_statement(std::string_view name) { return name == "print" || name == "exec"; }

// CPython takes any start of a soft keyword for one.
bool may_be_soft_keyword(std::string_view name) {
  return name == "_" || std::string_view("match").starts_with(name) ||
         std::string_view("case").starts_with(name);
}

SourceRange end_of(Span<Comprehension*> clauses) {
  const Comprehension& last = *clauses.back();
  return (last.ifs.empty() ? last.iter : last.ifs.back())->range;
}

std::string_view describe_literal(const Literal& literal) {
  constexpr std::string_view kNames[] = {"None", "False", "True", "ellipsis"};
  return literal.kind <= Literal::Kind::Ellipsis ? kNames[static_cast<int>(literal.kind)]
                                                 : "literal";
}

}  // namespace

std::string_view describe_expression(const Expr& expression) {
  // clang-format off
  switch (expression.node_kind) {
    case Kind::Attribute: return "attribute";
    case Kind::Subscript: return "subscript";
    case Kind::Starred: return "starred";
    case Kind::Name: return "name";
    case Kind::List: return "list";
    case Kind::Tuple: return "tuple";
    case Kind::Lambda: return "lambda";
    case Kind::Call: return "function call";
    case Kind::GeneratorExp: return "generator expression";
    case Kind::Yield:
    case Kind::YieldFrom: return "yield expression";
    case Kind::Await: return "await expression";
    case Kind::ListComp: return "list comprehension";
    case Kind::SetComp: return "set comprehension";
    case Kind::DictComp: return "dict comprehension";
    case Kind::Dict: return "dict literal";
    case Kind::Set: return "set display";
    case Kind::JoinedStr: return "f-string expression";
    case Kind::Constant: return describe_literal(expression.as<Constant>().value);
    case Kind::Compare: return "comparison";
    case Kind::IfExp: return "conditional expression";
    case Kind::NamedExpr: return "named expression";
    default: return "expression";
  }
  // clang-format on
}

void Parser::diagnose(Mark start, void (Parser::*check)()) {
  if (!diagnosing_) return;
  const Mark resume = at_;
  at_ = start;
  (this->*check)();
  at_ = resume;
}

void Parser::check_missing_comma() {
  if (at(Tok::Name, Tok::String) || (at(Tok::Name) && may_be_soft_keyword(peek().text()))) return;
  Expr* first = disjunction();
  if (first == nullptr) return;
  diagnosing_ = false;
  Expr* second = conditional();
  diagnosing_ = true;
  if (second == nullptr || previous().depth == 0) return;
  if (first->is<Name>() && was_a_statement(first->as<Name>().id)) return;
  fail(join(first->range, second->range), "invalid syntax. Perhaps you forgot a comma?");
}

void Parser::check_missing_else() {
  Expr* body = disjunction();
  Expr* test = body != nullptr && accept(Tok::If) ? disjunction() : nullptr;
  if (test == nullptr || at_any(Tok::Else, Tok::Colon)) return;
  fail(join(body->range, test->range), "expected 'else' after 'if' expression");
}

void Parser::check_print_statement() {
  if (!at(Tok::Name) || !was_a_statement(peek().text())) return;
  const Token& word = take();
  Expr* operands = at(Tok::LParen) ? nullptr : star_expressions();
  if (operands == nullptr) return;
  fail(join(word.range, operands->range),
       concat(workspace_, "Missing parentheses in call to '", word.text(), "'. Did you mean ",
              word.text(), "(...)?"));
}

// Whether the atom there is a list, a tuple or a generator.
bool Parser::starts_with_sequence(Mark start) {
  back_to(start);
  const Expr* first = atom();
  const SourceRange opening = tokens_[start].range;
  return first != nullptr && first->range.line == opening.line &&
         first->range.column == opening.column &&
         (first->is<List>() || first->is<Tuple>() || first->is<GeneratorExp>());
}

void Parser::check_named_expression() {
  const Mark start = at_;
  Expr* target = expression();
  if (target != nullptr && accept(Tok::Walrus) && expression() != nullptr) {
    fail(target->range, concat(workspace_, "cannot use assignment expressions with ",
                               describe_expression(*target)));
  }
  back_to(start);
  if (at_any(Tok::True, Tok::False, Tok::None)) return;
  const bool is_name = at(Tok::Name, Tok::Equal);
  target = bitwise_or();
  Expr* value = target != nullptr && accept(Tok::Equal) ? bitwise_or() : nullptr;
  if (value == nullptr || at_any(Tok::Equal, Tok::Walrus)) return;
  if (is_name) fail(join(target->range, value->range), kMeantComparison);
  if (starts_with_sequence(start)) return;
  fail(target->range, concat(workspace_, "cannot assign to ", describe_expression(*target),
                             " here. Maybe you meant '==' instead of '='?"));
}

void Parser::check_annotation_target() {
  Expr* first = star_named_expression();
  if (first == nullptr) return;
  const bool several = at(Tok::Comma);
  comma_separated(first, &Parser::star_named_expression);
  if (!accept(Tok::Colon) || expression() == nullptr) return;
  if (several || first->is<Tuple>() || first->is<List>()) {
    fail(first->range,
         concat(workspace_, "only single target (not ",
                several ? "tuple" : describe_expression(*first), ") can be annotated"));
  }
  if (!first->is<Starred>()) fail(first->range, "illegal target for annotation");
}

void Parser::check_assignment_target() {
  for (bool is_first = true;; is_first = false) {
    const bool is_yield = at(Tok::Yield);
    Expr* target = assigned_value();
    if (target == nullptr) return;
    if (is_first && !is_yield && accept(Tok::AugmentedAssign)) {
      if (assigned_value() == nullptr) return;
      fail(target->range, concat(workspace_, "'", describe_expression(*target),
                                 "' is an illegal expression for augmented assignment"));
    }
    if (!accept(Tok::Equal)) return;
    if (is_yield) fail(target->range, "assignment to yield expression not possible");
    diagnose_target(target, TargetUse::Assign);
  }
}

void Parser::check_group() {
  if (!accept(Tok::LParen)) return;
  if (at(Tok::Star)) {
    Expr* unpacked = starred(&Parser::expression);
    if (unpacked == nullptr || !at(Tok::RParen)) return;
    fail(unpacked->range, "cannot use starred expression here");
  }
  const Token& first = take();
  if (first.kind == Tok::DoubleStar && expression() != nullptr && at(Tok::RParen)) {
    fail(first.range, "cannot use double starred expression here");
  }
}

void Parser::check_comprehension() {
  const bool in_parentheses = take().kind == Tok::LParen;
  const Mark start = at_;
  Expr* unpacked = at(Tok::Star) ? starred(&Parser::expression) : nullptr;
  if (unpacked != nullptr && !comprehension_clauses().empty()) {
    fail(unpacked->range, "iterable unpacking cannot be used in comprehension");
  }
  back_to(start);
  Expr* first = in_parentheses ? nullptr : star_named_expression();
  if (first == nullptr || !at(Tok::Comma)) return;
  const SourceRange comma = peek().range;
  Exprs items = comma_separated(first, &Parser::star_named_expression);
  if (comprehension_clauses().empty()) return;
  fail(join(first->range, items.size() > 1 ? items.back()->range : comma),
       "did you forget parentheses around the comprehension target?");
}

void Parser::check_keyword_argument() {
  const Mark start = at_;
  if (at_any(Tok::True, Tok::False, Tok::None) && peek(1).kind == Tok::Equal) {
    fail(join(peek().range, peek(1).range), concat(workspace_, "cannot assign to ", peek().text()));
  }
  if (at(Tok::Name, Tok::Equal)) {
    at_ += 2;
    if (expression() == nullptr || comprehension_clauses().empty()) return;
    fail(join(tokens_[start].range, tokens_[start + 1].range), kMeantComparison);
  }
  if (Expr* target = expression(); target != nullptr && at(Tok::Equal)) {
    fail(join(target->range, peek().range),
         "expression cannot contain assignment, perhaps you meant \"==\"?");
  }
}

void Parser::check_arguments() {
  CallArguments given(workspace_);
  if (!arguments(given)) return;
  if (!given.keywords.empty() && at(Tok::Comma, Tok::Star)) {
    fail(peek(1).range, "iterable argument unpacking follows keyword argument unpacking");
  }
  if (at_comprehension()) {
    Span<Comprehension*> clauses = comprehension_clauses();
    if (clauses.empty() || given.positional.empty()) return;
    if (given.positional.size() == 1 && !accept(Tok::Comma)) return;
    peek();  // an unclosed bracket is the better explanation
    fail(join(given.positional.back()->range, end_of(clauses)), kBareGenerator);
  }
  if (!accept(Tok::Comma)) return;
  const Mark misplaced = at_;
  if (Expr* element = expression()) {
    Span<Comprehension*> clauses = comprehension_clauses();
    if (!clauses.empty()) fail(join(element->range, end_of(clauses)), kBareGenerator);
  }
  back_to(misplaced);
  if (CallArguments rest(workspace_); arguments(rest)) {
    fail(given.unpacks_keywords ? "positional argument follows keyword argument unpacking"
                                : "positional argument follows keyword argument");
  }
}

}  // namespace stockade::py::syntax
