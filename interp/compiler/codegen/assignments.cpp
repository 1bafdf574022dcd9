// Assignment in all its forms, and `del`.
#include <algorithm>

#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {
namespace {

std::optional<Span<ast::Expr*>> elements_of(const ast::Expr& expression) {
  if (const auto* tuple = expression.try_as<ast::Tuple>()) return tuple->elts;
  if (const auto* list = expression.try_as<ast::List>()) return list->elts;
  return {};
}

bool is_starred(const ast::Expr* element) { return element->is<ast::Starred>(); }

const ast::Expr& without_star(const ast::Expr& target) {
  return is_starred(&target) ? *target.as<ast::Starred>().value : target;
}

}  // namespace

void Generator::assign(const ast::Assign& statement) {
  const ast::Expr& first = *statement.targets[0];
  if (statement.targets.size() > 1) {
    // One of the targets might rebind a variable that was read in place.
    Register value = temporary();
    evaluate_into(*statement.value, value);
    for (const ast::Expr* target : statement.targets) store(*target, value);
  } else if (Register variable = variable_of(first); variable != kNoRegister) {
    evaluate_into(*statement.value, variable);
  } else if (!assign_in_parallel(first, *statement.value)) {
    store(first, evaluate_source(*statement.value));
  }
}

// Whether storing to the target could change what `source` holds.
bool Generator::rebinds(const ast::Expr& target, Source source) const {
  return is_variable(source) && (variable_of(target) == source || elements_of(target));
}

// `a, b = b, a + b` with no tuple. False if the statement has another shape.
bool Generator::assign_in_parallel(const ast::Expr& target, const ast::Expr& value) {
  constexpr size_t kMost = 16;
  Expressions targets = elements_of(target).value_or(Expressions());
  Expressions values = elements_of(value).value_or(Expressions());
  size_t count = targets.size();
  if (count == 0 || count > kMost || values.size() != count ||
      std::ranges::any_of(targets, is_starred) || std::ranges::any_of(values, is_starred)) {
    return false;
  }
  Source sources[kMost];
  for (size_t index = 0; index < count; ++index) {
    Expressions earlier = targets.first(index);
    // The last value may go straight to its variable, if no earlier store can tell.
    Register last = index + 1 == count ? variable_of(*targets[index]) : kNoRegister;
    if (last != kNoRegister && !std::ranges::count(sources, sources + index, last) &&
        std::ranges::all_of(earlier, [&](const ast::Expr* other) {
          return variable_of(*other) != kNoRegister && variable_of(*other) != last;
        })) {
      evaluate_into(*values[index], last);
      sources[index] = last;
      continue;
    }
    Source source = sources[index] = evaluate_source(*values[index]);
    if (std::ranges::any_of(earlier, [&](auto* other) { return rebinds(*other, source); })) {
      sources[index] = temporary();
      move(sources[index], source);
    }
  }
  for (size_t index = 0; index < count; ++index) store(*targets[index], sources[index]);
  return true;
}

void Generator::assign_augmented(const ast::AugAssign& statement) {
  const ast::Expr& target = *statement.target;
  auto operate = [&](Register result, Register left) {
    Source right = evaluate_source(*statement.value);
    auto whole = at(statement.range);
    emit_variant(Op::InPlace, binary_op(statement.op), result, left, right);
  };
  position_ = target.range;
  if (const auto* attribute = target.try_as<ast::Attribute>()) {
    Register object = evaluate(*attribute->value);
    Register value = temporary();
    position_ = position_of_name(*attribute, target.range);
    emit(Op::GetAttr, value, object).x = name_constant(attribute->attr);
    operate(value, value);
    emit(Op::SetAttr, object, value).x = name_constant(attribute->attr);
  } else if (const auto* item = target.try_as<ast::Subscript>()) {
    Register object = evaluate(*item->value);
    Source index = evaluate_source(*item->slice);
    Register value = temporary();
    emit(Op::GetItem, value, object, index);
    operate(value, value);
    emit(Op::SetItem, object, index, value);
  } else if (const auto* name = target.try_as<ast::Name>()) {
    Register result = destination_for(&target);
    operate(result, evaluate(target, result));
    store_name(name->id, result);
  } else {
    fail("illegal expression for augmented assignment");
  }
}

