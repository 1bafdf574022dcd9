#include "interp/objects/text/unicode_names.h"

#include <unictype.h>
#include <uniname.h>

#include <cstdio>
#include <cstring>

#include "interp/objects/text/unicode.h"
#include "interp/syntax/characters.h"

namespace stockade::py::unicode {

Str* name_of(Vm& vm, char32_t character) {
  char name[UNINAME_MAX];
  if (is_surrogate(character)) return nullptr;
  if (unicode_character_name(character, name) != nullptr) {
    // libunistring 1.0 spells the fifth of Hangul's final consonants NI.
    if (is_hangul_syllable(character) && (character - kFirstHangulSyllable) % 28 == 5)
      name[std::strlen(name) - 1] = 'J';
    return Str::from(vm, name);
  }
  if (!uc_is_property_unified_ideograph(character)) return nullptr;
  std::snprintf(name, sizeof name, "CJK UNIFIED IDEOGRAPH-%X", uint32_t{character});
  return Str::from(vm, name);
}

bool find_by_name(std::string_view name, char32_t& out) {
  if (name.size() >= UNINAME_MAX || name.contains('\0')) return false;
  std::optional<char32_t> found = characters::find_by_name(name);
  out = found.value_or(0);
  return found.has_value();
}

}  // namespace stockade::py::unicode
