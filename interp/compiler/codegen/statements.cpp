// Statements: the dispatch on their kind, branches, loops, jumps and imports.
//
// A loop has its test at the bottom, so that each turn takes one jump.
#include "interp/compiler/codegen/generator.h"
#include "interp/syntax/reflection.h"

namespace stockade::py::compiler {
namespace {

using ast::Kind;

// Looks at a statement's own expressions, and not at the statements inside it.
bool has_walrus(Workspace& workspace, const ast::Node& node) {
  workspace.check_stack();
  bool found = node.is<ast::NamedExpr>();
  ast::for_each_child(node, [&](const ast::Node& child) {
    workspace.poll();
    if (found || ast::info_of(child.node_kind).type == ast::FieldType::Stmt) return;
    found = has_walrus(workspace, child);
  });
  return found;
}

}  // namespace

void Generator::statements(Statements body) {
  for (const ast::Stmt* each : body) statement(*each);
}

void Generator::statement(const ast::Stmt& statement) {
  workspace_.check_stack();
  workspace_.poll();
  auto scope = temporaries();
  auto here = at(statement.range);
  Override walrus(near_walrus_, scope_.has_walrus && has_walrus(workspace_, statement));
  switch (statement.node_kind) {
    case Kind::ExprStmt:
      return expression_statement(*statement.as<ast::ExprStmt>().value);
    case Kind::Assign:
      return assign(statement.as<ast::Assign>());
    case Kind::AugAssign:
      return assign_augmented(statement.as<ast::AugAssign>());
    case Kind::AnnAssign:
      return assign_annotated(statement.as<ast::AnnAssign>());
    case Kind::Delete:
      for (const ast::Expr* target : statement.as<ast::Delete>().targets) delete_target(*target);
      return;
    case Kind::FunctionDef:
      return function_definition(statement.as<ast::FunctionDef>());
    case Kind::AsyncFunctionDef:
      return function_definition(statement.as<ast::AsyncFunctionDef>());
    case Kind::ClassDef:
      return class_definition(statement.as<ast::ClassDef>());
    case Kind::Return:
      return return_statement(statement.as<ast::Return>());
    case Kind::If:
      return if_statement(statement.as<ast::If>());
    case Kind::While:
      return while_statement(statement.as<ast::While>());
    case Kind::For:
      return for_statement(statement.as<ast::For>());
    case Kind::AsyncFor:
      if (!in_async_code()) fail("'async for' outside async function");
      return for_statement(statement.as<ast::AsyncFor>());
    case Kind::Break:
    case Kind::Continue:
      return leave_loop(statement.is<ast::Continue>());
    case Kind::With:
      return with_statement(statement.as<ast::With>().items, statement.as<ast::With>().body, false);
    case Kind::AsyncWith:
      if (!in_async_code()) fail("'async with' outside async function");
      return with_statement(statement.as<ast::AsyncWith>().items,
                            statement.as<ast::AsyncWith>().body, true);
    case Kind::Try:
      return try_statement(statement.as<ast::Try>());
    case Kind::TryStar:
      return try_statement(statement.as<ast::TryStar>());
    case Kind::Raise: {
      Register exception = evaluate_optional(statement.as<ast::Raise>().exc);
      emit(Op::Raise, exception, evaluate_optional(statement.as<ast::Raise>().cause));
      return;
    }
    case Kind::Assert:
      return assert_statement(statement.as<ast::Assert>());
    case Kind::Match:
      return match_statement(statement.as<ast::Match>());
    case Kind::Import:
      return import_statement(statement.as<ast::Import>());
    case Kind::ImportFrom:
      return import_from(statement.as<ast::ImportFrom>());
    case Kind::Pass:
      emit(Op::Nop);
      return;
    case Kind::Global:
    case Kind::Nonlocal:
      return;
    default:
      UNREACHABLE();
  }
}

void Generator::expression_statement(const ast::Expr& value) {
  if (scope_.node.is<ast::Interactive>()) {
    emit(Op::Display, evaluate(value));
  } else if (value.is<ast::Constant>()) {
    emit(Op::Nop);
  } else {
    discard(value);
  }
}

void Generator::if_statement(const ast::If& statement) {
  Label otherwise = new_label();
  Label end = new_label();
  jump_if(*statement.test, false, otherwise);
  statements(statement.body);
  position_ = {};
  if (!statement.orelse.empty()) jump(end);
  bind(otherwise);
  statements(statement.orelse);
  bind(end);
}

void Generator::while_statement(const ast::While& statement) {
  Label body = new_label();
  Block loop = {.kind = Block::Kind::Loop, .on_break = new_label(), .on_continue = new_label()};
  std::optional<ast::Literal> folded = compilation_.folder.fold(*statement.test);
  if (folded && is_true(*folded)) {
    emit(Op::Nop);
  } else {
    jump(loop.on_continue);
  }
  bind(body);
  {
    auto inside = enter(loop);
    statements(statement.body);
  }
  bind(loop.on_continue);
  jump_if(*statement.test, true, body);
  statements(statement.orelse);
  bind(loop.on_break);
}

template <class For>
void Generator::for_statement(const For& statement) {
  constexpr bool kIsAsync = For::kKind == Kind::AsyncFor;
  Block loop = {.kind = Block::Kind::Loop, .on_break = new_label()};
  {
    auto scope = temporaries();
    Register iterator = temporary();
    {
      auto of_iterable = temporaries();
      Source iterable =
          kIsAsync ? evaluate_source(*statement.iter) : evaluate_iterable(*statement.iter);
      emit(kIsAsync ? Op::GetAsyncIter : Op::GetIter, iterator, in_register(iterable));
    }
    auto inside = enter(loop);
    Iteration iteration = begin_iteration(iterator, *statement.target, kIsAsync);
    loop.on_continue = iteration.next;
    statements(statement.body);
    end_iteration(iteration);
  }
  statements(statement.orelse);
  bind(loop.on_break);
}

Generator::Iteration Generator::begin_iteration(Register iterator, const ast::Expr& target,
                                                bool is_async) {
  auto scope = temporaries();
  Iteration iteration = {iterator, destination_for(&target), new_label(), new_label(), kNoHandler,
                         position_};
  if (is_async) {
    bind(iteration.body);
    iteration.exhausted = new_handler();
    Override guarded(handler_, iteration.exhausted);
    Register awaitable = scratch_for(iteration.item);
    emit(Op::GetAsyncNext, awaitable, iterator);
    emit(Op::YieldFrom, iteration.item, awaitable);
  } else {
    jump(iteration.next);
    bind(iteration.body);
  }
  store(target, iteration.item);
  return iteration;
}

void Generator::end_iteration(const Iteration& iteration) {
  position_ = iteration.position;
  bind(iteration.next);
  if (iteration.exhausted == kNoHandler) {
    emit_jump(Op::ForNext, iteration.body, iteration.item, iteration.iterator);
    return;
  }
  jump(iteration.body);
  auto scope = temporaries();
  Register exception = temporary();
  bind_handler(iteration.exhausted, exception);
  emit(Op::EndAsyncFor, exception);
}

void Generator::return_statement(const ast::Return& statement) {
  if (!scope_.is_function()) fail("'return' outside function");
  if (statement.value != nullptr && scope_.awaits && scope_.yields) {
    fail("'return' with value in async generator");
  }
  Source value = statement.value == nullptr ? constant({}) : evaluate_source(*statement.value);
  if (statement.value != nullptr && statement.value->is<ast::Constant>()) {
    emit(Op::Nop);
    position_ = statement.value->range;
  }
  bool runs_code = false;
  for (const Block* block = block_; block != nullptr; block = block->outer) {
    runs_code |= block->kind == Block::Kind::TryFinally || ast::present(block->name);
  }
  if (runs_code && is_variable(value)) {
    Register kept = temporary();
    move(kept, value);
    value = kept;
  }
  emit(Op::Nop);
  Override blocks(block_, block_);
  Override handlers(handler_, handler_);
  unwind_to(nullptr);
  emit(Op::Return, value);
}

void Generator::leave_loop(bool continues) {
  const Block* loop = block_;
  while (loop != nullptr && loop->kind != Block::Kind::Loop) loop = loop->outer;
  emit(Op::Nop);
  Override blocks(block_, block_);
  Override handlers(handler_, handler_);
  {
    auto here = at(position_);
    unwind_to(loop);
  }
  if (loop == nullptr) fail(continues ? "'continue' not properly in loop" : "'break' outside loop");
  jump(continues ? loop->on_continue : loop->on_break);
}

void Generator::assert_statement(const ast::Assert& statement) {
  const auto* tuple = statement.test->try_as<ast::Tuple>();
  if (tuple != nullptr && !tuple->elts.empty()) {
    warn("assertion is always true, perhaps remove parentheses?");
  }
  if (compilation_.options.optimize != 0) return;
  Label end = new_label();
  jump_if(*statement.test, true, end);
  Register error = temporary();
  emit(Op::LoadAssertion, error);
  if (statement.msg != nullptr) emit_call(error, error, {evaluate(*statement.msg)});
  emit(Op::Raise, error, kNoRegister);
  bind(end);
}

void Generator::import_statement(const ast::Import& statement) {
  Register module = temporary();
  for (const ast::Alias* alias : statement.names) {
    load(module, {});
    emit(Op::ImportName, module, module).x = name_constant(alias->name);
    std::string_view rest = alias->name;
    size_t dot = rest.find('.');
    if (!ast::present(alias->asname)) {
      store_name(rest.substr(0, dot), module);
      continue;
    }
    while (dot != std::string_view::npos) {
      rest.remove_prefix(dot + 1);
      dot = rest.find('.');
      emit(Op::ImportFrom, module, module).x = name_constant(rest.substr(0, dot));
    }
    store_name(alias->asname, module);
  }
}

void Generator::import_from(const ast::ImportFrom& statement) {
  if (is_future_import(statement)) {
    Statements& allowed = compilation_.future_statements;
    if (allowed.empty() || allowed[0] != &statement) {
      fail("from __future__ imports must occur at the beginning of the file");
    }
    allowed = allowed.from(1);
  }
  Span<ast::Literal> names = allocate_span<ast::Literal>(workspace_, statement.names.size());
  for (size_t i = 0; i < names.size(); ++i) names[i] = str_literal(statement.names[i]->name);
  Register module = temporary();
  emit(Op::LoadConst, module).x = draft_.constants.add_names(tuple_literal(names));
  Instruction& import = emit(Op::ImportName, module, module);
  import.x = name_constant(ast::present(statement.module) ? statement.module : "");
  import.y = statement.level;
  for (const ast::Alias* alias : statement.names) {
    if (alias->name == "*") {
      emit(Op::ImportStar, module);
      continue;
    }
    auto scope = temporaries();
    std::string_view name = ast::present(alias->asname) ? alias->asname : alias->name;
    Register value = destination_for(name);
    emit(Op::ImportFrom, value, module).x = name_constant(alias->name);
    store_name(name, value);
  }
}

}  // namespace stockade::py::compiler
