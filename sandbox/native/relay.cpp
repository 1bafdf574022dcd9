// Each stream waits either to read a piece or to write it, so a slow reader slows the program.
#include "sandbox/native/relay.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <climits>

namespace stockade::sandbox {
namespace {

constexpr size_t kPieceSize = 64 << 10;
constexpr int kBackgroundCheckMilliseconds = 100;

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

Pipe make_pipe() {
  int ends[2];
  or_throw(pipe2(ends, O_CLOEXEC), "cannot make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

struct stat status_of(int descriptor) {
  struct stat status;
  or_throw(fstat(descriptor, &status), "cannot use a standard stream");
  return status;
}

bool gives_only_input(int descriptor) {
  const mode_t mode = status_of(descriptor).st_mode;
  return (S_ISREG(mode) || S_ISFIFO(mode)) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

bool are_one_file(const OutputTarget& first, const OutputTarget& second) {
  if (!std::holds_alternative<int>(first) || !std::holds_alternative<int>(second)) return false;
  const struct stat one = status_of(std::get<int>(first));
  const struct stat other = status_of(std::get<int>(second));
  return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

// Reading its terminal would stop a background job.
bool is_background_of(int terminal) {
  const pid_t foreground = tcgetpgrp(terminal);
  return foreground > 0 && foreground != getpgrp();
}

bool is_worth_retrying(ssize_t result) { return result < 0 && (errno == EINTR || errno == EAGAIN); }

}  // namespace

Relay::Relay(const NativeSettings& settings, const NativeJob& job)
    : settings_(settings), budget_(job.limits.output_bytes) {
  const bool must_count = job.is_confined || job.limits.output_bytes != 0;
  their_ends_[0] = connect_input(job.is_confined);
  their_ends_[1] = connect_output(outputs_[0], settings.output, must_count);
  // One pipe for both keeps their order.
  their_ends_[2] = must_count && are_one_file(settings.output, settings.error)
                       ? their_ends_[1]
                       : connect_output(outputs_[1], settings.error, must_count);
  for (Output& output : outputs_) {
    const int* descriptor = std::get_if<int>(output.target);
    if (job.is_confined && descriptor != nullptr && isatty(*descriptor) == 1) {
      output.filter.emplace();
    }
  }
  // No copy to 0, 1 or 2 may overwrite the source of another.
  for (int& end : their_ends_) {
    end = keep_for_them(Descriptor(
        or_throw(fcntl(end, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "cannot copy a descriptor")));
  }
}

int Relay::keep_for_them(Descriptor descriptor) {
  return made_for_them_.emplace_back(std::move(descriptor)).get();
}

int Relay::connect_input(bool is_confined) {
  if (const int* source = std::get_if<int>(&settings_.input)) {
    if (!is_confined || gives_only_input(*source)) return *source;
  } else {
    pending_input_ = std::get<std::string>(settings_.input);
  }
  Pipe pipe = make_pipe();
  fcntl(pipe.writer.get(), F_SETFL, O_NONBLOCK);
  input_pipe_ = std::move(pipe.writer);
  input_reader_ = std::move(pipe.reader);
  return input_reader_.get();
}

int Relay::connect_output(Output& output, const OutputTarget& target, bool must_count) {
  if (const int* descriptor = std::get_if<int>(&target)) {
    if (!must_count) return *descriptor;
    // A pipe that polls as writable takes PIPE_BUF bytes without blocking.
    if (!S_ISREG(status_of(*descriptor).st_mode)) output.largest_write = PIPE_BUF;
  }
  Pipe pipe = make_pipe();
  fcntl(pipe.reader.get(), F_SETFL, O_NONBLOCK);
  output.target = &target;
  output.pipe = std::move(pipe.reader);
  return keep_for_them(std::move(pipe.writer));
}

pollfd Relay::Output::awaited() const {
  if (pending.empty()) return {.fd = pipe.get(), .events = POLLIN};
  return {.fd = std::get<int>(*target), .events = POLLOUT};
}

pollfd Relay::awaited_for_input() const {
  const int* source = std::get_if<int>(&settings_.input);
  if (!input_pipe_ || source == nullptr || !pending_input_.empty()) {
    return {.fd = input_pipe_.get(), .events = POLLOUT};
  }
  return {.fd = is_background_of(*source) ? -1 : *source, .events = POLLIN};
}

bool Relay::wait(Span<pollfd> awaited, int milliseconds) const {
  const int ready = poll(awaited.data(), awaited.size(), milliseconds);
  if (ready < 0 && errno != EINTR) or_throw(ready, "cannot wait for the program");
  if (ready < 0 && settings_.on_signal) settings_.on_signal();
  return ready != 0;
}

bool Relay::step(int channel) {
  pollfd awaited[] = {outputs_[0].awaited(),
                      outputs_[1].awaited(),
                      awaited_for_input(),
                      {.fd = channel, .events = POLLIN}};
  wait(awaited, input_pipe_ && awaited[2].fd < 0 ? kBackgroundCheckMilliseconds : -1);
  if (awaited[0].revents != 0) advance(outputs_[0]);
  if (awaited[1].revents != 0) advance(outputs_[1]);
  if (awaited[2].revents != 0) advance_input();
  return awaited[3].revents != 0;
}

bool Relay::drain(std::optional<std::chrono::milliseconds> patience) {
  for (Output& output : outputs_) {
    // An unconfined program may have left a writer behind, so this stops at an empty pipe.
    while (output.pipe || !output.pending.empty()) {
      pollfd awaited[] = {output.awaited()};
      const int milliseconds =
          patience ? static_cast<int>(std::min<int64_t>(patience->count(), INT_MAX)) : -1;
      if (!wait(awaited, output.pending.empty() ? 0 : milliseconds)) break;
      if (awaited[0].revents != 0) advance(output);
    }
  }
  return outputs_[0].pending.empty() && outputs_[1].pending.empty();
}

void Relay::advance_input() {
  const int* source = std::get_if<int>(&settings_.input);
  if (!pending_input_.empty()) {
    const ssize_t count = write(input_pipe_.get(), pending_input_.data(), pending_input_.size());
    if (count > 0) pending_input_.remove_prefix(count);
    return;
  }
  input_piece_.resize(kPieceSize);
  const ssize_t count = source != nullptr ? read(*source, input_piece_.data(), kPieceSize) : 0;
  if (count > 0) {
    pending_input_ = std::string_view(input_piece_).substr(0, count);
  } else if (!is_worth_retrying(count)) {
    input_pipe_ = Descriptor();
  }
}

void Relay::advance(Output& output) {
  if (output.pending.empty()) return collect(output);
  const auto piece =
      std::string_view(output.pending).substr(output.delivered, output.largest_write);
  const ssize_t count = write(std::get<int>(*output.target), piece.data(), piece.size());
  if (is_worth_retrying(count)) return;
  if (count < 0) output.pipe = Descriptor();  // the program finds its own pipe broken
  if (count < 0 || (output.delivered += count) == output.pending.size()) {
    output.pending.clear();
    output.delivered = 0;
  }
}

void Relay::collect(Output& output) {
  char bytes[kPieceSize];
  const ssize_t count = read(output.pipe.get(), bytes, sizeof bytes);
  if (is_worth_retrying(count)) return;
  if (count <= 0) {
    output.pipe = Descriptor();
    if (output.filter) output.pending = output.filter->finish();
    return;
  }
  const std::string_view piece(bytes, std::min<uint64_t>(count, budget_.left));
  budget_.left -= piece.size();
  if (std::cmp_less(piece.size(), count)) budget_.has_refused = true;
  if (piece.empty()) return;
  if (const auto* sink = std::get_if<TextSink>(output.target)) return (*sink)(piece);
  output.pending = output.filter ? output.filter->filter(piece) : std::string(piece);
}

}  // namespace stockade::sandbox
