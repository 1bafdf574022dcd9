// The ways to put values into text: format(), str.format() and `%`, and the reprs of text itself.
#pragma once

#include "interp/objects/call.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {

// str.__format__
Result<Str*> format_str(Vm& vm, Str& text, Str& spec);
// str.format and str.format_map
Result<Str*> format_fields(Vm& vm, Str& pattern, Args args);
Result<Str*> format_fields_from(Vm& vm, Str& pattern, Value mapping);

enum class TextSort : uint8_t { Str, Bytes, ByteArray };
// `pattern % arguments`. For bytes, each character that it adds is one byte.
Status add_percent_formatted(StrBuilder& out, TextSort sort, const Chars& pattern, Value arguments);

// Adds the quoted and escaped form of a str, or of bytes without its `b`.
void add_quoted(StrBuilder& out, TextSort sort, const Chars& text);

}  // namespace stockade::py
