// One run of the parser and the compiler for a jail.
#pragma once

#include "interp/objects/function.h"
#include "interp/syntax/parser.h"

namespace stockade::py {

struct CompileRequest {
  Str* filename;
  ParseMode mode;
  uint32_t flags = 0;  // CompileFlags
  int optimize = 0;
  int feature_version = ParseOptions().feature_version;
  bool skips_indentation = false;  // of the first line, as eval() does
  bool returns_last_expression = false;
};

// Each gives a Code, or a tree of objects if the flags ask for one.
// `source` is a str, or an object with a buffer.
Result<Value> compile_text(Vm& vm, Value source, const CompileRequest& request);
Result<Value> compile_tree(Vm& vm, Value root, const CompileRequest& request);

}  // namespace stockade::py
