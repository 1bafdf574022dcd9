// StrBuilder: makes a Str piece by piece, on the jail's heap, widening as it must.
#pragma once

#include "interp/objects/text/str.h"

namespace stockade::py {

class StrBuilder {
 public:
  explicit StrBuilder(Vm& vm) : vm_(vm) {}
  StrBuilder(const StrBuilder&) = delete;

  void add(char32_t character);
  void add(std::string_view utf8);
  void add(const Str* text) { add(text, 0, text->length()); }
  void add(const Str* text, size_t start, size_t end);
  void add_repeated(char32_t character, size_t times);
  size_t length() const { return length_; }
  Str* finish();

 private:
  static constexpr size_t kLocalBytes = 192;

  Vm& vm_;
  void* data_ = local_;
  size_t length_ = 0;
  size_t capacity_ = kLocalBytes;  // in characters
  char32_t widest_ = 0x7F;         // that the present width is meant for
  alignas(4) char local_[kLocalBytes];
};

}  // namespace stockade::py
