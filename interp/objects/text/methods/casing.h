// The methods that change case, and those that test what sort the characters are.
#pragma once

#include "interp/objects/text/methods/family.h"

namespace stockade::py::text_methods {

enum class Recasing : uint8_t { Lower, Upper, Fold, Swap, Capitalize, Title };

// By Unicode's full mappings, which can change the length.
Str* recase_unicode(Vm& vm, const Chars& text, Recasing recasing);

template <Recasing kRecasing>
void recase_ascii(Vm& vm, ByteView text, uint8_t* out) {
  in_windows(vm, text.size(), [from = text.data(), out](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      bool upper = kRecasing == Recasing::Upper;
      if (kRecasing == Recasing::Swap) upper = unicode::is_ascii_lower(from[i]);
      if (kRecasing == Recasing::Capitalize) upper = i == 0;
      if (kRecasing == Recasing::Title) upper = i == 0 || !unicode::is_ascii_alpha(from[i - 1]);
      out[i] = upper ? unicode::ascii_upper(from[i]) : unicode::ascii_lower(from[i]);
    }
  });
}

template <class T, Recasing kRecasing>
T* recase(Vm& vm, T& self) {
  Chars text = chars_of(self);
  if constexpr (kIsStr<T>) {
    if (!self.is_ascii()) return recase_unicode(vm, text, kRecasing);
    if (uint8_t character = 0; text.length == 1) {
      recase_ascii<kRecasing>(vm, text.bytes(), &character);
      return &latin1_strs[character];
    }
  }
  T* result = make_blank<T>(vm, text.length, text.ceiling);
  recase_ascii<kRecasing>(vm, text.bytes(), const_cast<uint8_t*>(chars_of(*result).bytes().data()));
  return result;
}

template <class T, bool (*kTest)(char32_t)>
bool all_are(Vm& vm, T& self) {
  Chars text = chars_of(self);
  return !text.empty() &&
         skip_while(vm, text, 0, [](char32_t c) { return kTest(c); }) == text.length;
}

enum class LetterCase : uint8_t { None, Lower, Upper, Title };

template <class T>
LetterCase case_of(char32_t c) {
  if (!kIsStr<T> && c > kAsciiCeiling) return LetterCase::None;
  if (unicode::is_lower(c)) return LetterCase::Lower;
  if (unicode::is_upper(c)) return LetterCase::Upper;
  return c > kAsciiCeiling && unicode::is_title(c) ? LetterCase::Title : LetterCase::None;
}

// islower, isupper and istitle.
template <class T, LetterCase kCase>
bool is_in_case(Vm& vm, T& self) {
  Chars text = chars_of(self);
  bool any_cased = false;
  bool in_word = false;
  size_t end = skip_while(vm, text, 0, [&](char32_t c) {
    LetterCase found = case_of<T>(c);
    bool fits =
        kCase == LetterCase::Title ? in_word == (found == LetterCase::Lower) : found == kCase;
    in_word = found != LetterCase::None;
    any_cased |= in_word;
    return fits || !in_word;
  });
  return end == text.length && any_cased;
}

template <class T>
bool is_ascii(Vm& vm, T& self) {
  Chars text = chars_of(self);
  return (kIsStr<T> ? text.ceiling : measure_ceiling(vm, text)) == kAsciiCeiling;
}

template <class T>
inline constexpr Member kCasing[] = {
    method<recase<T, Recasing::Lower>>("lower"),
    method<recase<T, Recasing::Upper>>("upper"),
    method<recase<T, Recasing::Swap>>("swapcase"),
    method<recase<T, Recasing::Capitalize>>("capitalize"),
    method<recase<T, Recasing::Title>>("title"),
    method<is_in_case<T, LetterCase::Lower>>("islower"),
    method<is_in_case<T, LetterCase::Upper>>("isupper"),
    method<is_in_case<T, LetterCase::Title>>("istitle"),
    method<all_are<T, (kIsStr<T> ? unicode::is_alpha : unicode::is_ascii_alpha)>>("isalpha"),
    method<all_are<T, (kIsStr<T> ? unicode::is_alnum : unicode::is_ascii_alnum)>>("isalnum"),
    method<all_are<T, (kIsStr<T> ? unicode::is_digit : unicode::is_ascii_digit)>>("isdigit"),
    method<all_are<T, is_space<T>>>("isspace"),
    method<is_ascii<T>>("isascii"),
};

}  // namespace stockade::py::text_methods
