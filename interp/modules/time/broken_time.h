// BrokenTime: what a struct_time holds, and its text in the C locale.
#pragma once

#include "interp/modules/time/calendar.h"
#include "interp/objects/text/str_builder.h"

namespace stockade::py {

// The fields need not agree with each other. Formatting needs the month and weekday in range.
struct BrokenTime {
  CivilDate date;
  int hour;
  int minute;
  int second;
  int weekday;      // Monday is 0
  int day_of_year;  // January 1 is 1
  int is_daylight;  // -1 if it is not known
  Str* zone_name;   // null if it is not known
  int64_t zone_offset;

  // Wall times are seconds since clocks showed 1970-01-01 00:00.
  static BrokenTime of_wall(int64_t wall);
  int64_t wall() const;
  // Raises OSError if the year does not fit a C int.
  static Result<BrokenTime> of_time(Vm& vm, int64_t time, bool local);
  // As mktime() finds it.
  int64_t local_time(Vm& vm) const;

  Tuple* to_struct_time(Vm& vm) const;
};

// Whole seconds, rounded down, of an int or a float.
Result<int64_t> to_timestamp(Vm& vm, Value seconds);

// At least `width` characters, the sign included.
void add_decimal(StrBuilder& out, int64_t number, size_t width, char fill = '0');
// strftime(), with the GNU C library's flags and widths.
Str* format_time(Vm& vm, const Str& format, const BrokenTime& time);

}  // namespace stockade::py
