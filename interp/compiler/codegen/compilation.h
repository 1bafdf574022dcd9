// Compilation: what the generators of one tree's code objects share.
#pragma once

#include "interp/compiler/compiler.h"
#include "interp/compiler/draft.h"
#include "interp/compiler/folding.h"
#include "interp/compiler/future.h"
#include "interp/compiler/image_writer.h"
#include "interp/compiler/passes.h"
#include "interp/compiler/scopes.h"

namespace stockade::py::compiler {

struct Compilation {
  Compilation(Workspace& workspace, const ast::Mod& tree, const CompileOptions& options,
              const FutureImports& future)
      : workspace(workspace),
        options(options),
        future_flags((options.future_flags | future.flags) &
                     (kCodeFutureAnnotations | kCodeFutureBarry)),
        future_statements(future.statements),
        scopes(workspace, tree, annotations_are_text()),
        folder(workspace, options.optimize == 0),
        scratch(workspace),
        writer(workspace),
        listed(workspace),
        spare_drafts(workspace) {}

  bool annotations_are_text() const { return (future_flags & kCodeFutureAnnotations) != 0; }

  Workspace& workspace;
  CompileOptions options;
  uint32_t future_flags;
  Span<ast::Stmt*> future_statements;  // those not yet generated
  ScopeTable scopes;
  Folder folder;
  PassScratch scratch;
  ImageWriter writer;
  Array<Register> listed;  // a stack of the register lists that are being gathered
  Array<Draft*> spare_drafts;
};

}  // namespace stockade::py::compiler
