// A quantity is a decimal number followed by a unit from a table.
#include "cli/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "base/span.h"

namespace stockade::cli {
namespace {

struct Unit {
  std::string_view suffix;
  double factor;
};

constexpr Unit kSizeUnits[] = {
    {"", 1},        {"b", 1},       {"k", 0x1p10},   {"kb", 0x1p10}, {"kib", 0x1p10},
    {"m", 0x1p20},  {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30},  {"gb", 0x1p30},
    {"gib", 0x1p30}};
constexpr Unit kTimeUnits[] = {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}};
// Leaves room to add and to scale a limit without overflow.
constexpr double kLargest = 0x1p60;

uint64_t parse(std::string_view option, std::string_view text, Span<const Unit> units,
               std::string_view expected) {
  const auto refuse = [&](std::string_view why) {
    return std::invalid_argument(fmt::format("{}: '{}' {}", option, text, why));
  };
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  std::string suffix(end, text.end());
  for (char& letter : suffix) letter = static_cast<char>(std::tolower(letter));
  const Unit* unit = std::ranges::find(units, suffix, &Unit::suffix);
  if (error == std::errc::result_out_of_range) throw refuse("is out of range");
  if (error != std::errc() || unit == units.end() || std::isnan(number)) {
    throw refuse(fmt::format("is not {}", expected));
  }
  if (std::signbit(number)) throw refuse("is negative; use 0 for no limit");
  const double amount = number * unit->factor;
  if (amount > kLargest) throw refuse("is too large; use 0 for no limit");
  return amount == 0 ? 0 : std::max<uint64_t>(1, std::llround(amount));
}

}  // namespace

uint64_t parse_size(std::string_view option, std::string_view text) {
  return parse(option, text, kSizeUnits, "a size, such as 65536, 512k, 64M or 2G");
}

std::chrono::nanoseconds parse_duration(std::string_view option, std::string_view text) {
  return std::chrono::nanoseconds(
      parse(option, text, kTimeUnits, "a number of seconds, such as 10, 0.5 or 250ms"));
}

std::string format_size(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto amount = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMG";
  for (; amount >= 1024 && prefixes.size() > 1; prefixes.remove_prefix(1)) amount /= 1024;
  return fmt::format("{:.1f} {}iB", amount, prefixes.front());
}

}  // namespace stockade::cli
