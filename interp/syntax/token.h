// Python's tokens.
#pragma once

#include <string_view>

#include "interp/syntax/workspace.h"

namespace stockade::py::syntax {

// clang-format off
#define STOCKADE_KEYWORDS(X)                                                                       \
  X(False, "False") X(None, "None") X(True, "True") X(And, "and") X(As, "as") X(Assert, "assert")  \
  X(Async, "async") X(Await, "await") X(Break, "break") X(Class, "class") X(Continue, "continue")  \
  X(Def, "def") X(Del, "del") X(Elif, "elif") X(Else, "else") X(Except, "except")                  \
  X(Finally, "finally") X(For, "for") X(From, "from") X(Global, "global") X(If, "if")              \
  X(Import, "import") X(In, "in") X(Is, "is") X(Lambda, "lambda") X(Nonlocal, "nonlocal")          \
  X(Not, "not") X(Or, "or") X(Pass, "pass") X(Raise, "raise") X(Return, "return") X(Try, "try")    \
  X(While, "while") X(With, "with") X(Yield, "yield")

#define STOCKADE_AS_ENUM(name, text) name,
enum class Tok : uint8_t {
  End, Newline, Indent, Dedent, Name, Number, String, TypeComment,
  LParen, RParen, LBracket, RBracket, LBrace, RBrace,
  Colon, Comma, Semicolon, Dot, Ellipsis, Arrow, Equal, Walrus, Tilde,
  // In the order of ast::Operator.
  Plus, Minus, Star, At, Slash, Percent, DoubleStar, LShift, RShift, Bar, Caret, Ampersand,
  DoubleSlash,
  AugmentedAssign,  // one of those, then '='
  // In the order of ast::CompareOperator.
  EqualEqual, NotEqual, Less, LessEqual, Greater, GreaterEqual,
  Unknown,
  STOCKADE_KEYWORDS(STOCKADE_AS_ENUM)
};
#undef STOCKADE_AS_ENUM
// clang-format on

// The member of an enumeration that is in the same order as the tokens from `first` on.
template <class Enumeration>
constexpr Enumeration enumerator(Tok kind, Tok first) {
  return static_cast<Enumeration>(static_cast<int>(kind) - static_cast<int>(first));
}

// The column of End, Indent and Dedent. Python reports it as offset 0.
inline constexpr uint32_t kNoColumn = UINT32_MAX;

struct Token {
  Tok kind;
  Tok operation;  // of an AugmentedAssign
  uint8_t depth;  // brackets open after it
  bool decoded;   // a String that has given its warnings
  uint32_t size;
  const char* start;
  SourceRange range;

  std::string_view text() const { return {start, size}; }
};

// From the start of `first` to the end of `last`.
constexpr SourceRange join(SourceRange first, SourceRange last) {
  return {first.line, first.column, last.end_line, last.end_column};
}

}  // namespace stockade::py::syntax
