// Draft: one code object on its way from the generator, through the passes, to the image.
//
// A Workspace frees nothing, so a Draft is cleared and used again for the next function.
#pragma once

#include <string_view>

#include "interp/compiler/constant_pool.h"
#include "interp/compiler/image.h"
#include "interp/syntax/array.h"

namespace stockade::py::compiler {

using Register = uint16_t;

struct Step {
  Instruction instruction;
  PositionImage position;
  uint32_t handler;  // an index into Draft::handlers, or kNoHandler
};
inline constexpr uint32_t kNoHandler = UINT32_MAX;

struct Draft {
  struct Handler {
    uint32_t target;
    Register exception;
  };
  struct Variable {
    std::string_view name;
    uint32_t flags;
  };

  explicit Draft(Workspace& workspace)
      : workspace(workspace),
        variables(workspace),
        constants(workspace),
        steps(workspace),
        register_lists(workspace),
        handlers(workspace),
        labels(workspace),
        live_temporaries(workspace) {}

  void clear() {
    header = {};
    variables.clear();
    constants.clear();
    steps.clear();
    register_lists.clear();
    handlers.clear();
    labels.clear();
    live_temporaries.clear();
  }

  Workspace& workspace;
  std::string_view name;
  std::string_view qualified_name;
  CodeImage header = {};  // only its numbers are set
  Array<Variable> variables;
  ConstantPool constants;
  Array<Step> steps;
  Array<uint16_t> register_lists;
  Array<Handler> handlers;
  // The step that each label stands before. Targets are labels until the passes begin.
  Array<uint32_t> labels;
  Array<uint32_t> live_temporaries;
};

// How many variables, from 0, hold an argument (or the namespace) as the code starts.
inline uint32_t initially_bound_count(const CodeImage& code) {
  if ((code.flags & kCodeOptimized) == 0) return 1;
  return code.positional_count + code.keyword_only_count + ((code.flags & kCodeVarArgs) != 0) +
         ((code.flags & kCodeVarKeywords) != 0);
}

}  // namespace stockade::py::compiler
