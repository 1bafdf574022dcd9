// Dates and times as text: ISO 8601 in both directions, and strftime.
#pragma once

#include "interp/modules/datetime/moments.h"

namespace stockade::py {

void add_iso_date(StrBuilder& out, const CivilDate& date);
// With the offset from UTC, if there is one. `precision` is isoformat's timespec.
Status add_iso_time(StrBuilder& out, const TimeOfDay& time, Value moment, Optional<Str*> precision);
// "+05:30", with seconds and microseconds if it has any.
void add_offset(StrBuilder& out, int64_t micros, std::string_view separator);

// These take the argument of fromisoformat(), and give valid fields.
Result<CivilDate> parse_iso_date(Vm& vm, Value text);
Result<TimeOfDay> parse_iso_time(Vm& vm, Value text);
Status parse_iso_datetime(Vm& vm, Value text, CivilDate& date, TimeOfDay& time);

// `moment` is what the zone is asked about.
Result<Str*> format_fields(Vm& vm, Str& format, const CivilDate& date, const TimeOfDay& time,
                           Value moment);
BrokenTime broken_down(const CivilDate& date, const TimeOfDay& time);

}  // namespace stockade::py
