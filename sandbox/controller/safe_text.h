// Makes a program's bytes harmless to a terminal.
//
// Valid UTF-8 passes, and so do newline, carriage return and tab. Every other control character
// (C0, DEL and C1) and every invalid byte is spelled out, as in \x1b.
#pragma once

#include <string>
#include <string_view>

namespace stockade::sandbox {

class TerminalFilter {
 public:
  // A character that is cut off at the end waits for the next piece.
  std::string filter(std::string_view piece);
  // Gives up on any such character.
  std::string finish();

 private:
  std::string held_;
};

std::string safe_text(std::string_view text);

}  // namespace stockade::sandbox
