// The digits of integers, and the limit on how many decimal ones may be converted.
#pragma once

#include "interp/objects/numbers/int.h"

namespace stockade::py {

// sys.get_int_max_str_digits(); 0 for no limit.
inline constexpr int kDefaultDigitLimit = 4300;
inline constexpr int kLeastDigitLimit = 640;
int digit_limit(Vm& vm);
void set_digit_limit(Vm& vm, int limit);

// Room for the digits of one limb.
using DigitBuffer = char[64];
// The digits of the magnitude in base 2, 8, 10 or 16, in `buffer` or on the heap.
Result<std::string_view> int_digits(Vm& vm, Value integer, int base, bool upper_case,
                                    DigitBuffer& buffer);

}  // namespace stockade::py
