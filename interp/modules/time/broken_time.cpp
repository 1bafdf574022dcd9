// The part of `time` that converts between timestamps, struct_time and text.
#include "interp/modules/time/broken_time.h"

#include <cerrno>
#include <cmath>

#include "interp/modules/time/zone.h"
#include "interp/objects/containers/struct_sequence.h"
#include "interp/objects/module.h"
#include "limits/clock.h"

namespace stockade::py {
namespace {

constexpr int kBaseYear = 1900;  // C counts years from it, in an int
constexpr const char* kFields[] = {"tm_year",  "tm_mon",  "tm_mday",  "tm_hour",
                                   "tm_min",   "tm_sec",  "tm_wday",  "tm_yday",
                                   "tm_isdst", "tm_zone", "tm_gmtoff"};
constexpr size_t kItemCount = 9;

StructSequenceType struct_time{{
    .name = "time.struct_time",
    .fields = kFields,
    .hidden = std::size(kFields) - kItemCount,
    .doc = "A date and a time of day, as gmtime(), localtime() and strptime() give them.",
}};

// As the program gave it: any field may be out of range.
Result<BrokenTime> read_tuple(Vm& vm, Value value, const char* function) {
  Tuple* tuple = try_as<Tuple>(value);
  if (tuple == nullptr) return raise(vm, exc::TypeError, "Tuple or struct_time argument required");
  if (tuple->size() != kItemCount)
    return raise(vm, exc::TypeError, "{}(): illegal time tuple argument", function);
  int items[kItemCount];
  for (size_t at = 0; at < kItemCount; ++at)
    items[at] = TRY(Convert<int>::from(vm, tuple->at(at), {Args(), at}));
  if (items[0] < INT32_MIN + kBaseYear) return raise(vm, exc::OverflowError, "year out of range");
  BrokenTime time{
      {items[0], items[1], items[2]}, items[3], items[4], items[5], items[6], items[7], items[8]};
  if (&tuple->type() == &struct_time) {
    Span<Value> zone = struct_time.fields_of(*tuple).from(kItemCount);
    time.zone_name = try_as<Str>(zone[0]);
    if (!zone[1].is_none()) time.zone_offset = TRY(to_int64_argument(vm, zone[1]));
  }
  return time;
}

Result<BrokenTime> at_timestamp(Vm& vm, OrNone<Value> seconds, bool local) {
  int64_t time = seconds.given ? TRY(to_timestamp(vm, seconds.value))
                               : static_cast<int64_t>(read_clock(CLOCK_REALTIME) / kSecond);
  return BrokenTime::of_time(vm, time, local);
}

// The present if it is left out. A month or day of 0 means the first.
Result<BrokenTime> read_for_formatting(Vm& vm, Optional<Value> tuple, const char* function) {
  if (!tuple.given) return at_timestamp(vm, {}, true);
  BrokenTime time = TRY(read_tuple(vm, tuple.value, function));
  auto check = [&](int& field, int first, int last, const char* name) -> Status {
    if (field < 0 || field > last) return raise(vm, exc::ValueError, "{} out of range", name);
    if (field == 0) field = first;
    return {};
  };
  TRY(check(time.date.month, 1, 12, "month"));
  TRY(check(time.date.day, 1, 31, "day of month"));
  TRY(check(time.hour, 0, 23, "hour"));
  TRY(check(time.minute, 0, 59, "minute"));
  TRY(check(time.second, 0, 61, "seconds"));
  if (time.weekday < -1) return raise(vm, exc::ValueError, "day of week out of range");
  time.weekday = static_cast<int>(floor_modulo(int64_t{time.weekday}, 7));
  TRY(check(time.day_of_year, 1, 366, "day of year"));
  return time;
}

template <bool kLocal>
Result<Tuple*> break_down(Vm& vm, OrNone<Value> seconds) {
  return TRY(at_timestamp(vm, seconds, kLocal)).to_struct_time(vm);
}

Result<double> time_mktime(Vm& vm, Value tuple) {
  return static_cast<double>(TRY(read_tuple(vm, tuple, "mktime")).local_time(vm));
}

Result<Str*> time_asctime(Vm& vm, Optional<Value> tuple) {
  return format_time(vm, *"%c"_s, TRY(read_for_formatting(vm, tuple, "asctime")));
}

Result<Str*> time_ctime(Vm& vm, OrNone<Value> seconds) {
  return format_time(vm, *"%c"_s, TRY(at_timestamp(vm, seconds, true)));
}

Result<Str*> time_strftime(Vm& vm, Str& format, Optional<Value> tuple) {
  if (skip_while(vm, format, 0, [](char32_t c) { return c != 0; }) != format.length())
    return raise(vm, exc::ValueError, "embedded null character");
  return format_time(vm, format, TRY(read_for_formatting(vm, tuple, "strftime")));
}

Result<Value> time_strptime(Vm& vm, Values arguments) {
  return call(vm, TRY(import_from(vm, "_strptime"_s, "_strptime_time"_s)), arguments);
}

void describe_zone(Vm& vm, Module& module) {
  const LocalZone& zone = LocalZone::reload(vm);
  module.add(vm, "timezone", Value::small(-zone.standard.offset));
  module.add(vm, "altzone", Value::small(-zone.daylight.offset));
  module.add(vm, "daylight", Value::small(zone.daylight.offset != zone.standard.offset ? 1 : 0));
  module.add(vm, "tzname", Tuple::of(vm, {zone.standard.name, zone.daylight.name}));
}

Status time_tzset(Vm& vm) {
  if (auto* module = try_as<Module>(TRY(import_module(vm, "time"_s)))) describe_zone(vm, *module);
  return {};
}

constexpr Member kFunctions[] = {
    function<break_down<false>>("gmtime"), function<break_down<true>>("localtime"),
    function<time_mktime>("mktime"),       function<time_asctime>("asctime"),
    function<time_ctime>("ctime"),         function<time_strftime>("strftime"),
    function<time_strptime>("strptime"),   function<time_tzset>("tzset"),
};

const NativeModule kModule("time", kFunctions, [](Vm& vm, Module& module) {
  module.add(vm, struct_time);
  module.add(vm, "_STRUCT_TM_ITEMS", Value::small(std::size(kFields)));
  describe_zone(vm, module);
  return Status();
});

}  // namespace

BrokenTime BrokenTime::of_wall(int64_t wall) {
  int64_t day_number = floor_divide(wall, kSecondsPerDay);
  auto seconds = static_cast<int>(floor_modulo(wall, kSecondsPerDay));
  CivilDate date = CivilDate::of(day_number);
  return {.date = date,
          .hour = seconds / 3600,
          .minute = seconds / 60 % 60,
          .second = seconds % 60,
          .weekday = weekday_of(day_number),
          .day_of_year = date.day_of_year(),
          .is_daylight = -1};
}

int64_t BrokenTime::wall() const {
  int64_t months = int64_t{date.month} - 1;
  CivilDate carried{date.year + floor_divide(months, 12),
                    static_cast<int>(floor_modulo(months, 12)) + 1, date.day};
  return carried.day_number() * kSecondsPerDay + hour * kSecondsPerHour + minute * int64_t{60} +
         second;
}

Result<BrokenTime> BrokenTime::of_time(Vm& vm, int64_t time, bool local) {
  constexpr int64_t kEarliest = CivilDate{int64_t{INT32_MIN} + kBaseYear, 1, 1}.day_number();
  constexpr int64_t kLatest = CivilDate{int64_t{INT32_MAX} + kBaseYear, 12, 31}.day_number();
  if (int64_t day = floor_divide(time, kSecondsPerDay); day < kEarliest || day > kLatest)
    return raise_os_error(vm, EOVERFLOW);
  LocalZone::Period period =
      local ? LocalZone::current(vm).period_at(time) : LocalZone::Period{"GMT"_s, 0, false};
  BrokenTime broken = of_wall(time + period.offset);
  broken.is_daylight = period.is_daylight ? 1 : 0;
  broken.zone_name = period.name;
  broken.zone_offset = period.offset;
  return broken;
}

int64_t BrokenTime::local_time(Vm& vm) const {
  const LocalZone& zone = LocalZone::current(vm);
  if (is_daylight < 0) return zone.time_of(wall(), false);
  return wall() - (is_daylight > 0 ? zone.daylight : zone.standard).offset;
}

Tuple* BrokenTime::to_struct_time(Vm& vm) const {
  auto small = Value::small;
  bool zoned = zone_name != nullptr;
  return struct_time.make(
      vm, {small(date.year), small(date.month), small(date.day), small(hour), small(minute),
           small(second), small(weekday), small(day_of_year), small(is_daylight),
           zoned ? zone_name : kNone, zoned ? small(zone_offset) : kNone});
}

Result<int64_t> to_timestamp(Vm& vm, Value seconds) {
  int64_t whole = 0;
  if (is_float(seconds)) {
    double number = std::floor(float_value(seconds));
    if (std::isnan(number)) return raise(vm, exc::ValueError, "Invalid value NaN (not a number)");
    if (std::fabs(number) < 0x1p63) return static_cast<int64_t>(number);
  } else if (int_to_int64(TRY(index(vm, seconds)), whole)) {
    return whole;
  }
  return raise(vm, exc::OverflowError, "timestamp out of range for platform time_t");
}

}  // namespace stockade::py
