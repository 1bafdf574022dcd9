// replace, expandtabs and the methods that pad.
#pragma once

#include <algorithm>

#include "interp/objects/text/lanes.h"
#include "interp/objects/text/methods/family.h"
#include "interp/objects/text/search.h"

namespace stockade::py::text_methods {

// Replaces one character with another throughout a text whose width holds both.
template <class T>
T* substitute(Vm& vm, const Chars& text, char32_t unwanted, char32_t wanted) {
  T* result = make_blank<T>(vm, text.length, std::max(text.ceiling, wanted));
  text.visit([&]<class Unit>(const Unit* from) {
    auto* to = static_cast<Unit*>(const_cast<void*>(chars_of(*result).data));
    in_windows(vm, text.length,
               [from, to, old_unit = static_cast<Unit>(unwanted),
                new_unit = static_cast<Unit>(wanted)](size_t begin, size_t end) {
                 for (size_t i = begin; i < end; ++i)
                   to[i] = from[i] == old_unit ? new_unit : from[i];
               });
  });
  return unwanted > kAsciiCeiling ? finished(vm, result) : result;
}

template <class T>
Result<T*> replace(Vm& vm, T& self, Operand<T> old_argument, Operand<T> new_argument,
                   Optional<int64_t> most) {
  Chars text = chars_of(self);
  Chars old_text = chars_of(old_argument);
  Chars new_text = chars_of(new_argument);
  if (!most.given && old_text.length == 1 && new_text.length == 1 && new_text.shift <= text.shift) {
    if (find_char(vm, text, old_text[0]) == kNotFound) return unchanged(vm, self);
    return substitute<T>(vm, text, old_text[0], new_text[0]);
  }
  size_t count = count_matches(vm, text, old_text, static_cast<size_t>(most.value_or(-1)));
  if (count == 0) return unchanged(vm, self);
  size_t length = saturating_add(text.length - count * old_text.length,
                                 saturating_multiply(count, new_text.length));
  if (length > INT64_MAX)
    return raise(vm, exc::OverflowError, "replace {} is too long", kIsStr<T> ? "string" : "bytes");

  T* result = make_blank<T>(vm, length, std::max(text.ceiling, new_text.ceiling));
  CharWriter out = writer_of(*result);
  size_t at = 0;
  auto replace_at = [&] [[gnu::always_inline]] (size_t found) {
    out.put(vm, text.slice(at, found));
    out.put(vm, new_text);
    at = found + old_text.length;
    return --count != 0;
  };
  if (old_text.length == 1) {
    for_each_marked(
        vm, text, [unwanted = old_text[0]](auto c) { return c == spread(c, unwanted); },
        replace_at);
  } else if (old_text.empty()) {  // which matches before each character
    for (size_t found = 0; replace_at(found); ++found) vm.poll();
  } else {
    while (replace_at(at + find_first(vm, text.from(at), old_text))) vm.poll();
  }
  out.put(vm, text.from(at));
  return old_text.ceiling > new_text.ceiling ? finished(vm, result) : result;
}

template <class T>
T* expand_tabs(Vm& vm, T& self, Optional<int> tab_size) {
  Chars text = chars_of(self);
  if (find_char(vm, text, '\t') == kNotFound) return unchanged(vm, self);
  size_t size = std::max(tab_size.value_or(8), 0);
  auto lay_out = [&](auto put) {
    size_t column = 0;
    for (size_t i = 0; i < text.length; ++i) {
      char32_t c = text[i];
      size_t times = 1;
      if (c == '\t') times = size == 0 ? 0 : size - column % size;
      put(c == '\t' ? U' ' : c, times);
      column = c == '\n' || c == '\r' ? 0 : column + times;
      vm.poll();
    }
  };
  size_t length = 0;
  lay_out([&](char32_t, size_t times) { length = saturating_add(length, times); });
  T* result = make_blank<T>(vm, length, text.ceiling);
  CharWriter out = writer_of(*result);
  lay_out([&](char32_t c, size_t times) {
    return times == 1 ? out.put(c) : out.put_repeated(vm, c, times);
  });
  return result;
}

enum class Alignment : uint8_t { Left, Right, Center, AfterSign };

template <class T>
T* pad(Vm& vm, T& self, int64_t width, char32_t fill, Alignment alignment) {
  Chars text = chars_of(self);
  if (width <= static_cast<int64_t>(text.length)) return unchanged(vm, self);
  size_t padding = width - text.length;
  size_t leading = alignment == Alignment::Left ? 0 : padding;
  if (alignment == Alignment::Center) leading = padding / 2 + (padding & width & 1);
  T* result = make_blank<T>(vm, width, std::max(text.ceiling, fill));
  CharWriter out = writer_of(*result);
  if (alignment == Alignment::AfterSign && !text.empty() && (text[0] == '+' || text[0] == '-')) {
    out.put(text[0]);
    text = text.from(1);
  }
  out.put_repeated(vm, fill, leading);
  out.put(vm, text);
  out.put_repeated(vm, fill, padding - leading);
  return result;
}

template <class T>
Result<char32_t> fill_character(Vm& vm, Value value, Alignment alignment) {
  if constexpr (kIsStr<T>) {
    Str* text = try_as<Str>(value);
    if (text == nullptr) {
      return raise(vm, exc::TypeError, "The fill character must be a unicode character, not {}",
                   type_of(value));
    }
    if (text->length() == 1) return text->at(0);
    return raise(vm, exc::TypeError, "The fill character must be exactly one character long");
  } else {
    if (is<Bytes>(value) || is<ByteArray>(value)) {
      if (Chars fill = TRY(operand<T>(vm, value)); fill.length == 1) return fill[0];
    }
    static constexpr const char* kNames[] = {"ljust", "rjust", "center"};
    return raise(vm, exc::TypeError, "{}() argument 2 must be a byte string of length 1, not {}",
                 kNames[static_cast<size_t>(alignment)], type_of(value));
  }
}

template <class T, Alignment kAlignment>
Result<T*> justify(Vm& vm, T& self, int64_t width, Optional<Value> fill) {
  char32_t character = fill.given ? TRY(fill_character<T>(vm, fill.value, kAlignment)) : U' ';
  return pad(vm, self, width, character, kAlignment);
}

template <class T>
T* zero_fill(Vm& vm, T& self, int64_t width) {
  return pad(vm, self, width, '0', Alignment::AfterSign);
}

template <class T>
inline constexpr Member kEditing[] = {
    method<replace<T>>("replace"),
    method<expand_tabs<T>>("expandtabs", "tabsize"),
    method<justify<T, Alignment::Left>>("ljust"),
    method<justify<T, Alignment::Right>>("rjust"),
    method<justify<T, Alignment::Center>>("center"),
    method<zero_fill<T>>("zfill"),
};

}  // namespace stockade::py::text_methods
