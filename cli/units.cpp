// A quantity is a decimal number, and perhaps a unit.
#include "cli/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "accounting/size.h"

namespace stockade::cli {
namespace {

// Leaves room to add and to scale a limit without overflow.
constexpr double kLargest = 0x1p60;

uint64_t checked_amount(std::string_view option, std::string_view text,
                        std::optional<double> amount, std::string_view expected) {
  const auto refuse = [&](std::string_view why) {
    return std::invalid_argument(fmt::format("{}: '{}' {}", option, text, why));
  };
  if (text.starts_with('-')) throw refuse("is negative; use 0 for no limit");
  if (!amount) throw refuse(fmt::format("is not {}", expected));
  if (*amount > kLargest) throw refuse("is too large; use 0 for no limit");
  return *amount == 0 ? 0 : std::max<uint64_t>(1, std::llround(*amount));
}

std::optional<double> nanoseconds_in(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const std::string_view unit(end, text.end());
  if (error != std::errc() || std::isnan(number)) return std::nullopt;
  if (unit.empty() || unit == "s") return number * 1e9;
  if (unit == "ms") return number * 1e6;
  return std::nullopt;
}

}  // namespace

uint64_t parse_size(std::string_view option, std::string_view text) {
  return checked_amount(option, text, stockade::parse_size(text),
                        "a size, such as 65536, 512k, 64M or 2G");
}

std::chrono::nanoseconds parse_duration(std::string_view option, std::string_view text) {
  return std::chrono::nanoseconds(checked_amount(option, text, nanoseconds_in(text),
                                                 "a number of seconds, such as 10, 0.5 or 250ms"));
}

std::string format_size(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto amount = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMG";
  for (; amount >= 1024 && prefixes.size() > 1; prefixes.remove_prefix(1)) amount /= 1024;
  return fmt::format("{:.1f} {}iB", amount, prefixes.front());
}

}  // namespace stockade::cli
