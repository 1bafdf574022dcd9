// StringScanner: finds where string literals, and the expressions in f-strings, end.
//
// An f-string is first read as Python 3.12 reads it, where its expressions may hold any string. One
// that does not end that way is wrong under either version, and is read as Python 3.11 reads it
// for the sake of the error message. So are all after it, which keeps the time linear.
#pragma once

#include <string_view>

#include "interp/syntax/pacer.h"

namespace stockade::py::syntax {

inline constexpr size_t kMostBrackets = 200;

struct StringPrefix {
  bool raw = false;
  bool bytes = false;
  bool formatted = false;
  bool valid = true;

  static StringPrefix of(std::string_view letters);
};

// The one or three quotes at `start`, which lies in text that ends with a NUL.
std::string_view opening_quotes(const char* start);

// The bracket that closes `opening`.
constexpr char closing_bracket(char opening) {
  return opening == '(' ? ')' : opening == '[' ? ']' : '}';
}

class StringScanner {
 public:
  struct Stop {
    const char* at;
    bool closed;
  };
  struct ExpressionEnd {
    const char* at;
    std::string_view error = {};
    bool is_empty = false;
  };

  // Nothing at or past `end` is taken, but the text goes on to a NUL.
  StringScanner(Workspace& workspace, const char* end)
      : workspace_(workspace), pacer_(workspace), end_(end) {}

  // Stops after the closing quotes, or at the line end or text end that came first.
  Stop skip_string(const char* start, StringPrefix prefix);
  // Stops at the '=', '!', ':' or '}' that follows the expression of a replacement field.
  ExpressionEnd skip_expression(const char* start);

 private:
  static constexpr int kDeepestNesting = 150;

  bool closes(const char* at, std::string_view quotes) const;
  Stop skip_plain(const char* at, std::string_view quotes);
  Stop skip_formatted(const char* at, std::string_view quotes, bool raw);
  const char* skip_escape(const char* at, bool raw);

  Workspace& workspace_;
  Pacer pacer_;
  const char* end_;
  int nesting_ = 0;
  bool found_broken_ = false;
};

}  // namespace stockade::py::syntax
