// StrBuilder: makes a Str piece by piece, on the jail's heap, widening as it must.
#pragma once

#include "interp/objects/text/chars.h"

namespace stockade::py {

class StrBuilder {
 public:
  explicit StrBuilder(Vm& vm) : vm_(vm) {}
  StrBuilder(const StrBuilder&) = delete;

  void add(char32_t character) { extend(1, character).put(character); }
  void add(std::string_view utf8);
  void add(const Str* text) { add(text, 0, text->length()); }
  void add(const Str* text, size_t start, size_t end) { add_chars(Chars(*text).slice(start, end)); }
  void add_chars(const Chars& text);
  void add_ascii(std::string_view ascii) { add_chars({bytes_in(ascii), kAsciiCeiling}); }
  void add_repeated(char32_t character, size_t times) {
    if (times != 0) extend(times, character).put_repeated(vm_, character, times);
  }
  // \xe9, \u20ac or \U0001f600.
  void add_escaped(char32_t character);
  void add_escaping_above(char32_t ceiling, const Chars& text);

  Vm& vm() const { return vm_; }
  size_t length() const { return length_; }
  // What has been added so far.
  Chars chars() const;
  Str* finish();

 private:
  static constexpr size_t kLocalBytes = 192;

  // Makes room at the end for `count` characters, of which `widest` is the largest.
  CharWriter extend(size_t count, char32_t widest) {
    if (widest > ceiling_ || count > capacity_ - length_) [[unlikely]]
      make_room(count, widest);
    length_ += count;
    return {static_cast<char*>(data_) + ((length_ - count) << shift_), count, shift_};
  }
  void make_room(size_t count, char32_t widest);

  Vm& vm_;
  void* data_ = local_;
  size_t length_ = 0;
  size_t capacity_ = kLocalBytes;     // in characters
  char32_t ceiling_ = kAsciiCeiling;  // of the narrowest str that holds them
  unsigned shift_ = 0;
  alignas(4) char local_[kLocalBytes];
};

}  // namespace stockade::py
