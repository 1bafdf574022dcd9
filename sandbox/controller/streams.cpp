// The descriptors are shared with other processes, so they are polled and never made non-blocking.
#include "sandbox/controller/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <climits>

namespace stockade::sandbox {
namespace {

// How long a slow reader gets to take what was written before a limit. Less than the time margin.
constexpr std::chrono::milliseconds kPatience{500};

}  // namespace

Stream::Stream(Supervisor& supervisor, const int* descriptor)
    : supervisor_(supervisor), is_terminal_(descriptor != nullptr && isatty(*descriptor) == 1) {}

Result<FileStatus> Stream::stat() {
  return FileStatus{.mode = (is_terminal() ? S_IFCHR : S_IFIFO) | 0600U};
}

Result<size_t> InputStream::read(int64_t offset, Span<char> into) {
  if (!copy_) return read_uncopied(into);
  std::string piece(into.size(), 0);  // `into` is the worker's to rewrite
  piece.resize(OR_RETURN(read_uncopied({piece.data(), piece.size()})));
  copy_(piece);
  return piece.copy(into.data(), into.size());
}

Result<size_t> InputStream::read_uncopied(Span<char> into) {
  if (into.empty()) return 0;
  if (const auto* text = std::get_if<std::string>(&source_)) {
    const size_t count = text->copy(into.data(), into.size(), text_position_);
    text_position_ += count;
    return count;
  }
  int descriptor = std::get<int>(source_);
  // Ctrl-C throws away what was typed, even between poll and read. So a terminal is opened again,
  // where that is allowed, for a non-blocking mode that no other process shares.
  if (is_terminal() && !own_terminal_) {
    const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
    own_terminal_ = Descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  }
  if (own_terminal_) descriptor = own_terminal_.get();
  for (;;) {
    OR_RETURN(is_terminal() ? supervisor_.wait_for_person(descriptor)
                            : supervisor_.wait_for(descriptor, POLLIN));
    const Result<ssize_t> count = checked(::read(descriptor, into.data(), into.size()));
    if (count || count.error() != EAGAIN) return count;
  }
}

OutputStream::OutputStream(Supervisor& supervisor, const OutputTarget& target, OutputBudget& budget)
    : Stream(supervisor, std::get_if<int>(&target)), target_(target), budget_(budget) {
  struct stat status;
  if (const int* descriptor = std::get_if<int>(&target)) {
    can_block_ = fstat(*descriptor, &status) != 0 || !S_ISREG(status.st_mode);
  }
}

Result<size_t> OutputStream::write(int64_t offset, std::string_view bytes) {
  if (budget_.left == 0) {
    budget_.has_refused = true;
    return fail(kOverBudget);
  }
  const size_t count = OR_RETURN(deliver(bytes.substr(0, budget_.left)));
  budget_.left -= count;
  return count;
}

Result<size_t> OutputStream::deliver(std::string_view bytes) {
  if (const auto* sink = std::get_if<TextSink>(&target_)) {
    (*sink)(bytes);
    return bytes.size();
  }
  const int descriptor = std::get<int>(target_);
  if (!is_terminal()) return write_descriptor(descriptor, bytes);
  OR_RETURN(write_descriptor(descriptor, filter_.filter(bytes)));
  return bytes.size();
}

Result<size_t> OutputStream::write_descriptor(int descriptor, std::string_view bytes) {
  size_t done = 0;
  while (done < bytes.size()) {
    // A pipe that polls as writable takes PIPE_BUF bytes without blocking.
    const std::string_view piece = bytes.substr(done, can_block_ ? PIPE_BUF : bytes.size());
    Result<> ready;
    if (can_block_) {
      ready =
          supervisor_.wait_for(descriptor, POLLOUT, has_stalled_ ? kPatience.zero() : kPatience);
      has_stalled_ = !ready;
    }
    const Result<ssize_t> count =
        ready ? checked(::write(descriptor, piece.data(), piece.size())) : fail(ready.error());
    if (count) {
      done += *count;
    } else if (count.error() != EAGAIN) {
      return done > 0 ? Result<size_t>(done) : fail(count.error());
    }
  }
  return done;
}

}  // namespace stockade::sandbox
