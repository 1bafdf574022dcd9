// The quickest ways to make a str, for loops that make many.
#pragma once

#include "interp/objects/text/chars.h"

namespace stockade::py {

constexpr uint8_t str_flags_for(char32_t widest) {
  return widest <= kAsciiCeiling ? uint8_t{Str::kAscii} : static_cast<uint8_t>(shift_for(widest));
}

// Str::blank(), of a length that is not 0.
[[gnu::always_inline]] inline Str* new_str(Vm& vm, size_t length, char32_t widest) {
  size_t bytes = length <= Str::kLongest ? length << shift_for(widest) : SIZE_MAX;
  auto* text = make<Str>(vm, bytes, Contents::Data);
  text->flags = str_flags_for(widest);
  text->count = static_cast<uint32_t>(length);
  text->data = text + 1;
  return text;
}

[[gnu::always_inline]] inline Str* new_ascii_str(Vm& vm, ByteView ascii) {
  if (ascii.size() <= 1) return ascii.empty() ? &empty_str : &latin1_strs[ascii[0]];
  Str* text = new_str(vm, ascii.size(), kAsciiCeiling);
  copy_text(vm, text + 1, ascii.data(), ascii.size());
  return text;
}

// separator.join(items), or null if one of them is no str.
Str* join_strs(Vm& vm, const Str& separator, Values items);

}  // namespace stockade::py
