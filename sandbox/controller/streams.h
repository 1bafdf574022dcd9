// The program's standard streams. They wait through the supervisor, so none blocks the backstop.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "sandbox/controller/safe_text.h"
#include "sandbox/controller/supervisor.h"
#include "sandbox/vfs/file_system.h"

namespace stockade::sandbox {

using TextSink = std::function<void(std::string_view)>;
// A real descriptor, which stays the caller's, or the whole of the input.
using InputSource = std::variant<int, std::string>;
// A real descriptor, which stays the caller's, or a function that takes each piece.
using OutputTarget = std::variant<int, TextSink>;

class Stream : public File {
 public:
  Result<FileStatus> stat() override;
  bool is_stream() const override { return true; }
  bool is_terminal() const override { return is_terminal_; }

 protected:
  Stream(Supervisor& supervisor, const int* descriptor);

  Supervisor& supervisor_;

 private:
  bool is_terminal_;
};

class InputStream : public Stream {
 public:
  // `copy`, if set, gets all that is read.
  InputStream(Supervisor& supervisor, const InputSource& source, const TextSink& copy)
      : Stream(supervisor, std::get_if<int>(&source)), source_(source), copy_(copy) {}

  Result<size_t> read(int64_t offset, Span<char> into) override;
  // As read, but for keys that are not yet input.
  Result<size_t> read_uncopied(Span<char> into);
  void rewind() { text_position_ = 0; }

 private:
  const InputSource& source_;
  const TextSink& copy_;
  size_t text_position_ = 0;
  Descriptor own_terminal_;
};

// What standard output and error may still take between them.
struct OutputBudget {
  explicit OutputBudget(uint64_t limit) : left(limit == 0 ? UINT64_MAX : limit) {}

  uint64_t left;
  bool has_refused = false;
};

class OutputStream : public Stream {
 public:
  // What write fails with past the limit.
  static constexpr int kOverBudget = EOWNERDEAD;

  OutputStream(Supervisor& supervisor, const OutputTarget& target, OutputBudget& budget);

  Result<size_t> read(int64_t offset, Span<char> into) override { return fail(EBADF); }
  Result<size_t> write(int64_t offset, std::string_view bytes) override;
  // As write, but outside the budget.
  Result<size_t> deliver(std::string_view bytes);

 private:
  Result<size_t> write_descriptor(int descriptor, std::string_view bytes);

  const OutputTarget& target_;
  OutputBudget& budget_;
  TerminalFilter filter_;
  bool can_block_ = true;
  bool has_stalled_ = false;
};

}  // namespace stockade::sandbox
