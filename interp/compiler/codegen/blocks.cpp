// try, with, and what `break`, `continue` and `return` do on their way out of them.
//
// Entering a block costs no instruction: each step records its handler. A `finally` body is
// generated again for each way out, so the depth of blocks is limited, as in CPython.
#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {
namespace {

constexpr uint32_t kDeepestBlocks = 20;

}  // namespace

Override<const Generator::Block*> Generator::enter(Block& block) {
  block.outer = block_;
  block.depth = block_ == nullptr ? 1 : block_->depth + 1;
  if (block.depth > kDeepestBlocks) fail("too many statically nested blocks");
  return {block_, &block};
}

void Generator::unwind_to(const Block* stop) {
  while (block_ != stop) {
    const Block& block = *block_;
    block_ = block.outer;
    leave(block);
  }
}

void Generator::leave(const Block& block) {
  if (block.kind == Block::Kind::Loop || block.kind == Block::Kind::Plain) return;
  handler_ = block.outer_handler;
  switch (block.kind) {
    case Block::Kind::TryFinally:
      statements(block.finally_body);
      position_ = {};
      return;
    case Block::Kind::Handling:
      emit(Op::PopHandled, block.saved);
      return clear_name(block.name);
    case Block::Kind::GroupHandler:
      fail("'break', 'continue' and 'return' cannot appear in an except* block");
    case Block::Kind::With:
    case Block::Kind::AsyncWith: {
      auto scope = temporaries();
      position_ = block.position;
      call_exit(block.saved, kNoRegister, block.kind == Block::Kind::AsyncWith);
      position_ = {};
      return;
    }
    default:
      return;
  }
}

// Starts a handler's code. Until end_handling(), whatever is raised restores the handled exception.
Generator::Handling Generator::begin_handling(uint32_t handler) {
  Handling handling = {temporary(), temporary(), new_handler(), handler_};
  bind_handler(handler, handling.exception);
  emit(Op::PushHandled, handling.saved, handling.exception);
  handler_ = handling.cleanup;
  return handling;
}

// Passes on whatever `handling.exception` holds.
void Generator::pass_on(const Handling& handling) {
  handler_ = handling.outer_handler;
  emit(Op::PopHandled, handling.saved);
  emit(Op::Reraise, handling.exception);
}

// The clean-up has no line, so that the frame is seen to end where the exception arose.
void Generator::end_handling(const Handling& handling) {
  auto no_line = at({});
  bind_handler(handling.cleanup, handling.exception);
  pass_on(handling);
}

template <class Try>
void Generator::try_statement(const Try& statement) {
  emit(Op::Nop);
  if (statement.finalbody.empty()) return try_except(statement);
  uint32_t handler = new_handler();
  Label end = new_label();
  {
    Block block = {.kind = Block::Kind::TryFinally,
                   .finally_body = statement.finalbody,
                   .outer_handler = handler_};
    auto inside = enter(block);
    auto scope = temporaries();
    Override guarded(handler_, handler);
    if (statement.handlers.empty()) {
      statements(statement.body);
    } else {
      try_except(statement);
    }
  }
  statements(statement.finalbody);
  position_ = {};
  jump(end);

  Handling handling = begin_handling(handler);
  Block block = {.kind = Block::Kind::Handling,
                 .saved = handling.saved,
                 .outer_handler = handling.outer_handler};
  auto inside = enter(block);
  statements(statement.finalbody);
  pass_on(handling);
  end_handling(handling);
  bind(end);
}
template void Generator::try_statement(const ast::Try&);
template void Generator::try_statement(const ast::TryStar&);

// Generates a try's body and its `else`, and begins handling what the body raises.
Generator::Handling Generator::try_body(Statements body, Statements orelse, Label end) {
  uint32_t handler = new_handler();
  {
    Block block = {.kind = Block::Kind::Try, .outer_handler = handler_};
    auto inside = enter(block);
    Override guarded(handler_, handler);
    statements(body);
  }
  statements(orelse);
  auto no_line = at({});
  jump(end);
  return begin_handling(handler);
}

void Generator::try_except(const ast::Try& statement) {
  Label end = new_label();
  Handling handling = try_body(statement.body, statement.orelse, end);
  Block clauses = {.kind = Block::Kind::Plain};
  auto inside = enter(clauses);
  for (const ast::ExceptHandler* clause : statement.handlers) {
    position_ = clause->range;
    if (clause->type == nullptr && clause != statement.handlers.back()) {
      fail("default 'except:' must be last");
    }
    except_clause(*clause, handling, end);
  }
  position_ = statement.handlers.back()->range;
  pass_on(handling);
  end_handling(handling);
  bind(end);
}

