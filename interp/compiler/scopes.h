// The symbol table: each scope's names, and where each name is kept.
#pragma once

#include <string_view>

#include "interp/compiler/hash_index.h"
#include "interp/compiler/opcodes.h"
#include "interp/syntax/ast.h"

namespace stockade::py::compiler {

struct Symbol {
  enum Flags : uint16_t {
    kUsed = 1 << 0,
    kAssigned = 1 << 1,
    kParameter = 1 << 2,
    kImported = 1 << 3,
    kAnnotated = 1 << 4,
    kDeclaredGlobal = 1 << 5,
    kDeclaredNonlocal = 1 << 6,
    kIterationVariable = 1 << 7,  // of a comprehension
    kWalrusTarget = 1 << 8,
    // Arrives in the closure. A class passes such a cell on even if it has its own use of the name.
    kInClosure = 1 << 9,
    kBound = kAssigned | kParameter | kImported,
  };
  enum class Storage : uint8_t { ImplicitGlobal, ExplicitGlobal, Local, Cell, Free };

  uint16_t flags = 0;
  Storage storage = Storage::ImplicitGlobal;
  uint16_t variable = kNoRegister;         // set by the generator
  const ast::Node* declaration = nullptr;  // the first `global` or `nonlocal`

  bool has(unsigned any) const { return (flags & any) != 0; }
};

struct Scope {
  // Annotations that are kept as text get a scope only so that they are checked.
  enum class Kind : uint8_t { Module, Class, Function, Comprehension, Annotation };

  Scope(Workspace& workspace, Kind kind, const ast::Node& node, Scope* parent)
      : kind(kind), node(node), parent(parent), symbols(workspace) {}

  bool is_function() const { return kind == Kind::Function || kind == Kind::Comprehension; }

  Kind kind;
  const ast::Node& node;
  Scope* parent;
  // By mangled name. Parameters come first, in the order of their variables.
  TextMap<Symbol> symbols;
  std::string_view class_name;  // of the innermost class, for mangling
  bool is_nested = false;       // in a function
  bool is_compiled = true;      // not in an annotation that is kept as text
  bool yields = false;
  bool awaits = false;
  bool has_walrus = false;
  bool has_annotations = false;
  bool has_class_cell = false;
  // The code that was made of it: a `finally` body is generated more than once.
  uint32_t code_offset = 0;
  uint16_t first_free = 0;
  uint16_t free_count = 0;
};

class ScopeTable {
 public:
  // Throws SyntaxError.
  ScopeTable(Workspace& workspace, const ast::Mod& tree, bool annotations_are_text);

  // Of the tree itself, a definition, a lambda or a comprehension.
  Scope& scope_of(const ast::Node& node) const;
  Scope& add(Scope::Kind kind, const ast::Node& node, Scope* parent);

 private:
  Workspace& workspace_;
  HashIndex index_;
  Array<Scope*> scopes_;  // each after its parent
};

// Records how each name is used, in new scopes under `top`.
void collect_symbols(Workspace& workspace, ScopeTable& table, Scope& top,
                     bool annotations_are_text);

// `__name` becomes `_Class__name`.
std::string_view mangle(Workspace& workspace, const Scope& scope, std::string_view name);

// Calls visit(const ast::Arg&) with each parameter, in the order of their variables.
template <class Visit>
void for_each_parameter(const ast::Arguments& parameters, Visit&& visit) {
  for (Span<ast::Arg*> group : {parameters.posonlyargs, parameters.args, parameters.kwonlyargs}) {
    for (const ast::Arg* parameter : group) visit(*parameter);
  }
  if (parameters.vararg != nullptr) visit(*parameters.vararg);
  if (parameters.kwarg != nullptr) visit(*parameters.kwarg);
}

}  // namespace stockade::py::compiler
