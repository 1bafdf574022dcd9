// Line ends: the `newline` argument of text streams, and universal newlines.
#pragma once

#include "interp/modules/io/stream.h"
#include "interp/objects/text/chars.h"

namespace stockade::py {

// text.length if it is absent.
size_t find_ascii(Vm& vm, const Chars& text, char wanted);

enum class Newline : uint8_t {
  Translated,  // None: any line end is read as "\n"
  Any,         // ""
  Lf,
  Cr,
  CrLf,
};
// `text` is null for None. False if it is no legal value.
bool parse_newline(const Str* text, Newline& out);
Value newline_argument(Newline newline);

// The length of the first line, with its end; 0 if no line ends in `text`.
size_t first_line_length(Vm& vm, const Chars& text, Newline newline);
// `text` with each "\n" as it is to be written.
Result<Str*> apply_newline(Vm& vm, Str* text, Newline newline);

// Notes, and may translate, the line ends of text that comes in pieces. It holds back a final
// "\r", so that "\r\n" is never split.
struct NewlineScanner {
  uint8_t seen;  // a bit for each of "\r", "\n" and "\r\n"
  bool holds_return;

  Str* scan(Vm& vm, Str* text, bool translates, bool final);
  // The `newlines` attribute.
  Value kinds(Vm& vm) const;
};

}  // namespace stockade::py
