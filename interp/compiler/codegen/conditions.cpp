// Comparisons, `and`, `or`, `not` and conditional expressions: as control flow, and as values.
#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {
namespace {

CompareOp compare_op(ast::CompareOperator op) {
  using enum CompareOp;
  // In the order of ast::CompareOperator.
  constexpr CompareOp kOps[] = {Eq, Ne, Lt, Le, Gt, Ge, Is, IsNot, In, NotIn};
  return kOps[static_cast<size_t>(op)];
}

}  // namespace

// Evaluates a chain's operands, and calls emit_link(left, op, right, is_last) between them.
void Generator::for_each_link(const ast::Compare& chain, auto emit_link) {
  warn_about_identity(chain);
  size_t last = chain.ops.size() - 1;
  Source left = evaluate_source(*chain.left);
  // Each middle operand serves two links, so two registers take turns.
  Register turns[2] = {kNoRegister, kNoRegister};
  if (last > 0) turns[0] = temporary();
  if (last > 1) turns[1] = temporary();
  for (size_t index = 0; index <= last; ++index) {
    auto scope = temporaries();
    CompareOp op = compare_op(chain.ops[index]);
    const ast::Expr& operand = *chain.comparators[index];
    Source right = 0;
    if (index < last) {
      right = evaluate(operand, turns[index % 2]);
    } else if (op == CompareOp::In || op == CompareOp::NotIn) {
      right = evaluate_iterable(operand);
    } else {
      right = evaluate_source(operand);
    }
    emit_link(left, op, right, index == last);
    left = right;
  }
}

// As in CPython, a comparison's position stays current afterwards, which `assert` shows.
void Generator::jump_if(const ast::Expr& condition, bool sense, Label target) {
  workspace_.check_stack();
  auto scope = temporaries();
  if (std::optional<ast::Literal> folded = compilation_.folder.fold(condition)) {
    auto here = at(condition.range);
    emit(Op::Nop);
    if (is_true(*folded) == sense) jump(target);
  } else if (const auto* unary = condition.try_as<ast::UnaryOp>();
             unary != nullptr && unary->op == ast::UnaryOperator::Not) {
    jump_if(*unary->operand, !sense, target);
  } else if (const auto* operation = condition.try_as<ast::BoolOp>()) {
    jump_if_all_or_any(*operation, sense, target);
  } else if (const auto* choice = condition.try_as<ast::IfExp>()) {
    Label otherwise = new_label();
    Label end = new_label();
    jump_if(*choice->test, false, otherwise);
    jump_if(*choice->body, sense, target);
    jump(end);
    bind(otherwise);
    jump_if(*choice->orelse, sense, target);
    bind(end);
  } else if (const auto* chain = condition.try_as<ast::Compare>()) {
    position_ = condition.range;
    Label end = new_label();
    for_each_link(*chain, [&](Source left, CompareOp op, Source right, bool is_last) {
      jump_if_compare(left, op, right, is_last && sense, is_last || !sense ? target : end);
    });
    bind(end);
  } else {
    jump_if_truth(evaluate(condition), sense, target);
  }
}

void Generator::jump_if_all_or_any(const ast::BoolOp& operation, bool sense, Label target) {
  bool decisive = operation.op == ast::BoolOperator::Or;
  Label end = new_label();
  for (const ast::Expr* value : operation.values.first(operation.values.size() - 1)) {
    jump_if(*value, decisive, decisive == sense ? target : end);
  }
  jump_if(*operation.values.back(), sense, target);
  bind(end);
}

void Generator::compare(const ast::Compare& chain, Register destination) {
  Register result = chain.ops.size() == 1 ? destination : scratch_for(destination);
  Label end = new_label();
  for_each_link(chain, [&](Source left, CompareOp op, Source right, bool is_last) {
    emit_variant(Op::Compare, op, result, beside(left, right), right);
    if (!is_last) jump_if_truth(result, false, end);
  });
  bind(end);
  move(destination, result);
}

void Generator::short_circuit(const ast::BoolOp& operation, Register destination) {
  Register result = scratch_for(destination);
  Label end = new_label();
  for (const ast::Expr* value : operation.values.first(operation.values.size() - 1)) {
    evaluate_into(*value, result);
    jump_if_truth(result, operation.op == ast::BoolOperator::Or, end);
  }
  evaluate_into(*operation.values.back(), result);
  bind(end);
  move(destination, result);
}

void Generator::conditional(const ast::IfExp& expression, Register destination) {
  Label otherwise = new_label();
  Label end = new_label();
  jump_if(*expression.test, false, otherwise);
  evaluate_into(*expression.body, destination);
  position_ = {};
  jump(end);
  bind(otherwise);
  evaluate_into(*expression.orelse, destination);
  bind(end);
}

}  // namespace stockade::py::compiler
