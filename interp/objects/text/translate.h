// str.translate and str.maketrans.
#pragma once

#include "interp/objects/native.h"

namespace stockade::py {

Result<Str*> translate_str(Vm& vm, Str& text, Value table);
Result<Dict*> make_translation(Vm& vm, Value from, Optional<Str*> to, Optional<Str*> removed);

// table[code], or the empty Value in place of LookupError.
Result<Value> look_up_character(Vm& vm, Value table, char32_t code);

}  // namespace stockade::py
