// Code images as text, for tests and for whoever works on the compiler or the VM.
#pragma once

#include "interp/compiler/image.h"
#include "interp/syntax/text_buffer.h"

namespace stockade::py {

struct ListingOptions {
  bool positions = false;
  bool inner_code = true;
};

// One instruction a line. Variables go by name, and temporaries are %0, %1...
void disassemble(TextBuffer& out, const CodeImage& code, const ListingOptions& options = {});

}  // namespace stockade::py
