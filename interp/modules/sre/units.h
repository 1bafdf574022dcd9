// A unit is an instruction that matches exactly one character: a literal, a dot or a set.
// A jail's locale is always "C", so the locale forms know only ASCII.
#pragma once

#include "interp/modules/sre/codes.h"
#include "interp/objects/text/unicode.h"
#include "interp/objects/vm.h"

namespace stockade::py::sre {

inline bool is_ascii_word(char32_t c) { return unicode::is_ascii_alnum(c) || c == '_'; }
inline bool is_unicode_word(char32_t c) {
  return c < 0x80 ? is_ascii_word(c) : unicode::is_alnum(c);
}

// The number of words in the unit that `code` starts with; 0 if it is no well-formed unit.
size_t measure_unit(Vm& vm, Words code);
// `unit` starts with one that has been measured.
bool unit_matches(Vm& vm, Words unit, char32_t c);

// Which of the first 256 characters are in a set, and whether any other may be.
struct CharSet {
  static constexpr char32_t kMapped = 256;

  uint64_t bits[kMapped / 64];
  bool has_wide;

  bool has_mapped(char32_t c) const { return (bits[c / 64] >> (c % 64) & 1) != 0; }
  bool may_have(char32_t c) const { return c < kMapped ? has_mapped(c) : has_wide; }
  void add(char32_t c);
  void add(const CharSet& other);
  bool shares_mapped(const CharSet& other) const;
  // The only mapped character that is present, or the only one that is absent; otherwise -1.
  int sole_mapped(bool present) const;

  static CharSet of_unit(Vm& vm, Words unit);
};

}  // namespace stockade::py::sre
