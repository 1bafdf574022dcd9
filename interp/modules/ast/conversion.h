// Syntax trees to and from the objects of the `_ast` module.
#pragma once

#include "interp/objects/type.h"
#include "interp/syntax/ast.h"

namespace stockade::py {

Result<Value> tree_to_objects(Vm& vm, const ast::Mod& tree);

// `root` must be a node of that kind. The result has yet to be validated.
Result<ast::Mod*> tree_from_objects(Vm& vm, Workspace& workspace, Value root, ast::Kind kind);

}  // namespace stockade::py
