// TextBuffer: UTF-8 text built in a Workspace.
#pragma once

#include <concepts>
#include <string_view>

#include "interp/syntax/array.h"

namespace stockade::py {

class TextBuffer {
 public:
  explicit TextBuffer(Workspace& workspace) : bytes_(workspace) {}

  TextBuffer& operator<<(std::string_view text) {
    bytes_.append({text.data(), text.size()});
    return *this;
  }
  TextBuffer& operator<<(char byte) {
    bytes_.push(byte);
    return *this;
  }
  // In decimal.
  TextBuffer& operator<<(std::integral auto number) { return add_decimal(number); }
  // Surrogates are allowed.
  TextBuffer& add_code_point(char32_t code_point);
  // Padded with zeros to `width`.
  TextBuffer& add_hex(uint32_t number, int width, bool upper_case = false);

  size_t size() const { return bytes_.size(); }
  bool empty() const { return bytes_.empty(); }
  // Its data() is never null.
  std::string_view view() const { return empty() ? "" : std::string_view(bytes_.begin(), size()); }

 private:
  TextBuffer& add_decimal(int64_t number);

  Array<char> bytes_;
};

// Joins text, characters and integers: concat(workspace, "name '", name, "' on line ", line).
std::string_view concat(Workspace& workspace, const auto&... parts) {
  TextBuffer text(workspace);
  (text << ... << parts);
  return text.view();
}

}  // namespace stockade::py
