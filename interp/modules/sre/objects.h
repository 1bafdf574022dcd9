// re.Pattern and re.Match, and the text that they work on.
#pragma once

#include "interp/modules/sre/matcher.h"
#include "interp/objects/module.h"

namespace stockade::py::sre {

// A str or a bytes-like object. Keep one only on the native stack, where its pointer holds a
// resized buffer's old block alive.
struct Subject {
  Value object;
  Chars chars;
  bool is_bytes;

  static Result<Subject> of(Vm& vm, Value object) {
    if (Str* text = try_as<Str>(object)) [[likely]]
      return Subject{object, *text, false};
    return of_buffer(vm, object);
  }
  static Result<Subject> of_buffer(Vm& vm, Value object);
  // A str or bytes, cut short if the object has shrunk.
  Value slice(Vm& vm, Extent extent) const;
  Value slice_or(Vm& vm, Extent extent, Value if_unset) const {
    return extent.is_set() ? slice(vm, extent) : if_unset;
  }
};

struct Pattern : Object {
  static Type klass;

  Value source;  // a str, a bytes-like object or None
  int64_t options;
  Dict* group_numbers;  // by name; a program may have put anything in these two
  Tuple* group_names;
  Program program;
  // The replacement template that was parsed last, and its pieces: text, and group numbers.
  Value template_source;
  Tuple* template_pieces;

  // Raises TypeError unless `object` is of the pattern's sort.
  Result<Subject> subject(Vm& vm, Value object) const;
};

// `count` Extents follow, one for each group.
struct Match : Object {
  static Type klass;

  Pattern* pattern;
  Value string;
  size_t pos;
  size_t endpos;
  size_t last_closed_group;

  Span<Extent> groups() { return {reinterpret_cast<Extent*>(this + 1), count}; }

  // `window` is the part of the string that was searched.
  static Match* of(Vm& vm, Pattern& pattern, Value string, Extent window, const Matcher& matcher);
};

// The part of a subject from `pos` to `endpos`. Its start may be beyond its end.
Extent window_in(const Subject& subject, Optional<int64_t> pos, Optional<int64_t> endpos);

Result<Value> pattern_scanner(Vm& vm, Pattern& self, Value string, Optional<int64_t> pos,
                              Optional<int64_t> endpos);
Result<Value> pattern_finditer(Vm& vm, Pattern& self, Value string, Optional<int64_t> pos,
                               Optional<int64_t> endpos);
Result<Value> pattern_sub(Vm& vm, Pattern& self, Value replacement, Value string,
                          Optional<int64_t> most);
Result<Tuple*> pattern_subn(Vm& vm, Pattern& self, Value replacement, Value string,
                            Optional<int64_t> most);
Result<Value> match_expand(Vm& vm, Match& self, Value replacement);

// __copy__ and __deepcopy__ of what is immutable.
template <class T, class... Ignored>
Value itself(Vm&, T& self, Ignored...) {
  return self;
}

}  // namespace stockade::py::sre
