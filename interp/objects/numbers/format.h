// The __format__ methods of the number types. The rest is declared in text/format_spec.h.
#pragma once

#include "interp/objects/numbers/arguments.h"
#include "interp/objects/numbers/complex.h"

namespace stockade::py {

Result<Str*> int_format(Vm& vm, AnyInt self, Str& spec);
Result<Str*> float_format(Vm& vm, AnyFloat self, Str& spec);
Result<Str*> complex_format(Vm& vm, Complex& self, Str& spec);
Result<Str*> complex_repr(Vm& vm, Complex& self);

}  // namespace stockade::py
