// Relay: carries a native program's standard streams, and counts its output.
//
// A confined program never holds a terminal or a socket of the host's, only pipes and a read-only
// input file. An unconfined one gets the host's own descriptors unless its output must be counted.
#pragma once

#include <poll.h>

#include <array>
#include <chrono>

#include "sandbox/native/native_program.h"
#include "sandbox/vfs/descriptor.h"

namespace stockade::sandbox {

class Relay {
 public:
  Relay(const NativeSettings& settings, const NativeJob& job);

  // What the program gets as descriptors 0 to 2, until close_their_ends().
  const std::array<int, 3>& their_ends() const { return their_ends_; }
  void close_their_ends() { made_for_them_.clear(); }

  // Waits until it can move something, and does. True once `channel` is readable.
  bool step(int channel);
  // Delivers what is left in the pipes. A reader that takes nothing for `patience` loses the rest,
  // and then the result is false.
  bool drain(std::optional<std::chrono::milliseconds> patience);
  bool is_over_budget() const { return budget_.has_refused; }

 private:
  struct Output {
    const OutputTarget* target = nullptr;
    Descriptor pipe;
    std::string pending;
    size_t delivered = 0;  // of `pending`
    size_t largest_write = SIZE_MAX;
    std::optional<TerminalFilter> filter;

    pollfd awaited() const;
  };

  int keep_for_them(Descriptor descriptor);
  int connect_input(bool is_confined);
  int connect_output(Output& output, const OutputTarget& target, bool must_count);
  pollfd awaited_for_input() const;
  void advance_input();
  void advance(Output& output);
  void collect(Output& output);
  bool wait(Span<pollfd> awaited, int milliseconds) const;

  const NativeSettings& settings_;
  OutputBudget budget_;
  std::array<int, 3> their_ends_{};
  std::vector<Descriptor> made_for_them_;
  std::array<Output, 2> outputs_;
  Descriptor input_pipe_;
  Descriptor input_reader_;  // so that writing to the pipe never raises SIGPIPE
  std::string input_piece_;
  std::string_view pending_input_;
};

}  // namespace stockade::sandbox
