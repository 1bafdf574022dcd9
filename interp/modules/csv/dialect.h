// What the reader and the writer of _csv share.
#pragma once

#include "interp/objects/module.h"

namespace stockade::py::csv {

extern Type error_type;

enum class Quoting : uint8_t { Minimal, All, NonNumeric, None };

// Immutable once it is made.
struct Dialect : Object {
  static constexpr char32_t kAbsent = UINT32_MAX;
  static Type klass;

  char32_t delimiter;
  char32_t quote;   // or kAbsent
  char32_t escape;  // or kAbsent
  Quoting quoting;
  bool double_quote;
  bool skip_initial_space;
  bool strict;
  Str* terminator;

  // From the arguments of reader() or writer(), whose first is not the dialect's.
  static Result<Dialect*> after_first(Vm& vm, const char* function, const Args& args);
};

// The length of the longest field that may be read.
int64_t field_limit(Vm& vm);

}  // namespace stockade::py::csv
