// HeapWorkspace: the parser's and the compiler's Workspace, on a jail's heap.
//
// It must live on the native stack, where the collector sees it. What it handed out becomes garbage
// when it goes.
#pragma once

#include "interp/objects/text/str.h"
#include "interp/syntax/workspace.h"

namespace stockade::py {

// Thrown through the parser and the compiler when a Python exception is pending.
struct CompilationRaised {};

class HeapWorkspace final : public Workspace {
 public:
  HeapWorkspace(Vm& vm, Str* filename) : vm_(vm), filename_(filename) {}

  void* allocate(size_t bytes) override;
  void poll() override { vm_.poll(); }
  void check_stack() override;
  bool warn(Warning kind, std::string_view message, SourceRange where) override;

 private:
  Span<std::byte> new_block(size_t bytes);

  Vm& vm_;
  Str* filename_;
  Vector<std::byte*> blocks_;
  Span<std::byte> unused_;
};

}  // namespace stockade::py
