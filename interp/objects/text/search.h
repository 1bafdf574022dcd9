// Substring search in linear time, which polls however long the haystack and the needle are.
#pragma once

#include "interp/objects/text/chars.h"

namespace stockade::py {

inline constexpr size_t kNotFound = SIZE_MAX;

// Each gives an index into the haystack, or kNotFound. A needle is in its narrowest width.
size_t find_char(Vm& vm, const Chars& haystack, char32_t wanted);
size_t find_first(Vm& vm, const Chars& haystack, const Chars& needle);
size_t find_last(Vm& vm, const Chars& haystack, const Chars& needle);
// Counts matches that do not overlap, up to `most`.
size_t count_matches(Vm& vm, const Chars& haystack, const Chars& needle, size_t most = SIZE_MAX);

}  // namespace stockade::py
