// A number, an optional power, and an optional unit.
#include "accounting/size.h"

#include <charconv>
#include <cmath>

namespace stockade {
namespace {

bool skip_letter(std::string_view& text, char lower_case) {
  if (text.empty() || (text.front() | ' ') != lower_case) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

std::optional<uint64_t> parse_size(std::string_view text) {
  double number = 0;
  auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<size_t>(end - text.data()));

  double scale = 1;
  for (char power : {'k', 'm', 'g', 't'}) {
    scale *= 1024;
    if (!skip_letter(text, power)) continue;
    number *= scale;
    if (text.size() == 2) skip_letter(text, 'i');
    break;
  }
  skip_letter(text, 'b');
  if (!text.empty() || std::signbit(number) || !(number < 0x1p63)) return std::nullopt;
  return static_cast<uint64_t>(std::ceil(number));  // up, since zero means no limit
}

}  // namespace stockade
