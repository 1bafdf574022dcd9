// The arguments of calls, and the parameters of `def` and `lambda`.
#include "interp/syntax/grammar.h"

namespace stockade::py::syntax {

using namespace ast;

// Starts after the opening parenthesis.
Expr* Parser::call(Mark start, Expr* function) {
  const Mark opening = at_ - 1;
  CallArguments given(workspace_);
  const bool any = arguments(given);
  if (given.positional.size() == 1 && given.keywords.empty() && at_comprehension()) {
    given.positional[0] = generator(opening, given.positional[0]);
    if (given.positional[0] != nullptr) return make<Call>(start, function, given.positional.span());
    diagnose(opening, &Parser::check_comprehension);
    diagnose(opening + 1, &Parser::check_arguments);
    return nullptr;
  }
  if (!close_arguments(opening + 1, any)) return nullptr;
  return make<Call>(start, function, given.positional.span(), given.keywords.span());
}

bool Parser::close_arguments(Mark first, bool any) {
  if (any) accept(Tok::Comma);
  if (accept(Tok::RParen)) return true;
  diagnose(first, &Parser::check_arguments);
  return false;
}

// Takes those that are in a valid order, and returns whether there were any.
bool Parser::arguments(CallArguments& into) {
  const Mark start = at_;
  Mark end = at_;
  while (argument(into)) {
    end = at_;
    if (!accept(Tok::Comma)) break;
  }
  back_to(end);
  return end != start;
}

bool Parser::argument(CallArguments& into) {
  const Mark start = at_;
  if (at(Tok::Star)) {
    Expr* unpacked = into.unpacks_keywords ? nullptr : starred(&Parser::expression);
    if (unpacked != nullptr) into.positional.push(unpacked);
    return unpacked != nullptr;
  }
  if (at(Tok::DoubleStar) || at(Tok::Name, Tok::Equal)) {
    diagnose(start, &Parser::check_keyword_argument);
    Identifier keyword = at(Tok::Name) ? take().text() : Identifier();
    take();
    Expr* value = expression();
    if (value == nullptr) return false;
    into.keywords.push(make<Keyword>(start, keyword, value));
    into.unpacks_keywords |= !present(keyword);
    return true;
  }
  Expr* value = into.keywords.empty() ? walrus_or_expression() : nullptr;
  if (value == nullptr || at(Tok::Equal)) {
    diagnose(start, &Parser::check_keyword_argument);
    return false;
  }
  into.positional.push(value);
  return true;
}

Expr* Parser::lambda() {
  const Mark start = at_;
  take();
  Arguments* signature = parameters(Tok::Colon);
  Expr* body = signature != nullptr ? expression() : nullptr;
  if (body == nullptr) return back_to(start);
  return make<Lambda>(start, signature, body);
}

struct Parser::ParameterList {
  ParameterList(Workspace& workspace, Tok closer)
      : closer(closer),
        positional(workspace),
        defaults(workspace),
        keyword_only(workspace),
        keyword_defaults(workspace) {}

