// Expressions, from the loosest binding to the tightest.
#include "interp/syntax/characters.h"
#include "interp/syntax/grammar.h"
#include "interp/syntax/literals.h"

namespace stockade::py::syntax {

using namespace ast;

namespace {

// 0 for a token that is no left-associative operator.
int precedence_of(Tok kind) {
  switch (kind) {
    case Tok::Bar:
      return 1;
    case Tok::Caret:
      return 2;
    case Tok::Ampersand:
      return 3;
    case Tok::LShift:
    case Tok::RShift:
      return 4;
    case Tok::Plus:
    case Tok::Minus:
      return 5;
    case Tok::Star:
    case Tok::Slash:
    case Tok::DoubleSlash:
    case Tok::Percent:
    case Tok::At:
      return 6;
    default:
      return 0;
  }
}

}  // namespace

// Takes a trailing comma too.
Span<Expr*> Parser::comma_separated(Expr* first, ExprRule item) {
  Array<Expr*> items(workspace_);
  for (Expr* next = first; next != nullptr; next = accept(Tok::Comma) ? (this->*item)() : nullptr) {
    items.push(next);
  }
  return items.span();
}

Expr* Parser::one_or_tuple(ExprRule item) {
  const Mark start = at_;
  Expr* first = (this->*item)();
  if (first == nullptr || !at(Tok::Comma)) return first;
  return make<Tuple>(start, comma_separated(first, item));
}

Expr* Parser::starred(ExprRule operand) {
  const Mark start = at_;
  take();
  Expr* value = (this->*operand)();
  if (value == nullptr) return back_to(start);
  return make<Starred>(start, value);
}

Expr* Parser::named_expression() {
  if (!at(Tok::Name, Tok::Walrus)) diagnose(at_, &Parser::check_named_expression);
  return walrus_or_expression();
}

Expr* Parser::walrus_or_expression() {
  const Mark start = at_;
  if (!at(Tok::Name, Tok::Walrus)) {
    Expr* value = expression();
    return at(Tok::Walrus) ? back_to(start) : value;
  }
  Expr* target = name();
  set_context(*target, Context::Store);
  take();
  Expr* value = expression();
  if (value == nullptr) return back_to(start);
  require_version(8, "Assignment expressions are");
  return make<NamedExpr>(start, target, value);
}

Expr* Parser::yield_expression() {
  const Mark start = at_;
  take();
  if (!accept(Tok::From)) return make<Yield>(start, star_expressions());
  if (Expr* source = expression()) return make<YieldFrom>(start, source);
  back_to(start + 1);
  return make<Yield>(start);
}

Expr* Parser::read_expression() {
  workspace_.check_stack();
  if (diagnosing_) {
    diagnose(at_, &Parser::check_missing_comma);
    diagnose(at_, &Parser::check_missing_else);
    diagnose(at_, &Parser::check_print_statement);
  }
  return conditional();
}

Expr* Parser::conditional() {
  if (at(Tok::Lambda)) return lambda();
  const Mark start = at_;
  Expr* body = disjunction();
  const Mark end = at_;
  if (body == nullptr || !accept(Tok::If)) return body;
  Expr* test = disjunction();
  Expr* otherwise = test != nullptr && accept(Tok::Else) ? expression() : nullptr;
  if (otherwise != nullptr) return make<IfExp>(start, test, body, otherwise);
  back_to(end);
  return body;
}

Expr* Parser::read_disjunction() {
  return boolean_chain(Tok::Or, BoolOperator::Or, &Parser::conjunction);
}

Expr* Parser::conjunction() {
  return boolean_chain(Tok::And, BoolOperator::And, &Parser::inversion);
}

Expr* Parser::boolean_chain(Tok keyword, BoolOperator op, ExprRule operand) {
  const Mark start = at_;
  Expr* first = (this->*operand)();
  if (first == nullptr || !at(keyword)) return first;
  Array<Expr*> values(workspace_);
  values.push(first);
  while (accept(keyword)) {
    Expr* next = (this->*operand)();
    if (next == nullptr) {
      back_to(at_ - 1);
      break;
    }
    values.push(next);
  }
  return values.size() == 1 ? first : make<BoolOp>(start, op, values.span());
}

Expr* Parser::inversion() {
  return at(Tok::Not) ? unary(UnaryOperator::Not, &Parser::inversion) : comparison();
}

Expr* Parser::comparison() {
  const Mark start = at_;
  Expr* left = bitwise_or();
  if (left == nullptr) return nullptr;
  Array<CompareOperator> ops(workspace_);
  Array<Expr*> operands(workspace_);
  while (true) {
    const Mark end = at_;
    CompareOperator op{};
    Expr* right = comparison_operator(op) ? bitwise_or() : nullptr;
    if (right == nullptr) {
      back_to(end);
      return ops.empty() ? left : make<Compare>(start, left, ops.span(), operands.span());
    }
    ops.push(op);
    operands.push(right);
  }
}

bool Parser::comparison_operator(CompareOperator& op) {
  switch (const Token& token = take(); token.kind) {
    case Tok::In:
      op = CompareOperator::In;
      return true;
    case Tok::Not:
      op = CompareOperator::NotIn;
      return accept(Tok::In);
    case Tok::Is:
      op = accept(Tok::Not) ? CompareOperator::IsNot : CompareOperator::Is;
      return true;
    case Tok::NotEqual:
      op = CompareOperator::NotEq;
      if (options_.barry_as_flufl && token.text() != "<>") {
        fail("with Barry as BDFL, use '<>' instead of '!='");
      }
      return options_.barry_as_flufl || token.text() == "!=";
    default:
      op = enumerator<CompareOperator>(token.kind, Tok::EqualEqual);
      return token.kind >= Tok::EqualEqual && token.kind <= Tok::GreaterEqual;
  }
}

Expr* Parser::binary(int lowest_precedence) {
  const Mark start = at_;
  Expr* left = factor();
  if (left == nullptr) return nullptr;
  // If each level of precedence retried a failed operand, brackets would take exponential time.
  while (precedence_of(peek().kind) >= lowest_precedence && at_ != failed_operator_) {
    const Mark end = at_;
    const Tok symbol = take().kind;
    Expr* right = binary(precedence_of(symbol) + 1);
    if (right == nullptr) {
      back_to(failed_operator_ = end);
      break;
    }
    if (symbol == Tok::At) require_version(5, "The '@' operator is");
    left = make<BinOp>(start, left, enumerator<Operator>(symbol, Tok::Plus), right);
  }
  return left;
}

Expr* Parser::factor() {
  switch (peek().kind) {
    case Tok::Plus:
      return unary(UnaryOperator::UAdd, &Parser::factor);
    case Tok::Minus:
      return unary(UnaryOperator::USub, &Parser::factor);
    case Tok::Tilde:
      return unary(UnaryOperator::Invert, &Parser::factor);
    default:
      return power();
  }
}

Expr* Parser::unary(UnaryOperator op, ExprRule operand) {
  workspace_.check_stack();
  const Mark start = at_;
  take();
  Expr* value = (this->*operand)();
  if (value == nullptr) return back_to(start);
  return make<UnaryOp>(start, op, value);
}

Expr* Parser::power() {
  const Mark start = at_;
  const bool awaited = accept(Tok::Await);
  Expr* base = primary();
  if (base == nullptr) return back_to(start);
  if (awaited) {
    require_version(5, "Await expressions are");
    base = make<Await>(start, base);
  }
  if (!accept(Tok::DoubleStar)) return base;
  workspace_.check_stack();
  if (Expr* exponent = factor()) return make<BinOp>(start, base, Operator::Pow, exponent);
  back_to(at_ - 1);
  return base;
}

Expr* Parser::read_primary() {
  const Mark start = at_;
  Expr* value = atom();
  while (value != nullptr) {
    const Mark end = at_;
    Expr* longer = trailer(start, value);
    if (longer == nullptr) {
      back_to(end);
      break;
    }
    value = longer;
  }
  return value;
}

Expr* Parser::trailer(Mark start, Expr* value) {
  switch (take().kind) {
    case Tok::Dot:
      return at(Tok::Name) ? make<Attribute>(start, value, take().text()) : nullptr;
    case Tok::LParen:
      return call(start, value);
    case Tok::LBracket: {
      Expr* index = slices();
      if (index == nullptr || !accept(Tok::RBracket)) return nullptr;
      return make<Subscript>(start, value, index);
    }
    default:
      return nullptr;
  }
}

Expr* Parser::slices() {
  const Mark start = at_;
  Expr* index = one_or_tuple(&Parser::slice);
  if (index == nullptr || !index->is<Starred>()) return index;
  return make<Tuple>(start, comma_separated(index, &Parser::slice));
}

Expr* Parser::slice() {
  if (at(Tok::Star)) return starred(&Parser::expression);
  if (at(Tok::Name, Tok::Walrus)) return named_expression();
  const Mark start = at_;
  Expr* lower = expression();
  if (!accept(Tok::Colon)) {
    diagnose(start, &Parser::check_named_expression);
    return lower;
  }
  Expr* upper = expression();
  return make<Slice>(start, lower, upper, accept(Tok::Colon) ? expression() : nullptr);
}

Expr* Parser::atom() {
  auto keyword_constant = [&](Literal::Kind kind) {
    return ast::make<Constant>(workspace_, take().range, Literal{kind});
  };
  switch (peek().kind) {
    case Tok::Name:
      return name();
    case Tok::Number:
      return number();
    case Tok::String:
      return strings();
    case Tok::None:
      return keyword_constant(Literal::Kind::None);
    case Tok::True:
      return keyword_constant(Literal::Kind::True);
    case Tok::False:
      return keyword_constant(Literal::Kind::False);
    case Tok::Ellipsis:
      return keyword_constant(Literal::Kind::Ellipsis);
    case Tok::LParen:
    case Tok::LBracket:
    case Tok::LBrace:
      return display();
    default:
      return nullptr;
  }
}

Expr* Parser::name() {
  const Token& token = take();
  return ast::make<Name>(workspace_, token.range, token.text());
}

Expr* Parser::number() {
  if (!at(Tok::Number)) return nullptr;
  const Token& token = take();
  if (options_.feature_version < 6 && token.text().contains('_')) {
    require_version(6, "Underscores in numeric literals are");
  }
  Literal value = number_value(workspace_, token.text());
  const uint32_t limit = options_.most_integer_digits;
  if (value.kind == Literal::Kind::BigInt && characters::is_digit(value.text[1]) && limit != 0 &&
      value.text.size() > limit) {
    fail({token.range.line, kNoColumn, token.range.line, kNoColumn},
         concat(workspace_, "Exceeds the limit (", limit,
                " digits) for integer string conversion: value has ", value.text.size(),
                " digits; use sys.set_int_max_str_digits() to increase the limit - Consider "
                "hexadecimal for huge integer literals to avoid decimal conversion limits."));
  }
  return ast::make<Constant>(workspace_, token.range, value);
}

}  // namespace stockade::py::syntax
