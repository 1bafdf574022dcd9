// Unicode's normal forms (UAX #15), in linear time and on the jail's heap.
#pragma once

#include "interp/objects/text/str.h"

namespace stockade::py::unicode {

struct NormalForm {
  bool compatibility;
  bool composed;
  bool version_3_2;  // later characters are left as they are
};

Str* normalize(Vm& vm, Str& text, NormalForm form);

}  // namespace stockade::py::unicode
