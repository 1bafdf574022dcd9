// The numbers in the code that `re._compiler` writes, as `re._constants` assigns them.
#pragma once

#include <cstdint>

#include "base/span.h"

namespace stockade::py::sre {

using Words = Span<const uint32_t>;

inline constexpr int64_t kMagic = 20220615;
inline constexpr uint32_t kUnbounded = UINT32_MAX;
inline constexpr int64_t kMostGroups = INT32_MAX / 2;

// clang-format off
enum class Opcode : uint32_t {
  Failure, Success, Any, AnyAll, Assert, AssertNot, At, Branch, Category, Charset, BigCharset,
  GroupRef, GroupRefExists, In, Info, Jump, Literal, Mark, MaxUntil, MinUntil, NotLiteral, Negate,
  Range, Repeat, RepeatOne, Subpattern, MinRepeatOne, AtomicGroup, PossessiveRepeat,
  PossessiveRepeatOne,
  GroupRefIgnore, InIgnore, LiteralIgnore, NotLiteralIgnore,
  GroupRefLocaleIgnore, InLocaleIgnore, LiteralLocaleIgnore, NotLiteralLocaleIgnore,
  GroupRefUnicodeIgnore, InUnicodeIgnore, LiteralUnicodeIgnore, NotLiteralUnicodeIgnore,
  RangeUnicodeIgnore,
};

enum class Anchor : uint32_t {
  Beginning, BeginningLine, BeginningString, Boundary, NonBoundary, End, EndLine, EndString,
  LocaleBoundary, LocaleNonBoundary, UnicodeBoundary, UnicodeNonBoundary,
};

// Each has an even number, and its opposite has the next.
enum class Category : uint32_t {
  Digit = 0, Space = 2, Word = 4, LineBreak = 6, LocaleWord = 8,
  UnicodeDigit = 10, UnicodeSpace = 12, UnicodeWord = 14, UnicodeLineBreak = 16,
};
// clang-format on
inline constexpr uint32_t kCategoryCount = 18;

}  // namespace stockade::py::sre
