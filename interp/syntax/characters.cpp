// Character properties come from libunistring.
#include "interp/syntax/characters.h"

#include <unictype.h>
#include <uninorm.h>

#include "interp/syntax/pacer.h"
#include "interp/syntax/text_buffer.h"

namespace stockade::py::characters {
namespace {

size_t sequence_size(uint8_t lead) {
  return lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

// Rules out overlong forms, surrogates and values past U+10FFFF.
bool may_follow_lead(uint8_t lead, uint8_t second) {
  uint8_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  uint8_t highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  return second >= lowest && second <= highest;
}

}  // namespace

char32_t take_code_point(std::string_view& text) {
  auto lead = static_cast<uint8_t>(text.front());
  size_t size = sequence_size(lead);
  CHECK(size <= text.size());
  char32_t value = size == 1 ? lead : lead & (0x7F >> size);
  for (size_t i = 1; i < size; ++i) value = value << 6 | (text[i] & 63);
  text.remove_prefix(size);
  return value;
}

std::optional<BadUtf8> find_bad_utf8(Workspace& workspace, std::string_view text) {
  Pacer pacer(workspace);
  for (size_t at = 0; at < text.size(); ++at) {
    pacer.step();
    auto lead = static_cast<uint8_t>(text[at]);
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xF4) return BadUtf8{at, 1, "invalid start byte"};
    size_t size = sequence_size(lead);
    for (size_t i = 1; i < size; ++i) {
      if (at + i == text.size()) return BadUtf8{at, i, "unexpected end of data"};
      if (i == 1 ? !may_follow_lead(lead, text[at + 1]) : !is_continuation(text[at + i])) {
        return BadUtf8{at, i, "invalid continuation byte"};
      }
    }
    at += size - 1;
  }
  return std::nullopt;
}

std::string_view describe(Workspace& workspace, std::string_view text, const BadUtf8& bad) {
  TextBuffer message(workspace);
  message << "(unicode error) 'utf-8' codec can't decode ";
  if (bad.size == 1) {
    (message << "byte 0x").add_hex(static_cast<uint8_t>(text[bad.offset]), 2);
    message << " in position " << bad.offset;
  } else {
    message << "bytes in position " << bad.offset << '-' << bad.offset + bad.size - 1;
  }
  return (message << ": " << bad.reason).view();
}

bool starts_name(char32_t code_point) {
  return code_point == '_' || uc_is_property_xid_start(code_point);
}

bool continues_name(char32_t code_point) { return uc_is_property_xid_continue(code_point); }

bool is_printable(char32_t code_point) {
  return code_point == ' ' ||
         !uc_is_general_category_withtable(code_point, UC_CATEGORY_MASK_C | UC_CATEGORY_MASK_Z);
}

std::string_view normalize_name(Workspace& workspace, std::string_view name) {
  // With room for the worst case, the library allocates no result of its own.
  constexpr size_t kMostExpansion = 11;
  size_t size = name.size() * kMostExpansion;
  Span<uint8_t> room = allocate_span<uint8_t>(workspace, size);
  const uint8_t* result = u8_normalize(UNINORM_NFKC, reinterpret_cast<const uint8_t*>(name.data()),
                                       name.size(), room.data(), &size);
  CHECK(result == room.data());
  workspace.poll();
  return {reinterpret_cast<const char*>(result), size};
}

}  // namespace stockade::py::characters
