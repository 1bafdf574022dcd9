// Sizes as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace stockade {

// Such as "4096", "64M" or "1.5GiB". k, m, g and t, in either case and with or without b or ib, are
// powers of 1024. It allocates nothing, so malloc itself can use it.
std::optional<uint64_t> parse_size(std::string_view text);

}  // namespace stockade
