// The messages between a worker and its controller. docs/protocol.md is the reference.
//
// Every message has one shape: an operation, three numbers and two byte strings.
#pragma once

#include <array>
#include <csignal>
#include <cstdint>
#include <string_view>

namespace stockade::sandbox {

inline constexpr int64_t kProtocolVersion = 1;

// The signature has a letter for each field that a request uses, in the order that a person reads:
// p a path whose last link is followed, l a path whose last link is not, t text, b data,
// n a number, o a number best read in octal. Strings and numbers each fill their fields in order.
#define STOCKADE_OPERATIONS(X)             \
  X(kStart, "start", "nnb")                \
  X(kFinish, "finish", "b")                \
  X(kSample, "sample", "b")                \
  X(kOpen, "open", "poo")                  \
  X(kClose, "close", "n")                  \
  X(kRead, "read", "nn")                   \
  X(kWrite, "write", "nb")                 \
  X(kSeek, "seek", "nnn")                  \
  X(kTruncate, "truncate", "nn")           \
  X(kDup, "dup", "nn")                     \
  X(kIsTerminal, "isatty", "n")            \
  X(kFileStat, "fstat", "n")               \
  X(kReadDirectory, "read_directory", "n") \
  X(kStat, "stat", "p")                    \
  X(kLinkStat, "lstat", "l")               \
  X(kAccess, "access", "po")               \
  X(kMakeDirectory, "mkdir", "lo")         \
  X(kRemoveDirectory, "rmdir", "l")        \
  X(kUnlink, "unlink", "l")                \
  X(kRename, "rename", "ll")               \
  X(kChangeMode, "chmod", "po")            \
  X(kChangeTimes, "utime", "pnn")          \
  X(kSymlink, "symlink", "tl")             \
  X(kReadLink, "readlink", "l")            \
  X(kChangeDirectory, "chdir", "p")        \
  X(kWorkingDirectory, "getcwd", "")       \
  X(kRandom, "random", "n")                \
  X(kReadLine, "read_line", "ttn")         \
  X(kReady, "ready", "")                   \
  X(kEnter, "enter", "nb")                 \
  X(kReturn, "return", "nbb")              \
  X(kReset, "reset", "")                   \
  X(kMore, "more", "")                     \
  X(kPart, "part", "nb")                   \
  X(kAsk, "ask", "nnnb")                   \
  X(kAwait, "await", "n")                  \
  X(kAbandon, "abandon", "n")              \
  X(kRelease, "release", "b")

#define STOCKADE_AS_ENUM(constant, name, signature) constant,
enum class Operation : uint32_t { STOCKADE_OPERATIONS(STOCKADE_AS_ENUM) };
#undef STOCKADE_AS_ENUM

struct OperationInfo {
  std::string_view name;
  std::string_view signature;
};

#define STOCKADE_AS_INFO(constant, name, signature) {name, signature},
inline constexpr OperationInfo kOperations[] = {STOCKADE_OPERATIONS(STOCKADE_AS_INFO)};
#undef STOCKADE_AS_INFO

constexpr const OperationInfo& info_of(Operation operation) {
  return kOperations[static_cast<uint32_t>(operation)];
}

// The most bytes in one message, both strings together.
inline constexpr size_t kPayloadCapacity = 1 << 20;
// The most that one read or write moves: it stays in the cache, and limits are polled in between.
inline constexpr size_t kLargestTransfer = 256 << 10;
inline constexpr size_t kLongestPath = 4096;
inline constexpr size_t kLongestName = 255;

// A reply repeats the request's operation. Its numbers are the result (or -errno), the CPU
// nanoseconds that the controller has spent on the worker since it last said, and a set of flags.
struct Message {
  Operation operation{};
  std::array<int64_t, 3> numbers{};
  std::array<std::string_view, 2> strings{};
};

inline constexpr int64_t kOutputSpent = 1;  // a reply flag: the output limit refused this write

// The first string of a reply to stat, lstat and fstat.
struct FileStatus {
  uint32_t mode = 0;
  uint32_t links = 1;
  uint64_t device = 0;
  uint64_t inode = 0;
  int64_t size = 0;
  int64_t accessed_ns = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;
};
static_assert(std::has_unique_object_representations_v<FileStatus>, "padding would leak memory");

// The descriptors that a worker starts with. It has no others.
inline constexpr int kLifelineDescriptor = 2;
inline constexpr int kDoorbellDescriptor = 3;
inline constexpr int kMailboxDescriptor = 4;

// With one of these as its argument, the worker's program is a template: see pool/forker.h.
inline constexpr char kPreloadedTemplate[] = "--preloaded-template";
inline constexpr char kBareTemplate[] = "--bare-template";

inline constexpr int kKeyboardSignal = SIGUSR1;  // how the controller passes on Ctrl-C
inline constexpr int kStopSignal = SIGUSR2;      // makes the worker look at Mailbox::stop
inline constexpr int kCannotStart = 125;         // the exit code of a worker that ran nothing

}  // namespace stockade::sandbox
