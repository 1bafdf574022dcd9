// The match statement. What a pattern captures waits in temporaries until all of it has matched.
#include <algorithm>
#include <cmath>
#include <utility>

#include "interp/compiler/codegen/generator.h"
#include "interp/syntax/unparse.h"

namespace stockade::py::compiler {
namespace {

using ast::Kind;
using ast::Literal;

bool is_wildcard(const ast::Pattern* pattern) {
  if (const auto* star = pattern->try_as<ast::MatchStar>()) return !ast::present(star->name);
  const auto* as = pattern->try_as<ast::MatchAs>();
  return as != nullptr && !ast::present(as->name);
}

// Gives one form to the numbers that Python holds equal, such as 0, False, -0.0 and 0j.
Literal canonical(const Literal& key) {
  using enum Literal::Kind;
  if (key.kind == True || key.kind == False) return int_literal(key.kind == True);
  if (key.kind != Float && key.kind != Complex) return key;
  if (key.imaginary == 0 && std::abs(key.real) < 0x1p63 && key.real == std::trunc(key.real)) {
    return int_literal(static_cast<int64_t>(key.real));
  }
  return {.kind = Complex, .real = key.real + 0.0, .imaginary = key.imaginary + 0.0};
}

}  // namespace

struct Generator::PatternContext {
  Label on_failure;
  bool may_be_irrefutable;
  TextMap<Register> captures;
};

void Generator::match_statement(const ast::Match& statement) {
  // A copy, since a case that fails its guard may have rebound the variable.
  Register subject = temporary();
  evaluate_into(*statement.subject, subject);
  Label end = new_label();
  for (const ast::MatchCase* each : statement.cases) {
    PatternContext context = {new_label(), each->guard != nullptr || each == statement.cases.back(),
                              TextMap<Register>(workspace_)};
    {
      auto scope = temporaries();
      pattern(*each->pattern, subject, context);
      for (const auto& [name, value] : context.captures.entries()) store_name(name, value);
    }
    if (each->guard != nullptr) jump_if(*each->guard, false, context.on_failure);
    statements(each->body);
    position_ = {};
    jump(end);
    bind(context.on_failure);
  }
  bind(end);
}

void Generator::pattern(const ast::Pattern& pattern, Register subject, PatternContext& context) {
  workspace_.check_stack();
  position_ = pattern.range;
  switch (pattern.node_kind) {
    case Kind::MatchValue: {
      const ast::Expr& value = *pattern.as<ast::MatchValue>().value;
      if (value.is<ast::JoinedStr>())
        fail("patterns may only match literals and attribute lookups");
      auto scope = temporaries();
      return jump_if_compare(subject, CompareOp::Eq, evaluate_source(value), false,
                             context.on_failure);
    }
    case Kind::MatchSingleton: {
      auto scope = temporaries();
      return jump_if_compare(subject, CompareOp::Is,
                             constant(pattern.as<ast::MatchSingleton>().value), false,
                             context.on_failure);
    }
    case Kind::MatchSequence:
      return sequence_pattern(pattern.as<ast::MatchSequence>().patterns, subject, context);
    case Kind::MatchMapping:
      return mapping_pattern(pattern.as<ast::MatchMapping>(), subject, context);
    case Kind::MatchClass:
      return class_pattern(pattern.as<ast::MatchClass>(), subject, context);
    case Kind::MatchStar:
      return capture(pattern.as<ast::MatchStar>().name, subject, context);
    case Kind::MatchAs:
      return as_pattern(pattern.as<ast::MatchAs>(), subject, context);
    default:
      return or_pattern(pattern.as<ast::MatchOr>(), subject, context);
  }
}

void Generator::subpattern(const ast::Pattern& inner, Register subject, PatternContext& context) {
  Override allowed(context.may_be_irrefutable, true);
  pattern(inner, subject, context);
}

// Unpacks `values` and matches its items against both lists of patterns in turn.
void Generator::subpatterns(Span<ast::Pattern*> first, Span<ast::Pattern*> second, Register values,
                            PatternContext& context) {
  if (first.empty() && second.empty()) return;
  std::optional<size_t> star;
  size_t mark = begin_list();
  Register item = next_register_;
  for (size_t index = 0; index < first.size() + second.size(); ++index) {
    if (index < first.size() && first[index]->is<ast::MatchStar>()) star = index;
    list(temporary());
  }
  emit_unpack(values, mark, star, "sequence pattern");
  for (Span<ast::Pattern*> patterns : {first, second}) {
    for (const ast::Pattern* each : patterns) subpattern(*each, item++, context);
  }
}

void Generator::capture(std::string_view name, Register value, PatternContext& context) {
  if (!ast::present(name)) return;
  refuse_debug(name);
  if (context.captures.find(name) != nullptr) {
    fail("multiple assignments to name '", name, "' in pattern");
  }
  context.captures[name] = value;
}

void Generator::as_pattern(const ast::MatchAs& as, Register subject, PatternContext& context) {
  if (as.pattern != nullptr) {
    pattern(*as.pattern, subject, context);
  } else if (context.may_be_irrefutable) {
    emit(Op::Nop);
  } else if (ast::present(as.name)) {
    fail("name capture '", as.name, "' makes remaining patterns unreachable");
  } else {
    fail("wildcard makes remaining patterns unreachable");
  }
  capture(as.name, subject, context);
}

void Generator::or_pattern(const ast::MatchOr& alternatives, Register subject,
                           PatternContext& context) {
  Label matched = new_label();
  // Every alternative leaves its captures in the registers that the first one chose.
  TextMap<Register> shared(workspace_);
  for (size_t index = 0; index < alternatives.patterns.size(); ++index) {
    bool is_last = index + 1 == alternatives.patterns.size();
    PatternContext inner = {is_last ? context.on_failure : new_label(),
                            is_last && context.may_be_irrefutable, TextMap<Register>(workspace_)};
    uint32_t first_temporary = next_register_;
    pattern(*alternatives.patterns[index], subject, inner);
    for (const auto& [name, value] : inner.captures.entries()) {
      if (index == 0) shared[name] = temporary();
      const Register* place = shared.find(name);
      if (place == nullptr) fail("alternative patterns bind different names");
      move(*place, value);
    }
    if (inner.captures.entries().size() != shared.entries().size()) {
      fail("alternative patterns bind different names");
    }
    if (index > 0) next_register_ = first_temporary;
    if (is_last) break;
    jump(matched);
    bind(inner.on_failure);
  }
  bind(matched);
  for (const auto& [name, value] : shared.entries()) capture(name, value, context);
}

void Generator::require_length(Register subject, CompareOp op, size_t length, Label on_failure) {
  auto scope = temporaries();
  Register actual = temporary();
  emit(Op::GetLength, actual, subject);
  jump_if_compare(actual, op, constant(int_literal(static_cast<int64_t>(length))), false,
                  on_failure);
}

void Generator::sequence_pattern(Span<ast::Pattern*> items, Register subject,
                                 PatternContext& context) {
  std::optional<size_t> star;
  for (size_t index = 0; index < items.size(); ++index) {
    if (!items[index]->is<ast::MatchStar>()) continue;
    if (star) fail("multiple starred names in sequence pattern");
    star = index;
  }
  Register fits = temporary();
  emit(Op::MatchSequence, fits, subject);
  jump_if_truth(fits, false, context.on_failure);
  if (!star) {
    require_length(subject, CompareOp::Eq, items.size(), context.on_failure);
  } else if (items.size() > 1) {
    require_length(subject, CompareOp::Ge, items.size() - 1, context.on_failure);
  }
  if (std::ranges::all_of(items, is_wildcard)) return;
  if (!star || !is_wildcard(items[*star])) return subpatterns(items, {}, subject, context);
  // Nothing wants the starred part, so the others are fetched by index.
  for (size_t index = 0; index < items.size(); ++index) {
    if (is_wildcard(items[index])) continue;
    Register item = temporary();
    Source place = item;
    if (index < *star) {
      place = constant(int_literal(static_cast<int64_t>(index)));
    } else {
      emit(Op::GetLength, item, subject);
      emit_variant(Op::Binary, BinaryOp::Sub, item, item,
                   constant(int_literal(static_cast<int64_t>(items.size() - index))));
    }
    emit(Op::GetItem, item, subject, place);
    subpattern(*items[index], item, context);
  }
}

void Generator::check_pattern_keys(Expressions keys) {
  ConstantPool seen(workspace_);
  for (const ast::Expr* key : keys) {
    if (key->is<ast::JoinedStr>()) {
      fail("mapping pattern keys may only match literals and attribute lookups");
    }
    std::optional<Literal> value = compilation_.folder.fold(*key);
    size_t count = seen.entries().size();
    if (value && seen.add(canonical(*value)) != count) {
      fail("mapping pattern checks duplicate key (",
           unparse(workspace_, *ast::make<ast::Constant>(workspace_, key->range, *value)), ")");
    }
  }
}

void Generator::mapping_pattern(const ast::MatchMapping& mapping, Register subject,
                                PatternContext& context) {
  check_pattern_keys(mapping.keys);
  Register values = temporary();
  emit(Op::MatchMapping, values, subject);
  jump_if_truth(values, false, context.on_failure);
  Register keys = temporary();
  if (mapping.keys.empty()) {
    if (ast::present(mapping.rest)) load(keys, tuple_literal({}));
  } else {
    require_length(subject, CompareOp::Ge, mapping.keys.size(), context.on_failure);
    sequence(Op::BuildTuple, mapping.keys, keys);
    emit(Op::MatchKeys, values, subject, keys);
    jump_if_none(values, context.on_failure);
    subpatterns(mapping.patterns, {}, values, context);
  }
  if (!ast::present(mapping.rest)) return;
  emit(Op::CopyWithoutKeys, values, subject, keys);
  capture(mapping.rest, values, context);
}

void Generator::class_pattern(const ast::MatchClass& instance, Register subject,
                              PatternContext& context) {
  if (instance.kwd_attrs.size() != instance.kwd_patterns.size()) {
    fail("kwd_attrs (", instance.kwd_attrs.size(), ") / kwd_patterns (",
         instance.kwd_patterns.size(), ") length mismatch in class pattern");
  }
  Span<Literal> names = allocate_span<Literal>(workspace_, instance.kwd_attrs.size());
  TextMap<bool> seen(workspace_);
  for (size_t index = 0; index < names.size(); ++index) {
    workspace_.poll();
    auto here = at(instance.kwd_patterns[index]->range);
    std::string_view name = instance.kwd_attrs[index];
    refuse_debug(name);
    if (std::exchange(seen[name], true)) fail("attribute name repeated in class pattern: ", name);
    names[index] = str_literal(name);
  }
  Register values = temporary();
  Instruction& match = emit(Op::MatchClass, values, subject, evaluate(*instance.cls, values));
  match.x = draft_.constants.add_names(tuple_literal(names));
  match.y = instance.patterns.size();
  jump_if_none(values, context.on_failure);
  subpatterns(instance.patterns, instance.kwd_patterns, values, context);
}

}  // namespace stockade::py::compiler
