// Line ends: the `newline` argument of text streams, and universal newlines.
#pragma once

#include "interp/modules/io/stream.h"

namespace stockade::py {

// The characters of a Str, or of a StringIO.
struct Characters {
  ByteView bytes;
  unsigned shift;  // log2 of the width

  static Characters of(const Str& text) {
    return {{static_cast<const uint8_t*>(text.data), text.length() << text.shift()}, text.shift()};
  }
  size_t size() const { return bytes.size() >> shift; }
  char32_t at(size_t index) const {
    const void* place = &bytes[index << shift];
    if (shift == 0) return *static_cast<const uint8_t*>(place);
    return shift == 1 ? *static_cast<const char16_t*>(place) : *static_cast<const char32_t*>(place);
  }
  Characters window(size_t start, size_t count) const {
    return {bytes.window(start << shift, count << shift), shift};
  }
  // size() if it is absent.
  size_t find(Vm& vm, char wanted) const;
};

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
size_t first_line_length(Vm& vm, Characters text, Newline newline);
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
