// Making strs.
//
// With no reference counts, `s += x` cannot know that the old `s` is dead. So a str that has come
// from several concatenations in a row goes into an AppendBuffer, and the next one writes after it,
// where no existing str looks. Only the longest str of a buffer can be extended.
#include "interp/objects/text/str.h"

#include <algorithm>

#include "interp/objects/text/codecs/codecs.h"
#include "interp/objects/text/new_str.h"
#include "interp/objects/text/str_builder.h"
#include "interp/objects/text/unicode.h"
#include "interp/objects/text/utf8.h"

namespace stockade::py {
namespace {

// The characters follow. Sizes are in characters.
struct AppendBuffer {
  size_t used;
  size_t capacity;
};

constexpr uint8_t kInAppendBuffer = 16;
// Two flag bits count the concatenations in a row that made a str.
constexpr uint8_t kOneConcatenation = 32;
constexpr uint8_t kConcatenations = 3 * kOneConcatenation;
constexpr size_t kShortestBuffered = 128;

AppendBuffer& buffer_of(const Str& text) { return static_cast<AppendBuffer*>(text.data)[-1]; }

// Appends `right` to the buffer's characters, and gives a str of them all.
Str* extend(Vm& vm, AppendBuffer& buffer, const Str& right, char32_t ceiling) {
  auto* text = make<Str>(vm);
  text->data = &buffer + 1;
  text->flags = str_flags_for(ceiling) | kInAppendBuffer;
  char* end = static_cast<char*>(text->data) + (buffer.used << text->shift());
  CharWriter(end, buffer.capacity - buffer.used, text->shift()).put(vm, right);
  buffer.used += right.length();
  text->count = static_cast<uint32_t>(buffer.used);
  return text;
}

AppendBuffer& make_buffer(Vm& vm, const Str& start, size_t needed, unsigned shift) {
  size_t spare = needed < (size_t{1} << 16) ? needed / 2 : needed / 4;
  size_t capacity = std::min(needed + spare, Str::kLongest);
  size_t bytes = needed <= Str::kLongest ? sizeof(AppendBuffer) + (capacity << shift) : SIZE_MAX;
  auto* buffer = static_cast<AppendBuffer*>(vm.heap.allocate(bytes, Contents::Data));
  *buffer = {start.length(), capacity};
  CharWriter(buffer + 1, capacity, shift).put(vm, start);
  return *buffer;
}

// Whether `left` looks like the accumulator of a loop. It says so only once, since a prefix that
// is used again and again is none.
bool is_accumulating(Str& left) {
  if ((left.flags & kInAppendBuffer) != 0) return buffer_of(left).used == left.length();
  if ((left.flags & kConcatenations) != kConcatenations || left.is_shared()) return false;
  left.flags &= ~kConcatenations;
  return true;
}

// Copies ASCII strs one after another.
[[gnu::always_inline]] inline char* put_ascii(Vm& vm, char* out, const Str& piece) {
  size_t length = piece.length();
  copy_text(vm, out, piece.data, length);
  return out + length;
}

}  // namespace

Str* Str::blank(Vm& vm, size_t length, char32_t widest) {
  return length == 0 ? &empty_str : new_str(vm, length, widest);
}

Str* Str::over(Vm& vm, Type& type, const Chars& text) {
  auto* borrower = make<Str>(vm, type);
  borrower->flags = str_flags_for(text.ceiling);
  borrower->count = static_cast<uint32_t>(text.length);
  borrower->data = const_cast<void*>(text.data);
  return borrower;
}

Str* Str::from_char(Vm& vm, char32_t character) {
  if (character <= kLatin1Ceiling) return &latin1_strs[character];
  Str* text = blank(vm, 1, character);
  CharWriter(*text).put(character);
  return text;
}

Str* make_str(Vm& vm, const Chars& text) {
  if (text.ceiling == kAsciiCeiling && text.shift == 0) [[likely]]
    return new_ascii_str(vm, text.bytes());
  if (text.length <= 1) return text.empty() ? &empty_str : Str::from_char(vm, text[0]);
  Str* copy = new_str(vm, text.length, measure_ceiling(vm, text));
  CharWriter(*copy).put(vm, text);
  return copy;
}

Str* narrowed(Vm& vm, Str& text) {
  return measure_ceiling(vm, text) == ceiling_of(text) ? &text : make_str(vm, text);
}

Str* Str::from(Vm& vm, std::string_view utf8) {
  ByteView bytes = bytes_in(utf8);
  if (utf8::ascii_prefix(vm, bytes) == bytes.size()) return make_str(vm, {bytes, kAsciiCeiling});
  StrBuilder text(vm);
  text.add(utf8);
  return text.finish();
}

Str* Str::substring(Vm& vm, size_t start, size_t end) {
  if (start == 0 && end == length() && is_exact<Str>(this)) return this;
  return make_str(vm, Chars(*this).slice(start, end));
}

Str* Str::concat(Vm& vm, Str& left, Str& right) {
  if (left.length() == 0) return right.exact(vm);
  if (right.length() == 0) return left.exact(vm);
  size_t length = left.length() + right.length();
  char32_t ceiling = std::max(ceiling_of(left), ceiling_of(right));
  if (left.length() >= kShortestBuffered && left.owner == vm.jail_id && is_accumulating(left)) {
    bool fits = (left.flags & kInAppendBuffer) != 0 && right.shift() <= left.shift() &&
                length <= buffer_of(left).capacity;
    return extend(vm, fits ? buffer_of(left) : make_buffer(vm, left, length, shift_for(ceiling)),
                  right, ceiling);
  }
  Str* text = nullptr;
  if (ceiling == kAsciiCeiling) [[likely]] {
    text = new_str(vm, length, kAsciiCeiling);
    put_ascii(vm, put_ascii(vm, static_cast<char*>(text->data), left), right);
  } else {
    text = blank(vm, length, ceiling);
    CharWriter out(*text);
    out.put(vm, left);
    out.put(vm, right);
  }
  text->flags |= std::min<int>((left.flags & kConcatenations) + kOneConcatenation, kConcatenations);
  return text;
}

Str* join_strs(Vm& vm, const Str& separator, Values items) {
  if (items.empty()) return &empty_str;
  if (items.size() == 1) return is<Str>(items[0]) ? as<Str>(items[0])->exact(vm) : nullptr;
  size_t length = saturating_multiply(separator.length(), items.size() - 1);
  uint8_t all_flags = separator.flags;
  uint8_t any_flags = separator.flags;
  for (Value item : items) {
    const Str* piece = try_as<Str>(item);
    if (piece == nullptr) return nullptr;
    length = saturating_add(length, piece->length());
    all_flags &= piece->flags;
    any_flags |= piece->flags;
    vm.poll();
  }
  if (length == 0) return &empty_str;
  auto for_each_piece = [&](auto put) {
    bool is_separated = separator.length() != 0;
    for (const Value& item : items) {
      if (is_separated && &item != items.begin()) put(separator);
      put(*static_cast<const Str*>(item.as_object()));
      vm.poll();
    }
  };
  if ((all_flags & Str::kAscii) != 0) [[likely]] {
    Str* text = new_str(vm, length, kAsciiCeiling);
    auto* out = static_cast<char*>(text->data);
    for_each_piece(
        [&] [[gnu::always_inline]] (const Str& piece) { out = put_ascii(vm, out, piece); });
    return text;
  }
  constexpr char32_t kByJoinedShifts[] = {kLatin1Ceiling, kBasicCeiling, kUnicodeCeiling,
                                          kUnicodeCeiling};
  Str* text = Str::blank(vm, length, kByJoinedShifts[any_flags & Str::kShiftMask]);
  CharWriter out(*text);
  for_each_piece([&](const Str& piece) { out.put(vm, piece); });
  return text;
}

Str* Str::join(Vm& vm, Values strs) {
  Str* text = join_strs(vm, empty_str, strs);
  CHECK(text != nullptr);
  return text;
}

int Str::compare(Vm& vm, const Str& other) const { return compare_chars(vm, *this, other); }

Result<std::string_view> Str::utf8(Vm& vm) {
  if (is_ascii()) return raw();
  return TRY(encode(vm, *this))->text();
}

std::string_view Str::printable_utf8(Vm& vm) {
  if (is_ascii()) return raw();
  Vector<char> bytes;
  for (size_t i = 0; i < length(); vm.poll_at(i++)) {
    if (unicode::is_surrogate(at(i))) {
      StrBuilder escape(vm);
      escape.add_escaped(at(i));
      bytes.append(vm, {static_cast<const char*>(escape.chars().data), escape.length()});
    } else {
      utf8::write(at(i), [&](uint8_t byte) { bytes.push(vm, static_cast<char>(byte)); });
    }
  }
  return {bytes.data(), bytes.size()};
}

}  // namespace stockade::py
