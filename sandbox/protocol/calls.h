// The records between a pooled worker and its controller. docs/protocol.md is the reference.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "calls/entry.h"

namespace stockade::sandbox {

// Comes with a jail's first entry.
struct Setup {
  uint64_t memory_bytes = 0;
  std::vector<std::string> environment = {};
  std::vector<std::string> search_path = {};
};

std::string encode(const stockade::Entry& entry, const Setup* setup);
std::string encode(const HostReply& reply);
// Its error, text and usage. The value travels apart.
std::string encode(Turn turn);

// The worker trusts its controller, so these stop the process if the bytes are malformed.
// The entry points into them.
stockade::Entry decode_entry(std::string_view bytes, std::optional<Setup>& setup);
HostReply decode_host_reply(std::string_view bytes);

// False for bytes that encode() cannot have made.
bool decode_turn(std::string_view bytes, Turn& turn);

}  // namespace stockade::sandbox
