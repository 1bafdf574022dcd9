// What the methods that str, bytes and bytearray share need to know about each of the three. In
// this folder T is Str, Bytes or ByteArray.
//
// A bytearray's Chars may go stale when Python code runs, but stay safe to read.
#pragma once

#include "interp/objects/native.h"
#include "interp/objects/text/chars.h"
#include "interp/objects/text/new_str.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py::text_methods {

template <class T>
inline constexpr bool kIsStr = std::is_same_v<T, Str>;
template <class T>
inline constexpr bool kIsMutable = std::is_same_v<T, ByteArray>;

inline Chars chars_of(Str& self) { return self; }
inline Chars chars_of(Bytes& self) { return {self.bytes()}; }
inline Chars chars_of(ByteArray& self) { return {self.bytes.view()}; }

inline CharWriter writer_of(Str& blank) { return CharWriter(blank); }
inline CharWriter writer_of(Bytes& blank) { return CharWriter(blank.bytes()); }
inline CharWriter writer_of(ByteArray& blank) { return CharWriter(blank.bytes.view()); }

template <class T>
T* make_blank(Vm& vm, size_t length, char32_t ceiling) {
  if constexpr (kIsStr<T>) {
    return Str::blank(vm, length, ceiling);
  } else if constexpr (kIsMutable<T>) {
    auto* array = make<ByteArray>(vm);
    if (length != 0) array->bytes.adopt(allocate_array<uint8_t>(vm, length), length);
    return array;
  } else {
    return Bytes::blank(vm, length);
  }
}

template <class T>
T* make_text(Vm& vm, const Chars& text) {
  if constexpr (kIsStr<T>) {
    return make_str(vm, text);
  } else {
    return T::of(vm, text.bytes());
  }
}

// A part of `whole`, which is all of self, as an object of exactly T's type.
template <class T>
[[gnu::always_inline]] inline T* part_of(Vm& vm, T& self, const Chars& whole, size_t start,
                                         size_t end) {
  if (!kIsMutable<T> && end - start == whole.length && is_exact<T>(self)) return &self;
  if constexpr (kIsStr<T>) {
    if (self.is_ascii()) [[likely]]
      return new_ascii_str(vm, whole.bytes().window(start, end - start));
  }
  return make_text<T>(vm, whole.slice(start, end));
}
template <class T>
T* unchanged(Vm& vm, T& self) {
  Chars whole = chars_of(self);
  return part_of(vm, self, whole, 0, whole.length);
}

// A new object that was made with a ceiling that may have been too high.
template <class T>
T* finished(Vm& vm, T* made) {
  if constexpr (kIsStr<T>) return narrowed(vm, *made);
  return made;
}

template <class T>
bool is_space(char32_t c) {
  return kIsStr<T> ? unicode::is_space(c) : unicode::is_ascii_space(c);
}

// Whether T's methods take `value` as text, and that text.
template <class T>
bool is_operand(Value value) {
  return kIsStr<T> ? is<Str>(value) : has_buffer(value);
}
template <class T>
[[gnu::always_inline]] inline Result<Chars> operand(Vm& vm, Value value) {
  if constexpr (kIsStr<T>) {
    if (Str* text = try_as<Str>(value)) return Chars(*text);
    return raise(vm, exc::TypeError, "must be str, not {}", type_of(value));
  } else {
    if (Bytes* bytes = try_exact<Bytes>(value)) return chars_of(*bytes);
    return Chars(TRY(get_buffer(vm, value)).bytes);
  }
}

// The same as a parameter, whose errors name the method.
template <class T>
using Operand = std::conditional_t<kIsStr<T>, Str&, Buffer>;
inline Chars chars_of(const Buffer& buffer) { return {buffer.bytes}; }

inline Result<uint8_t> to_byte(Vm& vm, Value value) {
  int64_t number = TRY(to_index(vm, value, nullptr));
  if (number >= 0 && number <= UINT8_MAX) return static_cast<uint8_t>(number);
  return raise(vm, exc::ValueError, "byte must be in range(0, 256)");
}

// Several lists of members as one.
template <size_t... N>
struct JoinedMembers {
  constexpr explicit JoinedMembers(const Member (&... lists)[N]) {
    size_t at = 0;
    for (Span<const Member> list : {Span<const Member>(lists)...}) {
      for (const Member& member : list) members[at++] = member;
    }
  }
  Member members[(N + ...)]{};
};

}  // namespace stockade::py::text_methods
