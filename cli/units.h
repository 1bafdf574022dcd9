// Sizes and durations as people type and read them.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace stockade::cli {

// Both throw std::invalid_argument, naming `option`. Only a true zero gives zero, which is no
// limit.
uint64_t parse_size(std::string_view option, std::string_view text);
std::chrono::nanoseconds parse_duration(std::string_view option, std::string_view text);

std::string format_size(uint64_t bytes);

}  // namespace stockade::cli
