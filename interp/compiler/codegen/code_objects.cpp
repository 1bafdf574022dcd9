// How a code object begins and ends: its names, flags, variables and prologue.
#include <algorithm>

#include "interp/compiler/codegen/generator.h"

namespace stockade::py::compiler {

using Storage = Symbol::Storage;

ByteView Generator::generate(Compilation& compilation, const ast::Mod& tree) {
  Generator generator(compilation, tree, nullptr, "<module>", 1);
  generator.module_body(tree);
  return compilation.writer.finish(generator.finish());
}

Generator::Generator(Compilation& compilation, const ast::Node& node, const Generator* parent,
                     std::string_view name, uint32_t first_line)
    : Emitter(compilation),
      scope_(compilation.scopes.scope_of(node)),
      near_walrus_(scope_.has_walrus) {
  position_ = node.range;
  draft_.name = name;
  draft_.qualified_name = qualify(parent, name);
  draft_.header.first_line = first_line;
  uint32_t& flags = draft_.header.flags = compilation.future_flags;
  if (scope_.is_function()) {
    flags |= kCodeOptimized | kCodeNewLocals;
    if (scope_.is_nested) flags |= kCodeNested;
    if (scope_.yields) flags |= scope_.awaits ? kCodeAsyncGenerator : kCodeGenerator;
  }
  if (scope_.awaits && !scope_.yields && (scope_.is_function() || may_await_at_top())) {
    flags |= kCodeCoroutine;
  }
  lay_out_variables();
  start_code();
}

std::string_view Generator::qualify(const Generator* parent, std::string_view name) const {
  if (parent == nullptr || parent->scope_.kind == Scope::Kind::Module ||
      parent->symbol_of(name).storage == Storage::ExplicitGlobal) {
    return name;
  }
  return concat(workspace_, parent->draft_.qualified_name,
                parent->scope_.kind == Scope::Kind::Function ? ".<locals>." : ".", name);
}

void Generator::lay_out_variables() {
  if (!scope_.is_function()) add_variable("", 0);
  if (scope_.has_class_cell) class_cell_ = add_variable("__class__", VariableImage::kCell);
  using Entry = TextMap<Symbol>::Entry;
  Array<Entry*> captured(workspace_);
  for (Entry& entry : scope_.symbols.entries()) {
    workspace_.poll();
    Symbol& symbol = entry.value;
    bool is_cell = symbol.storage == Storage::Cell;
    if (symbol.has(Symbol::kParameter) ||
        (scope_.is_function() && symbol.storage == Storage::Local)) {
      symbol.variable =
          add_variable(entry.key, VariableImage::kLocal | (is_cell ? VariableImage::kCell : 0));
    } else if (is_cell || symbol.has(Symbol::kInClosure)) {
      captured.push(&entry);
    }
  }
  // Cells, then free variables, each in order of name as in CPython.
  std::ranges::sort(captured, {}, [&](const Entry* entry) {
    workspace_.poll();
    return std::pair(entry->value.has(Symbol::kInClosure), entry->key);
  });
  for (Entry* entry : captured) {
    bool is_free = entry->value.has(Symbol::kInClosure);
    entry->value.variable =
        add_variable(entry->key, is_free ? VariableImage::kFree : VariableImage::kCell);
    draft_.header.free_count += is_free;
  }
}

void Generator::start_code() {
  auto no_line = at({});
  for (size_t index = 0; index < draft_.variables.size(); ++index) {
    if ((draft_.variables[index].flags & VariableImage::kCell) != 0) emit(Op::MakeCell, index);
  }
  if (draft_.header.free_count != 0) emit(Op::CopyFree);
  if ((draft_.header.flags & (kCodeGenerator | kCodeCoroutine | kCodeAsyncGenerator)) != 0) {
    uint32_t line = draft_.header.first_line;
    position_ = {line, PositionImage::kUnknown, line, PositionImage::kUnknown};
    emit(Op::StartGenerator);
  }
}

void Generator::start_function(const ast::Arguments& parameters, const ast::Constant* docstring) {
  CodeImage& header = draft_.header;
  header.positional_only_count = parameters.posonlyargs.size();
  header.positional_count = parameters.posonlyargs.size() + parameters.args.size();
  header.keyword_only_count = parameters.kwonlyargs.size();
  if (parameters.vararg != nullptr) header.flags |= kCodeVarArgs;
  if (parameters.kwarg != nullptr) header.flags |= kCodeVarKeywords;
  bool documented = docstring != nullptr && compilation_.options.optimize < 2;
  draft_.constants.add(documented ? docstring->value : ast::Literal{});
}

void Generator::namespace_body(Statements body, bool has_docstring) {
  if (scope_.has_annotations) emit(Op::SetupAnnotations);
  if (const ast::Constant* docstring = has_docstring ? docstring_of(body) : nullptr) {
    body = body.from(1);
    if (compilation_.options.optimize < 2) {
      auto scope = temporaries();
      position_ = docstring->range;
      store_name("__doc__", constant(docstring->value));
    }
  }
  statements(body);
}

void Generator::module_body(const ast::Mod& tree) {
  const ast::Expr* result = nullptr;
  Statements body;
  if (const auto* expression = tree.try_as<ast::Expression>()) {
    result = expression->body;
  } else if (const auto* interactive = tree.try_as<ast::Interactive>()) {
    body = interactive->body;
  } else {
    body = tree.as<ast::Module>().body;
    if (compilation_.options.return_last_expression && !body.empty() &&
        body.back()->is<ast::ExprStmt>()) {
      result = body.back()->as<ast::ExprStmt>().value;
      body = body.first(body.size() - 1);
    }
  }
  position_ = body.empty() ? SourceRange{1, 0, 1, 0} : body[0]->range;
  emit(Op::Nop);
  namespace_body(body, tree.is<ast::Module>());
  if (result == nullptr) return return_none();
  position_ = result->range;
  emit(Op::Return, evaluate_source(*result));
}

void Generator::return_none() {
  position_ = {};
  emit(Op::Return, constant({}));
}

void Generator::end_inner_code() {
  scope_.free_count = draft_.header.free_count;
  scope_.first_free = draft_.variables.size() - scope_.free_count;
  scope_.code_offset = compilation_.writer.add_inner_code(finish());
}

void Generator::make_closure(const Scope& inner, Register destination) {
  size_t mark = begin_list();
  compilation_.listed.resize(mark + inner.free_count);
  for (const auto& [name, symbol] : inner.symbols.entries()) {
    workspace_.poll();
    if (!symbol.has(Symbol::kInClosure)) continue;
    bool is_class_cell = scope_.kind == Scope::Kind::Class && name == "__class__";
    compilation_.listed[mark + symbol.variable - inner.first_free] =
        is_class_cell ? class_cell_ : scope_.symbols[name].variable;
  }
  emit_list(Op::MakeFunction, destination, 0, mark).y =
      draft_.constants.add_code(inner.code_offset);
}

}  // namespace stockade::py::compiler
