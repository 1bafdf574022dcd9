// The properties of characters that libunistring does not have.
#pragma once

namespace stockade::py::unicode {

// "N", "Na", "H", "A", "W" or "F", for a character that is assigned.
const char* east_asian_width(char32_t c);
// IDNA is defined on this old version.
bool is_assigned_in_3_2(char32_t c);

}  // namespace stockade::py::unicode
