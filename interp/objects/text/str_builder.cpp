#include "interp/objects/text/str_builder.h"

#include <algorithm>

#include "interp/objects/text/new_str.h"
#include "interp/objects/text/unicode.h"
#include "interp/objects/text/utf8.h"

namespace stockade::py {

void StrBuilder::make_room(size_t count, char32_t widest) {
  char32_t ceiling = std::max(ceiling_, ceiling_for(widest));
  unsigned shift = shift_for(ceiling);
  size_t needed = saturating_add(length_, count);
  if (shift != shift_ || needed > capacity_) {
    size_t wanted = std::max(needed, std::min(length_ + length_ / 2 + 32, Str::kLongest));
    void* block =
        vm_.heap.allocate(needed <= Str::kLongest ? wanted << shift : SIZE_MAX, Contents::Data);
    CharWriter(block, wanted, shift).put(vm_, chars());
    data_ = block;
    capacity_ = wanted;
    shift_ = shift;
  }
  ceiling_ = ceiling;
}

void StrBuilder::add_chars(const Chars& text) {
  char32_t widest = text.ceiling <= ceiling_ ? ceiling_ : measure_ceiling(vm_, text);
  extend(text.length, widest).put(vm_, text);
}

void StrBuilder::add(std::string_view utf8) {
  ByteView bytes = bytes_in(utf8);
  while (!bytes.empty()) {
    size_t used = utf8::ascii_prefix(vm_, bytes);
    if (used != 0) {
      add_chars({bytes.first(used), kAsciiCeiling});
    } else {
      utf8::Step step = utf8::read(bytes, true);
      add(step.fault == utf8::Step::Fault::None ? step.character : unicode::kReplacement);
      used = step.size;
    }
    bytes = bytes.from(used);
    if (!bytes.empty()) vm_.poll();
  }
}

void StrBuilder::add_escaped(char32_t character) {
  unsigned shift = shift_for(character);
  unsigned digits = 2U << shift;
  CharWriter out = extend(2 + digits, 0);
  out.put('\\');
  out.put("xuU"[shift]);
  while (digits-- > 0) out.put(unicode::kHexDigits[character >> (4 * digits) & 15]);
}

void StrBuilder::add_escaping_above(char32_t ceiling, const Chars& text) {
  for (size_t at = 0; at < text.length; vm_.poll()) {
    size_t end = skip_while(vm_, text, at, [ceiling](char32_t c) { return c <= ceiling; });
    add_chars(text.slice(at, end));
    if (end < text.length) add_escaped(text[end]);
    at = end + 1;
  }
}

Chars StrBuilder::chars() const {
  Chars text;
  text.data = data_;
  text.length = length_;
  text.shift = shift_;
  text.ceiling = ceiling_;
  return text;
}

Str* StrBuilder::finish() {
  if (ceiling_ == kAsciiCeiling && length_ <= kPollWindow) [[likely]]
    return new_ascii_str(vm_, {static_cast<const uint8_t*>(data_), length_});
  if (length_ == 1) return Str::from_char(vm_, chars()[0]);
  // A long text stays where it is, unless that would waste much.
  if (length_ > kPollWindow && capacity_ - length_ < length_ / 4)
    return Str::over(vm_, Str::klass, chars());
  Str* text = Str::blank(vm_, length_, ceiling_);
  copy_text(vm_, text->data, data_, length_ << shift_);
  return text;
}

}  // namespace stockade::py
