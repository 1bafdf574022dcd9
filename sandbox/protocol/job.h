// What a worker is asked to run, and how that ended. Nothing here is particular to one language.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stockade::sandbox {

// Zero is no limit.
struct Limits {
  uint64_t memory_bytes = 256 << 20;
  std::chrono::nanoseconds cpu = std::chrono::seconds(10);
  std::chrono::nanoseconds time = std::chrono::seconds(60);
  uint64_t output_bytes = 64 << 20;
};

enum class Entry : uint8_t {
  kScript,  // `program` is a path in the virtual tree
  kCode,    // `program` is source text
  kModule,  // `program` is a module's name
  kInput,   // the source text is on standard input
  kPrompt,  // statements come from read_line, and the limits apply to each
  kCalls,   // the worker belongs to a pool: see calls.h
};

struct Job {
  Entry entry = Entry::kCode;
  std::string program;
  std::vector<std::string> arguments;    // the program's own name first
  std::vector<std::string> environment;  // NAME=VALUE
  std::vector<std::string> search_path;
  Limits limits;
  bool profile = false;
};

enum class Status : uint8_t { kOk, kError, kMemory, kCpu, kWall, kOutput, kCrashed };

struct ErrorReport {
  std::string type;
  std::string message;
  std::string traceback;
  bool is_shown = false;  // the program has written it to its standard error
};

// The worker's own account of the end.
struct Ending {
  Status status = Status::kOk;
  int exit_code = 0;  // counts only with Status::kError
  std::optional<ErrorReport> error;
  uint64_t peak_memory_bytes = 0;
};

// One stack, outermost frame first.
struct Sample {
  uint64_t weight = 1;
  std::vector<std::string> guest_frames;
  std::vector<uint64_t> native_frames;  // offsets into the worker's executable
};

// Longer texts lose their middle when they are encoded, and refused when they are decoded.
inline constexpr size_t kLongestErrorText = 64 << 10;

std::string encode(const Job& job);
std::string encode(const Ending& ending);
std::string encode(const Sample& sample);

// Each gives nothing for bytes that encode() cannot have made.
std::optional<Job> decode_job(std::string_view bytes);
std::optional<Ending> decode_ending(std::string_view bytes);
std::optional<Sample> decode_sample(std::string_view bytes);

}  // namespace stockade::sandbox
