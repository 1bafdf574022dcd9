#include "interp/objects/numbers/parse.h"

#include "interp/objects/binary/bytes.h"
#include "interp/objects/text/str.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {

NumberScanner::NumberScanner(Vm& vm, std::string_view text) : vm_(vm), rest_(text) {
  while (unicode::is_ascii_space(peek())) advance();
  while (!at_end() && unicode::is_ascii_space(rest_.back())) {
    vm.poll_at(rest_.size());
    rest_.remove_suffix(1);
  }
}

bool NumberScanner::take(std::string_view lower_case) {
  for (size_t at = 0; at < lower_case.size(); ++at) {
    if (static_cast<char>(unicode::ascii_lower(peek(at))) != lower_case[at]) return false;
  }
  rest_.remove_prefix(lower_case.size());
  return true;
}

bool NumberScanner::take_sign() {
  char sign = peek();
  if (sign == '-' || sign == '+') advance();
  return sign == '-';
}

Result<std::string_view> ascii_number_text(Vm& vm, Value text) {
  Str* source = try_as<Str>(text);
  if (source == nullptr) return TRY(get_buffer(vm, text)).text();
  if (source->is_ascii()) return source->raw();
  Span<char> ascii = allocate_array<char>(vm, source->length());
  for (size_t at = 0; at < ascii.size(); ++at) {
    vm.poll_at(at);
    char32_t character = source->at(at);
    if (character >= 0x80) {
      int digit = unicode::decimal_value(character);
      character = digit >= 0 ? '0' + digit : unicode::is_space(character) ? ' ' : '?';
    }
    ascii[at] = static_cast<char>(character);
  }
  return std::string_view(ascii.data(), ascii.size());
}

}  // namespace stockade::py
