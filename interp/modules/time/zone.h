// LocalZone: the jail's time zone, from a POSIX rule in TZ such as "EST5EDT,M3.2.0,M11.1.0".
//
// The worker can read no time-zone files, so any other TZ, or none, means UTC.
#pragma once

#include "interp/objects/text/str.h"

namespace stockade::py {

struct LocalZone {
  struct Period {
    Str* name;
    int64_t offset;  // seconds east of UTC
    bool is_daylight;
  };
  // When in each year a period ends, by its own clock.
  struct Change {
    enum class Form : uint8_t { WeekOfMonth, DayWithoutLeap, Day };

    Form form;
    int month;
    int week;  // 5 is the last
    int day;   // of the week from Sunday, or of the year
    int64_t seconds;
  };

  Period standard;
  Period daylight;  // the same as `standard` if there is none
  Change standard_ends;
  Change daylight_ends;

  // Times are in seconds since 1970, and within a few billion years of it.
  const Period& period_at(int64_t time) const;
  // The time at which clocks here show `wall`. Near a change there are two or none, and `fold`
  // picks the rule after the change, as in PEP 495.
  int64_t time_of(int64_t wall, bool fold) const;

  // reload() reads TZ again.
  static const LocalZone& current(Vm& vm);
  static const LocalZone& reload(Vm& vm);
};

}  // namespace stockade::py
