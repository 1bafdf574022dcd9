// The walk that opens scopes and records how each name is used in them.
#include "interp/compiler/scopes.h"
#include "interp/syntax/reflection.h"
#include "interp/syntax/syntax_error.h"

namespace stockade::py::compiler {
namespace {

using ast::Kind;

std::string_view describe_comprehension(const ast::Node& node) {
  if (node.is<ast::ListComp>()) return "list comprehension";
  if (node.is<ast::SetComp>()) return "set comprehension";
  return node.is<ast::DictComp>() ? "dict comprehension" : "generator expression";
}

// One collector serves one scope.
class Collector {
 public:
  Collector(Workspace& workspace, ScopeTable& table, Scope& top, bool annotations_are_text)
      : workspace_(workspace),
        table_(table),
        top_(top),
        scope_(&top),
        annotations_are_text_(annotations_are_text) {}

  void visit_children(const ast::Node& node) {
    ast::for_each_child(node, [&](const ast::Node& child) { visit(&child); });
  }

 private:
  Collector enter(Scope::Kind kind, const ast::Node& node) const {
    Collector inner = *this;
    inner.scope_ = &table_.add(kind, node, scope_);
    inner.in_iteration_target_ = false;
    return inner;
  }

  [[noreturn]] void fail(const ast::Node& where, const auto&... parts) const {
    throw_syntax_error(workspace_, where.range, parts...);
  }

  unsigned flags_in(const Scope& scope, std::string_view name) const {
    const Symbol* symbol = scope.symbols.find(mangle(workspace_, *scope_, name));
    return symbol == nullptr ? 0 : symbol->flags;
  }

  void define(std::string_view name, unsigned flags, const ast::Node& where) {
    if (!ast::present(name)) return;
    workspace_.poll();
    std::string_view key = mangle(workspace_, *scope_, name);
    Symbol& symbol = scope_->symbols[key];
    if (symbol.has(flags & Symbol::kParameter)) {
      fail(where, "duplicate argument '", name, "' in function definition");
    }
    symbol.flags |= flags;
    constexpr unsigned kDeclared = Symbol::kDeclaredGlobal | Symbol::kDeclaredNonlocal;
    if ((flags & kDeclared) != 0 && symbol.declaration == nullptr) symbol.declaration = &where;
    if (in_iteration_target_) {
      if (symbol.has(kDeclared)) {
        fail(where, "comprehension inner loop cannot rebind assignment expression target '", name,
             "'");
      }
      symbol.flags |= Symbol::kIterationVariable;
    }
    if ((flags & Symbol::kDeclaredGlobal) != 0) top_.symbols[key].flags |= Symbol::kDeclaredGlobal;
  }

  template <class T>
  void visit(Span<T*> nodes) {
    for (const T* node : nodes) visit(node);
  }

  void visit(const ast::Node* pointer) {
    if (pointer == nullptr) return;
    workspace_.poll();
    workspace_.check_stack();
    const ast::Node& node = *pointer;
    switch (node.node_kind) {
      case Kind::Constant:
        return;
      case Kind::Name:
        return visit_name(node.as<ast::Name>());
      case Kind::FunctionDef:
        return visit_function(node.as<ast::FunctionDef>());
      case Kind::AsyncFunctionDef:
        return visit_function(node.as<ast::AsyncFunctionDef>());
      case Kind::Lambda:
        return visit_lambda(node.as<ast::Lambda>());
      case Kind::ClassDef:
        return visit_class(node.as<ast::ClassDef>());
      case Kind::ListComp:
        return visit_comprehension(node.as<ast::ListComp>());
      case Kind::SetComp:
        return visit_comprehension(node.as<ast::SetComp>());
      case Kind::DictComp:
        return visit_comprehension(node.as<ast::DictComp>());
      case Kind::GeneratorExp:
        return visit_comprehension(node.as<ast::GeneratorExp>());
      case Kind::Try:
        return visit_try(node.as<ast::Try>());
      case Kind::TryStar:
        return visit_try(node.as<ast::TryStar>());
      case Kind::AnnAssign:
        return visit_annotated(node.as<ast::AnnAssign>());
      case Kind::NamedExpr:
        return visit_walrus(node.as<ast::NamedExpr>());
      case Kind::Alias:
        return visit_alias(node.as<ast::Alias>());
      case Kind::Global:
        return declare(node, node.as<ast::Global>().names, Symbol::kDeclaredGlobal, "global");
      case Kind::Nonlocal:
        return declare(node, node.as<ast::Nonlocal>().names, Symbol::kDeclaredNonlocal, "nonlocal");
      case Kind::Yield:
      case Kind::YieldFrom:
        return visit_yield(node);
      case Kind::Await:
        refuse_in_annotation(node, "await expression");
        scope_->awaits = true;
        break;
      case Kind::AsyncFor:
      case Kind::AsyncWith:
        if (scope_ == &top_) scope_->awaits = true;
        break;
      case Kind::ExceptHandler:
        define(node.as<ast::ExceptHandler>().name, Symbol::kAssigned, node);
        break;
      case Kind::MatchStar:
        return define(node.as<ast::MatchStar>().name, Symbol::kAssigned, node);
      case Kind::MatchAs:
        visit_children(node);
        return define(node.as<ast::MatchAs>().name, Symbol::kAssigned, node);
      case Kind::MatchMapping:
        visit_children(node);
        return define(node.as<ast::MatchMapping>().rest, Symbol::kAssigned, node);
      default:
        break;
    }
    visit_children(node);
  }

