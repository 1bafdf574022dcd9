// Tokenizer: source text to tokens, one at a time. It also places errors, as it knows the lines.
//
// Which of two errors Python reports depends on how far its tokenizer had read, so this one reads
// no further ahead than it is asked to.
#pragma once

#include "interp/syntax/array.h"
#include "interp/syntax/parser.h"
#include "interp/syntax/string_scanner.h"
#include "interp/syntax/token.h"

namespace stockade::py::syntax {

// Text whose lines end with '\n', followed by its only NUL.
struct SourceText {
  std::string_view text;
  // Where it starts in the file, if it is the expression of an f-string's field.
  uint32_t line = 1;
  uint32_t column = 0;
  bool is_field = false;
  bool silent = false;  // its warnings have been given before
};

class Tokenizer {
 public:
  // Offsets count bytes from 1.
  struct Place {
    uint32_t line;
    int32_t offset;
    uint32_t end_line;
    int32_t end_offset;

    static Place of(SourceRange range) {
      return {range.line, static_cast<int32_t>(range.column + 1), range.end_line,
              static_cast<int32_t>(range.end_column + 1)};
    }
  };

  Tokenizer(Workspace& workspace, const SourceText& source, const ParseOptions& options);

  Token next();

  // Whether more text could have changed the last token or error.
  bool reached_end() const { return reached_end_; }
  bool only_comments_remain();
  Span<ast::TypeIgnore*> type_ignores() const { return type_ignores_.span(); }

  [[noreturn]] void fail(SyntaxError::Kind kind, Place place, std::string_view message) const;
  // From the start of `range` to the last byte read.
  Place place_from(SourceRange range) const;
  Place place_of(const Token& token) const;
  // Throws if the rest of the text has an error that explains one at `line` better.
  void check_rest(uint32_t line);

 private:
  static constexpr size_t kMostIndents = 100;
  // A Malformed token outranks an earlier error of the parser's; Layout does not.
  enum class Failure : uint8_t { None, Malformed, Layout };
  struct Indentation {
    uint64_t wide;    // with tab stops every 8 columns
    uint64_t narrow;  // with tabs of one column
  };
  struct Bracket {
    char symbol;
    uint32_t line;
    uint32_t column;
  };

  Token scan();
  Token finish(Tok kind) const;
  Token marker(Tok kind) const;
  uint32_t column_of(const char* at) const;
  void enter_line();
  void continue_line();
  // Returns whether the line holds no code.
  bool read_indentation();
  void change_indentation(Indentation found);
  bool scan_comment();
  Token scan_word();
  Tok adjust_async_keyword(Tok kind);
  void check_unicode_name();
  Token scan_string(StringPrefix prefix);
  Token scan_operator();
  Token open_bracket(Tok kind);
  Token close_bracket(Tok kind);

  // tokenize_numbers.cpp
  Token scan_number();
  Token scan_radix_number(int radix, std::string_view name);
  void skip_decimal_digits();
  Token end_number(std::string_view name);

  std::string_view line_text(uint32_t line) const;
  [[noreturn]] void throw_error(SyntaxError::Kind kind, Place place, std::string_view text,
                                std::string_view message) const;
  [[noreturn]] void fail_malformed(std::string_view message, const char* from, const char* to);
  [[noreturn]] void fail_malformed(std::string_view message) {
    fail_malformed(message, cursor_ - 1, cursor_ - 1);
  }
  [[noreturn]] void fail_layout(SyntaxError::Kind kind, Place place, std::string_view message);
  [[noreturn]] void fail_at_end();
  Place whole_line() const;

  Workspace& workspace_;
  const SourceText source_;
  const ParseOptions& options_;
  Pacer pacer_;
  StringScanner strings_;
  const char* const end_;
  const char* cursor_;
  const char* token_start_;
  const char* line_start_;
  uint32_t line_;
  bool at_line_start_ = true;
  bool reached_end_ = false;
  bool owes_final_newline_ = false;
  Failure failure_ = Failure::None;
  int pending_indents_ = 0;  // negative for dedents
  Array<Indentation> indents_;
  Array<Bracket> brackets_;
  Array<ast::TypeIgnore*> type_ignores_;
  // Before Python 3.7, `async` and `await` are keywords only in an `async def`.
  size_t async_def_indents_ = SIZE_MAX;
};

}  // namespace stockade::py::syntax
