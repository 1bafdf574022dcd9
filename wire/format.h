// The encoding of a value that crosses between a jail and its host. docs/protocol.md is the
// reference.
//
// A value is a tag and what follows it. A tag with kKept set also gives its value the next free
// index, from 0, and kBack names that value again: so sharing and cycles cost nothing to expand.
// A container gets its index before its items are read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace stockade::wire {

// "n" is an unsigned LEB128 number, "z" a zigzag one, "s" an n and that many bytes.
enum class Tag : uint8_t {
  kNone,
  kFalse,
  kTrue,
  kInt,          // z
  kPositiveBig,  // s: the magnitude, least significant byte first
  kNegativeBig,  // s: the same
  kFloat,        // 8 bytes
  kComplex,      // 16 bytes
  kAscii,        // s
  kText,         // s: UTF-8, in which a surrogate is written as any other code point
  kBytes,        // s
  kByteArray,    // s
  kTuple,        // n, then n values
  kList,
  kSet,
  kFrozenSet,
  kDict,            // n, then n keys each followed by its value
  kDate,            // n year, month, day
  kTime,            // n hour, minute, second, microsecond, flags; if aware, z offset and s name
  kDateTime,        // a date, then a time
  kTimeDelta,       // z days, n seconds, microseconds
  kDecimal,         // s: as str() gives it
  kHostReference,   // n id, n traits, s type name
  kGuestReference,  // the same
  kBack,            // n index
};
inline constexpr uint8_t kKept = 0x80;

// Containers nest no deeper than this, so either side may recurse.
inline constexpr size_t kDeepest = 500;

struct Date {
  uint32_t year = 1, month = 1, day = 1;
};

struct Time {
  uint32_t hour = 0, minute = 0, second = 0, microsecond = 0;
  bool fold = false;
  // A time zone crosses as the fixed offset that it gives for this value.
  bool is_aware = false;
  int64_t offset_microseconds = 0;
  std::string_view zone_name = {};  // UTF-8; empty for the offset's usual name
};

struct TimeDelta {
  int64_t days = 0;
  uint32_t seconds = 0, microseconds = 0;
};

// An object that stays where it is. Its owner picks the id. Whoever sends a reference home need
// fill in only that.
struct Reference {
  static constexpr uint32_t kCallable = 1;
  static constexpr uint32_t kAsync = 2;  // calling it makes a coroutine, which asks when awaited

  uint64_t id = 0;
  uint32_t traits = 0;
  std::string_view type_name = {};  // UTF-8; for a function, its own name
};

}  // namespace stockade::wire