  void visit_name(const ast::Name& name) {
    bool loads = name.ctx == ast::Context::Load;
    define(name.id, loads ? Symbol::kUsed : Symbol::kAssigned, name);
    if (loads && scope_->is_function() && name.id == "super") {
      define("__class__", Symbol::kUsed, name);
    }
  }

  // CPython's order, which decides whether a `global` comes too late.
  void visit_try(const auto& statement) {
    visit(statement.body);
    visit(statement.orelse);
    visit(statement.handlers);
    visit(statement.finalbody);
  }

  void visit_alias(const ast::Alias& alias) {
    std::string_view name = ast::present(alias.asname) ? alias.asname : alias.name;
    if (name != "*") return define(name.substr(0, name.find('.')), Symbol::kImported, alias);
    if (scope_ != &top_) fail(alias, "import * only allowed at module level");
  }

  void declare(const ast::Node& statement, Span<ast::Identifier> names, unsigned flag,
               std::string_view keyword) {
    for (std::string_view name : names) {
      Symbol earlier = {.flags = static_cast<uint16_t>(flags_in(*scope_, name))};
      if (earlier.has(Symbol::kParameter)) {
        fail(statement, "name '", name, "' is parameter and ", keyword);
      } else if (earlier.has(Symbol::kUsed)) {
        fail(statement, "name '", name, "' is used prior to ", keyword, " declaration");
      } else if (earlier.has(Symbol::kAnnotated)) {
        fail(statement, "annotated name '", name, "' can't be ", keyword);
      } else if (earlier.has(Symbol::kAssigned)) {
        fail(statement, "name '", name, "' is assigned to before ", keyword, " declaration");
      }
      define(name, flag, statement);
    }
  }

  void visit_annotated(const ast::AnnAssign& statement) {
    scope_->has_annotations = true;
    const auto* name = statement.target->try_as<ast::Name>();
    if (name == nullptr) {
      visit(statement.target);
    } else if (statement.simple != 0) {
      unsigned flags = scope_ == &top_ ? 0 : flags_in(*scope_, name->id);
      if ((flags & (Symbol::kDeclaredGlobal | Symbol::kDeclaredNonlocal)) != 0) {
        fail(statement, "annotated name '", name->id, "' can't be ",
             (flags & Symbol::kDeclaredGlobal) != 0 ? "global" : "nonlocal");
      }
      define(name->id, Symbol::kAnnotated | Symbol::kAssigned, *name);
    } else if (statement.value != nullptr) {
      define(name->id, Symbol::kAssigned, *name);
    }
    visit_annotation(statement.annotation);
    visit(statement.value);
  }

  void visit_annotation(const ast::Expr* annotation) {
    if (annotation == nullptr) return;
    if (!annotations_are_text_) return visit(annotation);
    enter(Scope::Kind::Annotation, *annotation).visit(annotation);
  }

  void refuse_in_annotation(const ast::Node& node, std::string_view what) const {
    if (scope_->kind == Scope::Kind::Annotation) {
      fail(node, "'", what, "' can not be used within an annotation");
    }
  }

  void visit_yield(const ast::Node& node) {
    refuse_in_annotation(node, "yield expression");
    visit_children(node);
    scope_->yields = true;
    if (scope_->kind == Scope::Kind::Comprehension) {
      fail(node, "'yield' inside ", describe_comprehension(scope_->node));
    }
  }

  Collector enter_function(const ast::Node& node, const ast::Arguments& parameters) {
    Collector inner = enter(Scope::Kind::Function, node);
    for_each_parameter(parameters, [&](const ast::Arg& parameter) {
      inner.define(parameter.arg, Symbol::kParameter, parameter);
    });
    return inner;
  }

