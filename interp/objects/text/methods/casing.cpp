#include "interp/objects/text/methods/casing.h"

#include "interp/objects/text/str_builder.h"

namespace stockade::py::text_methods {
namespace {

constexpr char32_t kCapitalSigma = 0x3A3;
constexpr char32_t kFinalSigma = 0x3C2;

// A sigma stops both scans, so over a whole text they take linear time.
bool ends_word(Vm& vm, const Chars& text, size_t at) {
  size_t before = skip_back_while(vm, text, at, unicode::is_case_ignorable);
  if (before == 0 || !unicode::is_cased(text[before - 1])) return false;
  size_t after = skip_while(vm, text, at + 1, unicode::is_case_ignorable);
  return after == text.length || !unicode::is_cased(text[after]);
}

unicode::Case wanted_case(const Chars& text, size_t at, Recasing recasing) {
  using unicode::Case;
  switch (recasing) {
    case Recasing::Lower:
      return Case::Lower;
    case Recasing::Upper:
      return Case::Upper;
    case Recasing::Fold:
      return Case::Fold;
    case Recasing::Swap:
      return unicode::is_upper(text[at]) ? Case::Lower : Case::Upper;
    case Recasing::Capitalize:
      return at == 0 ? Case::Title : Case::Lower;
    case Recasing::Title:
      return at > 0 && unicode::is_cased(text[at - 1]) ? Case::Lower : Case::Title;
  }
  UNREACHABLE();
}

}  // namespace

Str* recase_unicode(Vm& vm, const Chars& text, Recasing recasing) {
  StrBuilder out(vm);
  for (size_t at = 0; at < text.length; ++at) {
    char32_t c = text[at];
    unicode::Case to = wanted_case(text, at, recasing);
    if (c <= kAsciiCeiling) {
      out.add(to == unicode::Case::Upper || to == unicode::Case::Title ? unicode::ascii_upper(c)
                                                                       : unicode::ascii_lower(c));
    } else if (recasing == Recasing::Swap && !unicode::is_upper(c) && !unicode::is_lower(c)) {
      out.add(c);
    } else if (c == kCapitalSigma && to == unicode::Case::Lower && ends_word(vm, text, at)) {
      out.add(kFinalSigma);
    } else {
      unicode::CaseMapping mapping = unicode::map_case(c, to);
      for (size_t i = 0; i < mapping.count; ++i) out.add(mapping.characters[i]);
    }
    vm.poll();
  }
  return out.finish();
}

}  // namespace stockade::py::text_methods
