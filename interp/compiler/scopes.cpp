// Name resolution: decides whether each symbol is local, a cell, free or global.
#include "interp/compiler/scopes.h"

#include "interp/syntax/syntax_error.h"

namespace stockade::py::compiler {
namespace {

using Storage = Symbol::Storage;

uint64_t hash_node(const ast::Node& node) {
  return mix_hash(0, reinterpret_cast<uintptr_t>(&node));
}

// The nearest enclosing scope that has a cell for the name, or null if it is a global.
Scope* find_provider(Workspace& workspace, const Scope& user, std::string_view name) {
  for (Scope* scope = user.parent; scope != nullptr; scope = scope->parent) {
    workspace.poll();
    if (scope->kind == Scope::Kind::Class && name == "__class__") return scope;
    if (!scope->is_function()) continue;
    if (const Symbol* symbol = scope->symbols.find(name)) {
      bool global =
          symbol->storage == Storage::ImplicitGlobal || symbol->storage == Storage::ExplicitGlobal;
      return global ? nullptr : scope;
    }
  }
  return nullptr;
}

// Hands the name's cell down from an enclosing scope, if one binds it.
bool capture(Workspace& workspace, Scope& user, std::string_view name) {
  Scope* provider = find_provider(workspace, user, name);
  if (provider == nullptr) return false;
  if (provider->kind == Scope::Kind::Class) {
    provider->has_class_cell = true;
  } else if (Symbol& source = provider->symbols[name]; source.storage == Storage::Local) {
    source.storage = Storage::Cell;
  }
  for (Scope* scope = &user; scope != provider; scope = scope->parent) {
    workspace.poll();
    Symbol& symbol = scope->symbols[name];
    symbol.flags |= Symbol::kInClosure;
    if (symbol.storage == Storage::ImplicitGlobal) symbol.storage = Storage::Free;
  }
  return true;
}

void resolve(Workspace& workspace, Scope& scope, std::string_view name, Symbol& symbol) {
  auto fail = [&](const auto&... parts) {
    throw_syntax_error(workspace, symbol.declaration->range, parts...);
  };
  if (symbol.has(Symbol::kDeclaredGlobal)) {
    if (symbol.has(Symbol::kDeclaredNonlocal)) fail("name '", name, "' is nonlocal and global");
    symbol.storage = Storage::ExplicitGlobal;
  } else if (symbol.has(Symbol::kDeclaredNonlocal)) {
    if (scope.parent == nullptr) fail("nonlocal declaration not allowed at module level");
    if (!capture(workspace, scope, name)) fail("no binding for nonlocal '", name, "' found");
  } else if (symbol.has(Symbol::kBound)) {
    symbol.storage = Storage::Local;
  } else {
    capture(workspace, scope, name);
  }
}

}  // namespace

ScopeTable::ScopeTable(Workspace& workspace, const ast::Mod& tree, bool annotations_are_text)
    : workspace_(workspace), index_(workspace), scopes_(workspace) {
  collect_symbols(workspace, *this, add(Scope::Kind::Module, tree, nullptr), annotations_are_text);
  for (Scope* scope : scopes_) {
    if (!scope->is_compiled) continue;
    for (auto& [name, symbol] : scope->symbols.entries()) {
      workspace.poll();
      resolve(workspace, *scope, name, symbol);
    }
  }
}

Scope& ScopeTable::scope_of(const ast::Node& node) const {
  return *scopes_[index_.find(hash_node(node),
                              [&](uint32_t index) { return &scopes_[index]->node == &node; })];
}

Scope& ScopeTable::add(Scope::Kind kind, const ast::Node& node, Scope* parent) {
  auto* scope = new (workspace_.allocate(sizeof(Scope))) Scope(workspace_, kind, node, parent);
  if (parent != nullptr) {
    scope->class_name = parent->class_name;
    scope->is_nested = parent->is_nested || parent->is_function();
    scope->is_compiled = parent->is_compiled && kind != Scope::Kind::Annotation;
  }
  index_.append(hash_node(node));
  return *scopes_.push(scope);
}

std::string_view mangle(Workspace& workspace, const Scope& scope, std::string_view name) {
  if (!name.starts_with("__") || name.ends_with("__") || name.contains('.')) return name;
  size_t start = scope.class_name.find_first_not_of('_');
  if (start == std::string_view::npos) return name;
  return concat(workspace, '_', scope.class_name.substr(start), name);
}

}  // namespace stockade::py::compiler
