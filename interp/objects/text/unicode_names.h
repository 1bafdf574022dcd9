// The names of characters.
#pragma once

#include "interp/objects/text/str.h"

namespace stockade::py::unicode {

// Null if it has none.
Str* name_of(Vm& vm, char32_t character);
// Ignores case and knows aliases. False if there is no such character.
bool find_by_name(std::string_view name, char32_t& out);

}  // namespace stockade::py::unicode
