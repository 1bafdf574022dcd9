// A UTF-8 checker that escapes what it does not accept.
#include "sandbox/controller/safe_text.h"

#include <fmt/format.h>

#include <utility>

namespace stockade::sandbox {
namespace {

// The length of the character that `lead` begins, or zero if it begins no harmless one.
size_t length_from(unsigned char lead) {
  if (lead == '\n' || lead == '\r' || lead == '\t' || (lead >= ' ' && lead <= '~')) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  return 2 + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
}

// The second byte rules out C1 controls, overlong forms, surrogates and what is past U+10FFFF.
bool continues(std::string_view so_far, unsigned char byte) {
  if (byte < 0x80 || byte > 0xbf) return false;
  if (so_far.size() > 1) return true;
  switch (static_cast<unsigned char>(so_far[0])) {
    case 0xc2:
    case 0xe0:
      return byte >= 0xa0;
    case 0xed:
      return byte < 0xa0;
    case 0xf0:
      return byte >= 0x90;
    case 0xf4:
      return byte < 0x90;
    default:
      return true;
  }
}

}  // namespace

std::string TerminalFilter::filter(std::string_view piece) {
  std::string safe;
  for (const char byte : piece) {
    if (!held_.empty() && !continues(held_, byte)) safe += finish();
    held_ += byte;
    const size_t length = length_from(held_[0]);
    if (length == 0) {
      safe += finish();
    } else if (held_.size() == length) {
      safe += std::exchange(held_, {});
    }
  }
  return safe;
}

std::string TerminalFilter::finish() {
  std::string escaped;
  for (const unsigned char byte : std::exchange(held_, {})) {
    escaped += fmt::format("\\x{:02x}", byte);
  }
  return escaped;
}

std::string safe_text(std::string_view text) {
  TerminalFilter filter;
  const std::string safe = filter.filter(text);
  return safe + filter.finish();
}

}  // namespace stockade::sandbox
