// Comprehensions and generator expressions. Each is a function of its first iterator, named `.0`.
#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {
namespace {

using ast::Kind;

struct Form {
  std::string_view name;
  Op build;
  Span<ast::Comprehension*> clauses;
};

Form form_of(const ast::Node& node) {
  switch (node.node_kind) {
    case Kind::ListComp:
      return {"<listcomp>", Op::BuildList, node.as<ast::ListComp>().generators};
    case Kind::SetComp:
      return {"<setcomp>", Op::BuildSet, node.as<ast::SetComp>().generators};
    case Kind::DictComp:
      return {"<dictcomp>", Op::BuildDict, node.as<ast::DictComp>().generators};
    default:
      return {"<genexpr>", Op::Nop, node.as<ast::GeneratorExp>().generators};
  }
}

Op get_iterator_op(const ast::Comprehension& clause) {
  return clause.is_async != 0 ? Op::GetAsyncIter : Op::GetIter;
}

}  // namespace

void Generator::comprehension(const ast::Expr& expression, Register destination) {
  Form form = form_of(expression);
  const Scope& scope = compilation_.scopes.scope_of(expression);
  bool is_awaited = scope.awaits && !scope.yields;
  if (is_awaited && !in_async_code()) {
    fail("asynchronous comprehension outside of an asynchronous function");
  }
  if (scope.code_offset == 0) {
    Generator inner(compilation_, expression, this, form.name, expression.range.line);
    inner.draft_.header.positional_count = 1;
    inner.draft_.constants.add({});
    Source result = inner.constant({});
    if (!scope.yields) {
      result = inner.temporary();
      inner.emit_list(form.build, result, 0, inner.begin_list());
    }
    inner.comprehension_loop(form.clauses, 0, result);
    inner.emit(Op::Return, result);
    inner.end_inner_code();
  }
  Register function = scratch_for(destination);
  make_closure(scope, function);
  Register iterable = in_register(evaluate_iterable(*form.clauses[0]->iter));
  Register iterator = scratch_for(iterable);
  emit(get_iterator_op(*form.clauses[0]), iterator, iterable);
  emit_call(is_awaited ? function : destination, function, {iterator});
  if (is_awaited) await(destination, function, Awaited::Expression);
}

void Generator::comprehension_loop(Span<ast::Comprehension*> clauses, Register iterator,
                                   Register result) {
  workspace_.check_stack();
  auto scope = temporaries();
  const ast::Comprehension& clause = *clauses[0];
  Iteration iteration = begin_iteration(iterator, *clause.target, clause.is_async != 0);
  for (const ast::Expr* condition : clause.ifs) jump_if(*condition, false, iteration.next);
  if (clauses.size() == 1) {
    comprehension_item(result);
  } else {
    Register iterable = in_register(evaluate_iterable(*clauses[1]->iter));
    Register inner = scratch_for(iterable);
    emit(get_iterator_op(*clauses[1]), inner, iterable);
    comprehension_loop(clauses.from(1), inner, result);
  }
  end_iteration(iteration);
}

void Generator::comprehension_item(Register result) {
  const ast::Node& node = scope_.node;
  if (const auto* list = node.try_as<ast::ListComp>()) {
    emit(Op::ListAppend, result, evaluate(*list->elt));
  } else if (const auto* set = node.try_as<ast::SetComp>()) {
    emit(Op::SetAdd, result, evaluate(*set->elt));
  } else if (const auto* dict = node.try_as<ast::DictComp>()) {
    Register key = evaluate(*dict->key);
    emit(Op::DictSet, result, key, evaluate(*dict->value));
  } else {
    Register sent = temporary();
    emit_yield(sent, evaluate(*node.as<ast::GeneratorExp>().elt, sent));
  }
}

}  // namespace stockade::py::compiler
