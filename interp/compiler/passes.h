// The passes between the generator and the image. Each takes time about linear in the code's size.
//
// They assume that any instruction may raise: a limit can be reached anywhere.
#pragma once

#include "interp/compiler/draft.h"

namespace stockade::py::compiler {

// Working storage, kept from one function to the next.
struct PassScratch {
  explicit PassScratch(Workspace& workspace)
      : marks(workspace), indices(workspace), masks(workspace) {}

  Array<uint8_t> marks;
  Array<uint32_t> indices;
  Array<uint64_t> masks;
};

template <class T>
Span<T> zeroed(Array<T>& storage, size_t size) {
  storage.clear();
  storage.resize(size);
  return storage.span();
}

// Comes first: makes every target the index of a step.
void resolve_labels(Draft& draft);
// One mark for each step that a jump or a handler leads to, in scratch.marks.
Span<uint8_t> mark_targets(const Draft& draft, PassScratch& scratch);
// Turns each CheckBound that cannot fail into a Nop.
void remove_needless_checks(Draft& draft, PassScratch& scratch);
// Shortens jumps, and drops the steps that cannot run or that do nothing.
void simplify_flow(Draft& draft, PassScratch& scratch);
// Comes last: fills Draft::live_temporaries.
void find_live_temporaries(Draft& draft);

}  // namespace stockade::py::compiler