  Tok closer;
  Array<Arg*> positional;
  Array<Expr*> defaults;
  Array<Arg*> keyword_only;
  Array<Expr*> keyword_defaults;
  size_t positional_only_count = 0;
  bool has_star = false;
  Arg* rest = nullptr;
  Arg* keyword_rest = nullptr;
  Arg* latest = nullptr;  // what a type comment would belong to
};

// Takes the closer too.
Arguments* Parser::parameters(Tok closer) {
  ParameterList list(workspace_, closer);
  while (!accept(closer)) {
    list.latest = nullptr;
    if (!parameter_item(list)) return nullptr;
    const bool more = accept(Tok::Comma);
    if (list.latest != nullptr && closer == Tok::RParen) list.latest->type_comment = type_comment();
    if (!more && !at(closer)) return nullptr;
  }
  if (list.positional_only_count > 0) require_version(8, "Positional-only parameters are");
  Span<Arg*> positional = list.positional.span();
  return make_unplaced<Arguments>(positional.first(list.positional_only_count),
                                  positional.from(list.positional_only_count), list.rest,
                                  list.keyword_only.span(), list.keyword_defaults.span(),
                                  list.keyword_rest, list.defaults.span());
}

// Fails the rule; the second pass says why.
bool Parser::refuse(SourceRange where, std::string_view message) {
  if (diagnosing_) fail(where, message);
  return false;
}

bool Parser::parameter_item(ParameterList& list) {
  if (list.keyword_rest != nullptr) {
    if (!diagnosing_ || !at_any(Tok::Name, Tok::Star, Tok::DoubleStar, Tok::Slash)) return false;
    fail(at(Tok::Name) ? parameter(list)->range : peek().range,
         "arguments cannot follow var-keyword argument");
  }
  if (at(Tok::Name)) return named_parameter(list);
  if (at(Tok::Slash)) return slash_marker(list);
  if (at(Tok::Star)) return star_parameter(list);
  if (accept(Tok::DoubleStar)) {
    if (!at(Tok::Name)) return false;
    list.latest = list.keyword_rest = parameter(list);
    return !at(Tok::Equal) ||
           refuse(peek().range, "var-keyword argument cannot have default value");
  }
  if (diagnosing_ && list.defaults.empty() && !list.has_star && list.positional_only_count == 0) {
    check_parenthesized_parameters(list.closer);
  }
  return false;
}

bool Parser::slash_marker(ParameterList& list) {
  const SourceRange slash = take().range;
  if (list.has_star) return refuse(slash, "/ must be ahead of *");
  if (list.positional_only_count > 0) return refuse(slash, "/ may appear only once");
  if (list.positional.empty()) {
    return diagnosing_ && at(Tok::Comma) && refuse(slash, "at least one argument must precede /");
  }
  list.positional_only_count = list.positional.size();
  return !at(Tok::Star) || refuse(peek().range, "expected comma between / and *");
}

bool Parser::star_parameter(ParameterList& list) {
  const SourceRange star = take().range;
  if (list.has_star) {
    return diagnosing_ && at_any(Tok::Name, Tok::Comma) &&
           refuse(star, "* argument may appear only once");
  }
  list.has_star = true;
  if (at(Tok::Name)) {
    list.latest = list.rest = parameter(list, &Parser::star_expression);
    const ast::Expr* annotation = list.rest == nullptr ? nullptr : list.rest->annotation;
    if (annotation != nullptr && annotation->is<ast::Starred>()) return true;
    return !at(Tok::Equal) ||
           refuse(peek().range, "var-positional argument cannot have default value");
  }
  if (at(list.closer) || at(Tok::Comma, list.closer) || at(Tok::Comma, Tok::DoubleStar)) {
    return refuse(list.closer == Tok::RParen ? star : tokens_.back().range,
                  "named arguments must follow bare *");
  }
  if (at(Tok::Comma, Tok::TypeComment)) {
    return refuse(peek(1).range, "bare * has associated type comment");
  }
  return at(Tok::Comma);
}

bool Parser::named_parameter(ParameterList& list) {
  Arg* named = list.latest = parameter(list);
  Expr* fallback = nullptr;
  if (accept(Tok::Equal)) {
    if (at_any(Tok::RParen, Tok::Comma)) {
      return refuse(previous().range, "expected default value expression");
    }
    fallback = expression();
    if (fallback == nullptr) return false;
  }
  if (list.has_star) {
    list.keyword_only.push(named);
    list.keyword_defaults.push(fallback);
    return true;
  }
  if (fallback == nullptr && !list.defaults.empty()) {
    return at_any(Tok::Comma, Tok::TypeComment, list.closer) &&
           refuse(named->range, "non-default argument follows default argument");
  }
  list.positional.push(named);
  if (fallback != nullptr) list.defaults.push(fallback);
  return true;
}

Arg* Parser::parameter(const ParameterList& list, ExprRule annotation) {
  const Mark start = at_;
  Identifier named = take().text();
  Expr* type = list.closer == Tok::RParen && accept(Tok::Colon) ? (this->*annotation)() : nullptr;
  if (type == nullptr) back_to(start + 1);
  return make<Arg>(start, named, type);
}

void Parser::check_parenthesized_parameters(Tok closer) {
  const Mark start = at_;
  if (!at(Tok::LParen, Tok::Name)) return;
  take();
  const ParameterList list(workspace_, closer);
  do parameter(list);
  while (accept(Tok::Comma) && at(Tok::Name));
  if (!accept(Tok::RParen)) return;
  fail(range_from(start), closer == Tok::RParen
                              ? "Function parameters cannot be parenthesized"
                              : "Lambda expression parameters cannot be parenthesized");
}

}  // namespace stockade::py::syntax
