// Chars: a borrowed run of characters of any width, from a str or from bytes. Algorithms that are
// the same for both are written on it.
#pragma once

#include "interp/objects/text/str.h"

namespace stockade::py {

// The largest character of each form of str.
inline constexpr char32_t kAsciiCeiling = 0x7F;
inline constexpr char32_t kLatin1Ceiling = 0xFF;
inline constexpr char32_t kBasicCeiling = 0xFFFF;
inline constexpr char32_t kUnicodeCeiling = 0x10FFFF;

constexpr char32_t ceiling_for(char32_t widest) {
  if (widest <= kLatin1Ceiling) return widest <= kAsciiCeiling ? kAsciiCeiling : kLatin1Ceiling;
  return widest <= kBasicCeiling ? kBasicCeiling : kUnicodeCeiling;
}
constexpr unsigned shift_for(char32_t widest) {
  return (widest > kLatin1Ceiling ? 1 : 0) + (widest > kBasicCeiling ? 1 : 0);
}
inline char32_t ceiling_of(const Str& text) {
  static constexpr char32_t kByShift[] = {kLatin1Ceiling, kBasicCeiling, kUnicodeCeiling, 0};
  return text.is_ascii() ? kAsciiCeiling : kByShift[text.shift()];
}

inline ByteView bytes_in(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

struct Chars {
  const void* data = "";
  size_t length = 0;
  unsigned shift = 0;
  char32_t ceiling = kAsciiCeiling;  // no character is larger; all may be much smaller

  Chars() = default;
  Chars(const Str& text)
      : data(text.data), length(text.length()), shift(text.shift()), ceiling(ceiling_of(text)) {}
  Chars(ByteView bytes, char32_t ceiling = kLatin1Ceiling)
      : data(bytes.empty() ? "" : static_cast<const void*>(bytes.data())),
        length(bytes.size()),
        ceiling(ceiling) {}
  Chars(Span<const char32_t> wide)
      : data(wide.data()), length(wide.size()), shift(2), ceiling(kUnicodeCeiling) {}

  bool empty() const { return length == 0; }
  // Calls `use` with a pointer of the right width.
  template <class Use>
  [[gnu::always_inline]] auto visit(Use use) const {
    if (shift == 0) [[likely]]
      return use(static_cast<const uint8_t*>(data));
    if (shift == 1) return use(static_cast<const char16_t*>(data));
    return use(static_cast<const char32_t*>(data));
  }
  char32_t operator[](size_t index) const {
    CHECK(index < length);
    return visit([index](auto* units) -> char32_t { return units[index]; });
  }
  Chars slice(size_t start, size_t end) const {
    CHECK(start <= end && end <= length);
    Chars part = *this;
    part.data = static_cast<const char*>(data) + (start << shift);
    part.length = end - start;
    return part;
  }
  Chars from(size_t start) const { return slice(start, length); }
  ByteView bytes() const {
    CHECK(shift == 0);
    return {static_cast<const uint8_t*>(data), length};
  }
};

// How many cheap steps may pass between polls.
inline constexpr size_t kPollWindow = size_t{1} << 15;

// Calls `work(begin, end)` over 0..length, polling in between, so that its loop can be vectorised.
template <class Work>
[[gnu::always_inline]] inline void in_windows(Vm& vm, size_t length, Work work) {
  for (size_t at = 0; at < length; at += kPollWindow) {
    if (at != 0) vm.poll();
    work(at, length - at < kPollWindow ? length : at + kPollWindow);
  }
}

// The first index from `start` whose character fails `test`, or the length.
template <class Test>
[[gnu::always_inline]] inline size_t skip_while(Vm& vm, const Chars& text, size_t start,
                                                Test test) {
  return text.visit([&](auto* units) {
    size_t at = start;
    for (; at < text.length && test(units[at]); ++at) vm.poll_at(at);
    return at;
  });
}
// The least index such that every character from it to `end` passes `test`.
template <class Test>
size_t skip_back_while(Vm& vm, const Chars& text, size_t end, Test test) {
  CHECK(end <= text.length);
  return text.visit([&](auto* units) {
    size_t at = end;
    for (; at > 0 && test(units[at - 1]); --at) vm.poll_at(at);
    return at;
  });
}

// The ceiling of the narrowest str that holds these characters.
char32_t measure_ceiling(Vm& vm, const Chars& text);
// Negative, zero or positive.
int compare_chars(Vm& vm, const Chars& left, const Chars& right);
inline bool equal_chars(Vm& vm, const Chars& left, const Chars& right) {
  return left.length == right.length && compare_chars(vm, left, right) == 0;
}

// copy_bytes(), without a call for the short pieces that most text is made of.
[[gnu::always_inline]] inline void copy_text(Vm& vm, void* to, const void* from, size_t size) {
  auto* target = static_cast<char*>(to);
  const auto* source = static_cast<const char*>(from);
  if (size > 16) return copy_bytes(vm, to, from, size);
  if (size >= 8) {
    __builtin_memcpy(target, source, 8);
    __builtin_memcpy(target + size - 8, source + size - 8, 8);
  } else if (size >= 4) {
    __builtin_memcpy(target, source, 4);
    __builtin_memcpy(target + size - 4, source + size - 4, 4);
  } else if (size != 0) {
    target[0] = source[0];
    target[size / 2] = source[size / 2];
    target[size - 1] = source[size - 1];
  }
}

// Fills new memory of a known size, front to back. Every character must fit its width.
class CharWriter {
 public:
  CharWriter(void* data, size_t room, unsigned shift)
      : next_(static_cast<char*>(data)), room_(room), shift_(shift) {}
  explicit CharWriter(Str& blank) : CharWriter(blank.data, blank.length(), blank.shift()) {}
  explicit CharWriter(Span<uint8_t> blank) : CharWriter(blank.data(), blank.size(), 0) {}

  void put(char32_t character) {
    void* to = claim(1);
    if (shift_ == 0) [[likely]] {
      *static_cast<uint8_t*>(to) = static_cast<uint8_t>(character);
    } else if (shift_ == 1) {
      *static_cast<char16_t*>(to) = static_cast<char16_t>(character);
    } else {
      *static_cast<char32_t*>(to) = character;
    }
  }
  [[gnu::always_inline]] void put(Vm& vm, const Chars& text) {
    if (text.shift != shift_) [[unlikely]]
      return convert(vm, claim(text.length), shift_, text);
    copy_text(vm, claim(text.length), text.data, text.length << shift_);
  }
  void put_repeated(Vm& vm, char32_t character, size_t times);
  void put_repeated(Vm& vm, const Chars& text, size_t times);

 private:
  static void convert(Vm& vm, void* to, unsigned shift, const Chars& text);
  void* claim(size_t count) {
    CHECK(count <= room_);
    room_ -= count;
    next_ += count << shift_;
    return next_ - (count << shift_);
  }

  char* next_;
  size_t room_;
  unsigned shift_;
};

// An exact str in the narrowest width.
Str* make_str(Vm& vm, const Chars& text);
// `text`, or a copy if it was filled with characters that all fit a narrower width.
Str* narrowed(Vm& vm, Str& text);

}  // namespace stockade::py
