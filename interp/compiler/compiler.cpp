// The stages in order: future imports, the symbol table, then code for each scope.
#include "interp/compiler/compiler.h"

#include "interp/compiler/codegen/generator.h"

namespace stockade::py {

ByteView compile(Workspace& workspace, const ast::Mod& tree, const CompileOptions& options) {
  Span<ast::Stmt*> body;
  if (const auto* module = tree.try_as<ast::Module>()) body = module->body;
  if (const auto* interactive = tree.try_as<ast::Interactive>()) body = interactive->body;
  if (tree.is<ast::FunctionType>()) {
    throw_syntax_error(workspace, {1, 0, 1, 0}, "a function type cannot be compiled");
  }
  compiler::Compilation compilation(workspace, tree, options,
                                    compiler::read_future_imports(workspace, body));
  return compiler::Generator::generate(compilation, tree);
}

}  // namespace stockade::py
