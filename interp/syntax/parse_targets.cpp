// Targets of assignment and `del`, which are read as expressions and then checked.
#include "interp/syntax/grammar.h"

namespace stockade::py::syntax {

using namespace ast;

namespace {

// The expressions that unpacking `target` assigns to.
Span<Expr* const> parts_of(const Expr& target) {
  if (const auto* list = target.try_as<List>()) return list->elts;
  if (const auto* tuple = target.try_as<Tuple>()) return tuple->elts;
  if (const auto* starred = target.try_as<Starred>()) return {&starred->value, 1};
  return {};
}

template <class... Nodes>
void set_context_of_any(Expr& target, Context context) {
  ((target.is<Nodes>() ? void(target.as<Nodes>().ctx = context) : void()), ...);
}

}  // namespace

Expr* Parser::single_target(TargetUse use) {
  const Mark start = at_;
  Expr* target = at(Tok::Star) && use != TargetUse::Delete ? starred(&Parser::primary) : primary();
  return target != nullptr && make_target(*target, use) ? target : back_to(start);
}

// What stands between `for` and the iterable, `in` included.
Expr* Parser::loop_targets() {
  const Mark start = at_;
  Expr* targets = star_targets();
  if (targets != nullptr && accept(Tok::In)) {
    set_context(*targets, Context::Store);
    return targets;
  }
  back_to(start);
  if (diagnosing_) diagnose_target(star_expressions(), TargetUse::Loop);
  return back_to(start);
}

const Expr* Parser::find_bad_target(const Expr& target, TargetUse use) {
  pacer_.step();
  switch (target.node_kind) {
    case Kind::Name:
    case Kind::Attribute:
    case Kind::Subscript:
      return nullptr;
    case Kind::Compare: {
      // Read as an expression, `x in y` is a comparison.
      if (use != TargetUse::Loop) return &target;
      const auto& compare = target.as<Compare>();
      return compare.ops[0] == CompareOperator::In ? find_bad_target(*compare.left, use) : nullptr;
    }
    case Kind::Starred:
      if (use == TargetUse::Delete) return &target;
      [[fallthrough]];
    case Kind::List:
    case Kind::Tuple:
      workspace_.check_stack();
      for (const Expr* part : parts_of(target)) {
        if (const Expr* bad = find_bad_target(*part, use)) return bad;
      }
      return nullptr;
    default:
      return &target;
  }
}

bool Parser::make_target(Expr& target, TargetUse use) {
  if (find_bad_target(target, use) != nullptr) return false;
  set_context(target, use == TargetUse::Delete ? Context::Del : Context::Store);
  return true;
}

void Parser::set_context(Expr& target, Context context) {
  pacer_.step();
  set_context_of_any<Name, Attribute, Subscript, Starred, List, Tuple>(target, context);
  for (Expr* part : parts_of(target)) {
    workspace_.check_stack();
    set_context(*part, context);
  }
}

void Parser::diagnose_target(const Expr* target, TargetUse use) {
  const Expr* bad = target != nullptr ? find_bad_target(*target, use) : nullptr;
  if (bad == nullptr) return;
  fail(bad->range,
       concat(workspace_, use == TargetUse::Delete ? "cannot delete " : "cannot assign to ",
              describe_expression(*bad)));
}

}  // namespace stockade::py::syntax
