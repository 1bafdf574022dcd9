// The layouts of date, time, datetime and tzinfo, and what their methods share.
//
// A pickle may give any field but the month any value, so none indexes a table.
#pragma once

#include "interp/modules/datetime/delta.h"
#include "interp/modules/time/broken_time.h"

namespace stockade::py {

inline constexpr CivilDate kFirstDate{1, 1, 1};
inline constexpr CivilDate kLastDate{9999, 12, 31};

struct TimeOfDay {
  int hour;
  int minute;
  int second;
  int microsecond;
  int fold;
  Value zone = kNone;  // or a TzInfo

  int64_t micros() const {
    return (hour * kSecondsPerHour + minute * int64_t{60} + second) * kMicrosPerSecond +
           microsecond;
  }
};

inline constexpr TimeOfDay kLastTimeOfDay{23, 59, 59, 999999};

inline int64_t sort_key(const CivilDate& date) {
  return date.year << 16 | date.month << 8 | date.day;
}

struct Date : Object {
  static Type klass;

  CivilDate date;
};

struct Time : Object {
  static Type klass;

  TimeOfDay time;
};

struct DateTime : Date {
  static Type klass;

  TimeOfDay time;

  // Microseconds since its own clock showed 1970-01-01 00:00.
  int64_t wall() const { return date.day_number() * kMicrosPerDay + time.micros(); }
};

struct TzInfo : Object {
  static Type klass;
};

// datetime.timezone
struct FixedZone : TzInfo {
  static Type klass;

  TimeDelta* offset;
  Str* name;  // null if it has none

  static Value utc(Vm& vm);
  static Result<Value> of(Vm& vm, TimeDelta& offset, Str* name);
};

// In date.cpp.

Date* make_date(Vm& vm, Type& cls, const CivilDate& date);
Status check_date(Vm& vm, const CivilDate& date);
// Raises OverflowError outside the years 1 to 9999.
Result<CivilDate> date_of_day(Vm& vm, int64_t day_number);
Result<CivilDate> date_of_week(Vm& vm, int64_t year, int week, int weekday);
// The year, month and day that a constructor needs.
Result<CivilDate> date_from_arguments(Vm& vm, Value year, Optional<Value> month, Optional<int> day);
// The bytes that a pickle passed to a constructor, or null if `argument` is not `size` of them.
Result<Bytes*> pickled_state(Vm& vm, Value argument, size_t size, const char* class_name);
inline constexpr size_t kDateStateSize = 4;
inline constexpr uint8_t kFoldBit = 0x80;
void write_date_state(const CivilDate& date, Span<uint8_t> out);
// False if the month is impossible.
bool read_date_state(ByteView state, CivilDate& out);
int64_t hash_micros(int64_t micros);

// In time.cpp.

// Those that are left out keep their values in `time`.
struct TimeArguments {
  Optional<int> hour, minute, second, microsecond;
  Optional<Value> zone;
  Optional<int> fold;

  Result<TimeOfDay> over(Vm& vm, TimeOfDay time) const;
};
inline constexpr size_t kTimeStateSize = 6;
// The arguments of a pickle: `state`, whose end this fills in, and the zone.
Tuple* time_pickle_arguments(Vm& vm, const TimeOfDay& time, Bytes& state, bool marks_fold,
                             size_t fold_byte);
Result<TimeOfDay> read_time_state(Vm& vm, ByteView state, bool fold, Optional<Value> zone);
// From the hour to the last field that is not zero, as in "12, 30".
Str* time_fields_repr(Vm& vm, const TimeOfDay& time);
Result<Str*> zone_repr(Vm& vm, Value zone);
Time* make_time(Vm& vm, Type& cls, const TimeOfDay& time);

// In datetime.cpp.

// cls(...), which may run Python code. The fields are valid.
Result<Value> construct_datetime(Vm& vm, Type& cls, const CivilDate& date, const TimeOfDay& time);
Result<Value> shift_datetime(Vm& vm, DateTime& moment, __int128 micros);

// In tzinfo.cpp. `zone` is None or a TzInfo, and `moment` is a datetime or None.

// A zone's answer: unknown, or less than a day.
struct Offset {
  TimeDelta* delta;

  explicit operator bool() const { return delta != nullptr; }
  int64_t micros() const { return delta != nullptr ? static_cast<int64_t>(delta->total()) : 0; }
  bool operator==(const Offset& other) const {
    return !*this == !other && micros() == other.micros();
  }
};
Status check_zone(Vm& vm, Value zone);
Result<Offset> utc_offset(Vm& vm, Value zone, Value moment);
Result<Offset> daylight_offset(Vm& vm, Value zone, Value moment);
// Null if it has none.
Result<Str*> zone_name(Vm& vm, Value zone, Value moment);

// __format__
template <class Moment>
Result<Value> format_moment(Vm& vm, Moment& self, Str& spec) {
  return spec.length() == 0 ? str(vm, self) : call_method(vm, self, "strftime"_s, {spec});
}

// The properties and methods that time and datetime have alike.

inline Value zone_argument(Time&) { return kNone; }
inline Value zone_argument(DateTime& moment) { return moment; }

template <class Moment, auto kField>
auto time_field(Vm&, Moment& self) {
  return self.time.*kField;
}
template <class Moment, auto kAsk>
Result<TimeDelta*> offset_method(Vm& vm, Moment& self) {
  return TRY(kAsk(vm, self.time.zone, zone_argument(self))).delta;
}
template <class Moment>
Result<Str*> tzname_method(Vm& vm, Moment& self) {
  return zone_name(vm, self.time.zone, zone_argument(self));
}
template <class Moment>
inline constexpr Member kTimeOfDayMembers[] = {
    property<time_field<Moment, &TimeOfDay::hour>>("hour"),
    property<time_field<Moment, &TimeOfDay::minute>>("minute"),
    property<time_field<Moment, &TimeOfDay::second>>("second"),
    property<time_field<Moment, &TimeOfDay::microsecond>>("microsecond"),
    property<time_field<Moment, &TimeOfDay::fold>>("fold"),
    property<time_field<Moment, &TimeOfDay::zone>>("tzinfo"),
    method<offset_method<Moment, utc_offset>>("utcoffset"),
    method<offset_method<Moment, daylight_offset>>("dst"),
    method<tzname_method<Moment>>("tzname"),
};

}  // namespace stockade::py
