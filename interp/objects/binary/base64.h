// The digits of base 64.
#pragma once

#include <cstdint>

namespace stockade::py::base64 {

inline constexpr char kDigits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

struct DigitValues {
  constexpr DigitValues() {
    for (int8_t& value : of) value = -1;
    for (int8_t i = 0; i < 64; ++i) of[static_cast<uint8_t>(kDigits[i])] = i;
  }
  int8_t of[256]{};
};
inline constexpr DigitValues kValues;

// -1 if it is no digit.
constexpr int value_of(char32_t c) { return c <= UINT8_MAX ? kValues.of[c] : -1; }

}  // namespace stockade::py::base64
