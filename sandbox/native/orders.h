// What passes between a host and its keeper, over a stream socket that only they hold.
//
// The host sends Orders, and then single bytes: a signal for the program, or kStopForOutput. The
// keeper answers with one Verdict. If the host hangs up, the keeper ends the program.
#pragma once

#include <optional>
#include <string>

#include "sandbox/native/native_program.h"

namespace stockade::sandbox {

inline constexpr char kKeeperName[] = "stockade-keeper";
inline constexpr char kStopForOutput = 0;

struct Orders {
  NativeJob job;
  std::string program;  // an absolute path
  std::string library;  // the drop-in malloc, or empty for none
  std::string temporary_folder;
  std::vector<std::string> inherited_environment;
  int landlock_version = 0;
  bool input_is_terminal = false;
};

struct Verdict {
  std::string failure;  // why the program never ran; if there is one, the rest means nothing
  Status status = Status::kOk;
  std::string message;
  int wait_status = 0;
  bool killed = false;
  std::chrono::nanoseconds cpu{};
  std::chrono::nanoseconds wall{};
  uint64_t peak_memory_bytes = 0;
  uint64_t peak_resident_bytes = 0;
};

// A peer that has gone is no error for the sender, and gives the receiver nothing.
void send_orders(int channel, const Orders& orders);
void send_verdict(int channel, const Verdict& verdict);
std::optional<Orders> receive_orders(int channel);
std::optional<Verdict> receive_verdict(int channel);

}  // namespace stockade::sandbox