  template <class Definition>
  [[gnu::noinline]] void visit_function(const Definition& function) {
    define(function.name, Symbol::kAssigned, function);
    visit(function.args->defaults);
    visit(function.args->kw_defaults);
    for_each_parameter(*function.args,
                       [&](const ast::Arg& parameter) { visit_annotation(parameter.annotation); });
    visit_annotation(function.returns);
    visit(function.decorator_list);
    Collector inner = enter_function(function, *function.args);
    inner.scope_->awaits = Definition::kKind == Kind::AsyncFunctionDef;
    inner.visit(function.body);
  }

  void visit_lambda(const ast::Lambda& lambda) {
    visit(lambda.args->defaults);
    visit(lambda.args->kw_defaults);
    enter_function(lambda, *lambda.args).visit(lambda.body);
  }

  void visit_class(const ast::ClassDef& definition) {
    define(definition.name, Symbol::kAssigned, definition);
    visit(definition.bases);
    visit(definition.keywords);
    visit(definition.decorator_list);
    Collector inner = enter(Scope::Kind::Class, definition);
    inner.scope_->class_name = definition.name;
    inner.visit(definition.body);
  }

  void visit_iterable(const ast::Expr* iterable) {
    Collector marked = *this;
    marked.in_iterable_ = true;
    marked.visit(iterable);
  }

  template <class Comprehension>
  [[gnu::noinline]] void visit_comprehension(const Comprehension& node) {
    visit_iterable(node.generators[0]->iter);
    Collector inner = enter(Scope::Kind::Comprehension, node);
    inner.define(".0", Symbol::kParameter, node);
    for (size_t index = 0; index < node.generators.size(); ++index) {
      const ast::Comprehension& clause = *node.generators[index];
      inner.in_iteration_target_ = true;
      inner.visit(clause.target);
      inner.in_iteration_target_ = false;
      if (index > 0) inner.visit_iterable(clause.iter);
      inner.visit(clause.ifs);
      if (clause.is_async != 0) inner.scope_->awaits = true;
    }
    if constexpr (Comprehension::kKind == Kind::DictComp) {
      inner.visit(node.value);
      inner.visit(node.key);
    } else {
      inner.visit(node.elt);
    }
    inner.scope_->yields = Comprehension::kKind == Kind::GeneratorExp;
    if (inner.scope_->awaits && !inner.scope_->yields) scope_->awaits = true;
  }

  void visit_walrus(const ast::NamedExpr& walrus) {
    refuse_in_annotation(walrus, "named expression");
    if (in_iterable_) {
      fail(walrus, "assignment expression cannot be used in a comprehension iterable expression");
    }
    const auto* target = walrus.target->try_as<ast::Name>();
    if (target == nullptr) fail(walrus, "NamedExpr target must be a Name");
    if (scope_->kind == Scope::Kind::Comprehension) bind_outside_comprehension(*target);
    visit(walrus.value);
    define(target->id, Symbol::kAssigned | Symbol::kWalrusTarget, *target);
    scope_->has_walrus = true;
  }

  void bind_outside_comprehension(const ast::Name& target) {
    Scope* owner = scope_;
    for (; owner->kind == Scope::Kind::Comprehension || owner->kind == Scope::Kind::Annotation;
         owner = owner->parent) {
      if ((flags_in(*owner, target.id) & Symbol::kIterationVariable) != 0) {
        fail(target, "assignment expression cannot rebind comprehension iteration variable '",
             target.id, "'");
      }
    }
    if (owner->kind == Scope::Kind::Class) {
      fail(target, "assignment expression within a comprehension cannot be used in a class body");
    }
    bool global = owner == &top_ || (flags_in(*owner, target.id) & Symbol::kDeclaredGlobal) != 0;
    define(target.id, global ? Symbol::kDeclaredGlobal : Symbol::kDeclaredNonlocal, target);
    if (owner != &top_) {
      owner->symbols[mangle(workspace_, *scope_, target.id)].flags |= Symbol::kAssigned;
    }
  }

  Workspace& workspace_;
  ScopeTable& table_;
  Scope& top_;
  Scope* scope_;
  bool annotations_are_text_;
  bool in_iterable_ = false;  // of a comprehension, at any depth
  bool in_iteration_target_ = false;
};

}  // namespace

void collect_symbols(Workspace& workspace, ScopeTable& table, Scope& top,
                     bool annotations_are_text) {
  Collector(workspace, table, top, annotations_are_text).visit_children(top.node);
}

}  // namespace stockade::py::compiler
