// One call into a jail, and its outcome. The same in-process and pooled.
//
// An "encoded" string is one value in the format of wire/format.h.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace stockade {

using Duration = std::chrono::nanoseconds;

// Zero is no limit. What is not set comes from the jail's own CallLimits.
struct CallLimits {
  std::optional<Duration> cpu = {};
  std::optional<Duration> time = {};
  std::optional<uint64_t> output_bytes = {};
  std::optional<uint64_t> max_calls = {};  // operations on the host's objects
};

// Zero is no limit.
struct JailLimits {
  uint64_t memory_bytes = 256 << 20;
  // Over the jail's life. Idle time does not count.
  std::optional<Duration> cpu = {};
  std::optional<Duration> time = {};
  // If nobody sets them, for the life or for a call: 10 s, 60 s, 64 MiB and any number of calls.
  CallLimits per_call = {};
  // The most that one encoded value from the jail may take. Past it the status is kOutput.
  uint64_t value_bytes = 64 << 20;
};

// What one side does to an object of the other's. The operands are one encoded tuple.
enum class Action : uint8_t {
  kCall,             // (a dict of keywords or None, positional arguments...)
  kGetAttribute,     // (name,)
  kSetAttribute,     // (name, value)
  kDeleteAttribute,  // (name,)
  kGetItem,          // (key,); a slice goes as kGetSlice
  kSetItem,          // (key, value)
  kDeleteItem,       // (key,)
  kGetSlice,         // (start, stop, step)
  kContains,         // (item,)
  kLength,           // (), as are those down to kStr
  kIterate,
  kNext,  // fails with StopIteration at the end
  kTruth,
  kHash,
  kRepr,
  kStr,
  kCompare,  // (0 to 5 for < <= == != > >=, other)
};

struct CallOptions {
  CallLimits limits = {};
  bool wants_value = true;
  bool wants_text = false;
  // Replaces what is left of standard input.
  std::optional<std::string_view> input = {};
  // Each takes the stream's bytes as they come, which are then not kept in the Turn.
  std::function<void(std::string_view)> on_output = {};
  std::function<void(std::string_view)> on_error_output = {};
  // Ends the call as kCancelled, from any thread, even before it starts. The jail lives on.
  std::stop_token stop = {};
  // Pooled jails only. Asked on the calling thread about 20 times a second while it waits, which
  // is the place to notice Ctrl-C. False cancels the call.
  std::function<bool()> keep_waiting = {};
};

enum class CallStatus : uint8_t {
  kOk,
  kError,  // the program's own exception, SystemExit included
  kMemory,
  kCpu,
  kTime,
  kOutput,  // too much printed, or too large a value
  kCalls,   // past max_calls
  kCancelled,
  kCrashed,  // the worker is dead, and so is the jail
};

// Texts from a jail are bounded, but may be any bytes.
struct CallError {
  CallStatus status = CallStatus::kError;
  std::string type = {};
  std::string base = {};  // the nearest builtin class, which may be `type` itself
  std::string message = {};
  std::string traceback = {};
};

struct Usage {
  Duration cpu{};
  Duration time{};
  uint64_t peak_memory_bytes = 0;  // over the jail's life
  uint64_t host_calls = 0;
};

struct Turn {
  std::optional<CallError> error;
  std::string value;  // encoded; empty after an error, or if it was not wanted
  std::string text;   // the value's repr, made in the jail and cut to a bounded length
  std::string output;
  std::string error_output;
  Usage usage;
  bool killed = false;  // by the backstop, so the jail is dead

  CallStatus status() const { return error ? error->status : CallStatus::kOk; }
};

}  // namespace stockade