void Generator::except_clause(const ast::ExceptHandler& clause, const Handling& handling,
                              Label end) {
  Label next = new_label();
  if (clause.type == nullptr) {
    emit(Op::Nop);
  } else {
    auto scope = temporaries();
    emit_jump(Op::JumpIfNoMatch, next, handling.exception, evaluate(*clause.type));
  }
  bool is_named = ast::present(clause.name);
  if (is_named) store_name(clause.name, handling.exception);
  uint32_t handler = is_named ? new_handler() : handler_;
  {
    Block block = {.kind = Block::Kind::Handling,
                   .saved = handling.saved,
                   .name = clause.name,
                   .outer_handler = handling.outer_handler};
    auto inside = enter(block);
    Override guarded(handler_, handler);
    statements(clause.body);
    position_ = {};
    leave(block);
    jump(end);
  }
  if (is_named) {
    bind_handler(handler, handling.exception);
    clear_name(clause.name);
    emit(Op::Reraise, handling.exception);
  }
  bind(next);
}

void Generator::try_except(const ast::TryStar& statement) {
  Label end = new_label();
  Label all_handled = new_label();
  Handling handling = try_body(statement.body, statement.orelse, end);
  Block clauses = {.kind = Block::Kind::Plain};
  auto inside = enter(clauses);
  Register rest = temporary();
  Register raised = temporary();
  position_ = statement.handlers[0]->range;
  move(rest, handling.exception);
  emit_list(Op::BuildList, raised, 0, begin_list());
  for (const ast::ExceptHandler* clause : statement.handlers) {
    except_star_clause(*clause, rest, raised);
  }
  position_ = {};
  emit(Op::ListAppend, raised, rest);
  emit(Op::MergeGroups, handling.exception, handling.exception, raised);
  jump_if_none(handling.exception, all_handled);
  end_handling(handling);
  bind(all_handled);
  emit(Op::PopHandled, handling.saved);
  bind(end);
}

void Generator::except_star_clause(const ast::ExceptHandler& clause, Register rest,
                                   Register raised) {
  position_ = clause.range;
  if (clause.type == nullptr) fail("expected one or more exception types");
  auto scope = temporaries();
  Label next = new_label();
  Register exception = temporary();
  emit(Op::SplitGroup, exception, rest, evaluate(*clause.type));
  jump_if_none(exception, next);
  if (ast::present(clause.name)) store_name(clause.name, exception);
  uint32_t handler = new_handler();
  {
    Block block = {.kind = Block::Kind::GroupHandler};
    auto inside = enter(block);
    Override guarded(handler_, handler);
    statements(clause.body);
  }
  position_ = {};
  clear_name(clause.name);
  jump(next);
  bind_handler(handler, exception);
  clear_name(clause.name);
  emit(Op::ListAppend, raised, exception);
  bind(next);
}

void Generator::with_statement(Span<ast::WithItem*> items, Statements body, bool is_async) {
  const ast::WithItem& item = *items[0];
  auto scope = temporaries();
  Register exit = temporary();
  Register manager = evaluate(*item.context_expr, exit);
  Register entered = temporary();
  emit_variant(Op::GetContext, is_async, exit, manager);
  emit_call(entered, entered, {});
  if (is_async) await(entered, entered, Awaited::Enter);

  Block block = {.kind = is_async ? Block::Kind::AsyncWith : Block::Kind::With,
                 .saved = exit,
                 .position = position_,
                 .outer_handler = handler_};
  uint32_t handler = new_handler();
  {
    auto inside = enter(block);
    handler_ = handler;
    if (item.optional_vars != nullptr) store(*item.optional_vars, entered);
    if (items.size() == 1) {
      statements(body);
    } else {
      with_statement(items.from(1), body, is_async);
    }
  }
  Label end = new_label();
  Label suppressed = new_label();
  leave(block);
  jump(end);

  position_ = block.position;
  Handling handling = begin_handling(handler);
  jump_if_truth(call_exit(exit, handling.exception, is_async), true, suppressed);
  end_handling(handling);
  bind(suppressed);
  emit(Op::PopHandled, handling.saved);
  bind(end);
}

Register Generator::call_exit(Register exit, Register exception, bool is_async) {
  Register result = temporary();
  emit(Op::CallExit, result, exit, exception);
  if (is_async) await(result, result, Awaited::Exit);
  return result;
}

}  // namespace stockade::py::compiler