void Generator::assign_annotated(const ast::AnnAssign& statement) {
  const ast::Expr& target = *statement.target;
  if (statement.value != nullptr) {
    if (Register variable = variable_of(target); variable != kNoRegister) {
      evaluate_into(*statement.value, variable);
    } else {
      store(target, evaluate_source(*statement.value));
    }
  }
  const auto* name = target.try_as<ast::Name>();
  if (name != nullptr) {
    refuse_debug(name->id);
  } else if (const auto* attribute = target.try_as<ast::Attribute>()) {
    refuse_debug(attribute->attr);
    if (statement.value == nullptr) discard(*attribute->value);
  } else if (const auto* item = target.try_as<ast::Subscript>(); item && !statement.value) {
    discard(*item->value);
    evaluate_annotated_index(*item->slice);
  }
  if (scope_.is_function()) return;
  if (name != nullptr && statement.simple != 0) {
    Register annotation = annotation_value(*statement.annotation);
    Register annotations = temporary();
    emit(Op::LoadName, annotations).x = name_constant("__annotations__");
    emit(Op::SetItem, annotations, constant(str_literal(mangled(name->id))), annotation);
  } else if (!compilation_.annotations_are_text()) {
    discard(*statement.annotation);
  }
}

// `x[i:j]: T` evaluates the parts of the index, and builds nothing.
void Generator::evaluate_annotated_index(const ast::Expr& index) {
  workspace_.check_stack();
  if (const auto* slice = index.try_as<ast::Slice>()) {
    for (const ast::Expr* part : {slice->lower, slice->upper, slice->step}) {
      if (part != nullptr) discard(*part);
    }
  } else if (const auto* tuple = index.try_as<ast::Tuple>()) {
    for (const ast::Expr* part : tuple->elts) evaluate_annotated_index(*part);
  } else {
    discard(index);
  }
}

void Generator::store(const ast::Expr& target, Source value) {
  workspace_.check_stack();
  auto here = at(target.range);
  auto scope = temporaries();
  if (const auto* name = target.try_as<ast::Name>()) {
    store_name(name->id, value);
  } else if (const auto* attribute = target.try_as<ast::Attribute>()) {
    Register object = evaluate(*attribute->value);
    position_ = position_of_name(*attribute, target.range);
    refuse_debug(attribute->attr);
    emit(Op::SetAttr, object, value).x = name_constant(attribute->attr);
  } else if (const auto* item = target.try_as<ast::Subscript>()) {
    Register object = evaluate(*item->value);
    Source index = evaluate_source(*item->slice);
    emit(Op::SetItem, object, index, beside(value, index));
  } else if (std::optional<Expressions> targets = elements_of(target)) {
    unpack(*targets, in_register(value));
  } else {
    fail("starred assignment target must be in a list or tuple");
  }
}

void Generator::unpack(Expressions targets, Register value) {
  std::optional<size_t> star;
  size_t mark = begin_list();
  // A store that can run code must not see the variables after it change early.
  bool straight = true;
  for (size_t index = 0; index < targets.size(); ++index) {
    workspace_.poll();
    if (is_starred(targets[index])) {
      if (star) fail("multiple starred expressions in assignment");
      star = index;
    }
    Register variable = variable_of(without_star(*targets[index]));
    straight &= variable != kNoRegister;
    list(straight ? variable : temporary());
  }
  size_t first = draft_.register_lists.size();
  emit_unpack(value, mark, star, "assignment");
  for (size_t index = 0; index < targets.size(); ++index) {
    store(without_star(*targets[index]), draft_.register_lists[first + index]);
  }
}

void Generator::emit_unpack(Register value, size_t mark, std::optional<size_t> star,
                            std::string_view what) {
  constexpr size_t kMostBeforeStar = 255;  // as in CPython
  if (star > kMostBeforeStar) fail("too many expressions in star-unpacking ", what);
  emit_list(star ? Op::UnpackStar : Op::Unpack, star.value_or(0), value, mark);
}

void Generator::delete_target(const ast::Expr& target) {
  workspace_.check_stack();
  workspace_.poll();
  auto here = at(target.range);
  auto scope = temporaries();
  if (const auto* name = target.try_as<ast::Name>()) {
    delete_name(name->id);
  } else if (const auto* attribute = target.try_as<ast::Attribute>()) {
    Register object = evaluate(*attribute->value);
    position_ = position_of_name(*attribute, target.range);
    emit(Op::DeleteAttr, object).x = name_constant(attribute->attr);
  } else if (const auto* item = target.try_as<ast::Subscript>()) {
    Register object = evaluate(*item->value);
    emit(Op::DeleteItem, object, evaluate(*item->slice));
  } else if (std::optional<Expressions> targets = elements_of(target)) {
    for (const ast::Expr* each : *targets) delete_target(*each);
  } else {
    fail("can't use starred expression here");
  }
}

}  // namespace stockade::py::compiler
