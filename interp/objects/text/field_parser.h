// The grammar of str.format's patterns, which the `_string` module also shows to programs.
#pragma once

#include "interp/objects/text/chars.h"

namespace stockade::py {

// Literal text, and the replacement field that follows it, if there is one.
struct PatternPiece {
  Chars literal;
  bool has_field = false;
  bool spec_has_fields = false;
  char32_t conversion = 0;
  Chars name;
  Chars spec;
};
// Reads from `at`, which is before the end, and moves it on.
Status read_pattern_piece(Vm& vm, const Chars& pattern, size_t& at, PatternPiece& piece);

// The first part of a field's name, or a later `.name` or `[key]`.
struct NamePart {
  Chars text;
  bool is_attribute = false;
  int64_t number = -1;  // if the text is all digits and names no attribute

  Value key(Vm& vm) const;
};
// The first part ends at text.length.
Result<NamePart> read_first_name_part(Vm& vm, const Chars& name);
Result<NamePart> read_later_name_part(Vm& vm, const Chars& name, size_t& at);

}  // namespace stockade::py
