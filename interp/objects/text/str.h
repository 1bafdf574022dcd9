// Str: immutable Unicode text, stored in 1, 2 or 4 bytes a character.
//
// Invariant: the width is the narrowest that holds every character, and kAscii is exact, so equal
// strs have equal bytes. There is no terminating NUL. The characters follow the struct, or lie in
// another cell: for instances of subclasses, and where `+` has appended to a shared buffer.
#pragma once

#include <string_view>

#include "interp/objects/type.h"

namespace stockade::py {

struct Chars;

struct Str : Object {
  static constexpr Kind kKind = Kind::Str;
  static constexpr size_t kLongest = UINT32_MAX;                       // longer is a MemoryError
  enum Flags : uint8_t { kShiftMask = 3, kAscii = 4, kInterned = 8 };  // the rest are concat()'s
  static Type klass;

  void* data;
  int64_t cached_hash;  // 0 until it is known; always known once interned

  size_t length() const { return count; }
  unsigned shift() const { return flags & kShiftMask; }  // log2 of the width
  bool is_ascii() const { return (flags & kAscii) != 0; }
  bool is_interned() const { return (flags & kInterned) != 0; }
  std::string_view raw() const { return {static_cast<const char*>(data), length() << shift()}; }
  char32_t at(size_t index) const {
    CHECK(index < length());
    if (shift() == 0) [[likely]]
      return static_cast<const uint8_t*>(data)[index];
    return shift() == 1 ? static_cast<const char16_t*>(data)[index]
                        : static_cast<const char32_t*>(data)[index];
  }

  int64_t hash(Vm& vm) { return cached_hash != 0 ? cached_hash : compute_hash(vm); }
  int64_t compute_hash(Vm& vm);
  bool equals(const Str& other) const {
    return this == &other || (shift() == other.shift() && raw() == other.raw());
  }
  bool equals(std::string_view ascii) const { return is_ascii() && raw() == ascii; }
  int compare(Vm& vm, const Str& other) const;

  // From UTF-8 that we wrote, in which surrogates are allowed. Bad bytes become U+FFFD.
  static Str* from(Vm& vm, std::string_view utf8);
  static Str* from_char(Vm& vm, char32_t character);
  // Zeroed characters for the caller to fill. The widest that it writes needs this width.
  static Str* blank(Vm& vm, size_t length, char32_t widest);
  // A `type` that borrows another cell's characters, which are aligned and whose ceiling is exact.
  static Str* over(Vm& vm, Type& type, const Chars& text);
  // Repeated `s = concat(s, piece)` takes linear time.
  static Str* concat(Vm& vm, Str& left, Str& right);
  static Str* join(Vm& vm, Values strs);
  // These give an exact str.
  Str* substring(Vm& vm, size_t start, size_t end);
  Str* exact(Vm& vm) { return is_exact<Str>(this) ? this : substring(vm, 0, length()); }
  // Borrowed if it is ASCII, else a copy on the heap. Surrogates raise UnicodeEncodeError.
  Result<std::string_view> utf8(Vm& vm);
  // The same, with surrogates written as backslash escapes.
  std::string_view printable_utf8(Vm& vm);
};

// Seeded per process, never 0 or -1, and the same for a str's raw() and equal bytes. Polls.
int64_t hash_bytes(Vm& vm, std::string_view bytes);

// Shared and interned: the 256 one-character strs, and "".
extern Str latin1_strs[256];
extern Str empty_str;

// The one exact str with this text. Attribute look-ups compare the pointers.
Str* intern_slowly(Vm& vm, Str* text);
inline Str* intern(Vm& vm, Str* text) {
  return text->is_interned() ? text : intern_slowly(vm, text);
}
Str* intern(Vm& vm, std::string_view utf8);

// A shared str that is interned as the process starts.
struct StaticName {
  explicit StaticName(std::string_view ascii);
  Str str;
  StaticName* next;
};
template <size_t N>
struct NameText {
  consteval NameText(const char (&text)[N]) {
    for (size_t i = 0; i < N; ++i) characters[i] = text[i];
  }
  char characters[N]{};
};
template <NameText kText>
inline StaticName static_name{{kText.characters, sizeof kText.characters - 1}};

// "append"_s is that interned str, at no cost at run time. ASCII only.
template <NameText kText>
Str* operator""_s() {
  if constexpr (sizeof kText.characters == 1) {
    return &empty_str;
  } else if constexpr (sizeof kText.characters == 2) {
    return &latin1_strs[static_cast<uint8_t>(kText.characters[0])];
  } else {
    return &static_name<kText>.str;
  }
}

}  // namespace stockade::py
