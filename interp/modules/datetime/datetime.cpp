// datetime.datetime.
#include <algorithm>
#include <cmath>

#include "interp/modules/datetime/text.h"
#include "interp/modules/time/zone.h"
#include "interp/objects/module.h"
#include "limits/clock.h"

namespace stockade::py {
namespace {

using Part = Optional<int>;
constexpr size_t kStateSize = kDateStateSize + kTimeStateSize;
constexpr size_t kFoldByte = 2;

DateTime* make_datetime(Vm& vm, Type& cls, const CivilDate& date, const TimeOfDay& time) {
  DateTime* result = &cls == &DateTime::klass ? make<DateTime>(vm) : make<DateTime>(vm, cls);
  result->date = date;
  result->time = time;
  return result;
}

DateTime* with_fold(Vm& vm, DateTime& self, int fold) {
  DateTime* copy = make_datetime(vm, self.type(), self.date, self.time);
  copy->time.fold = fold;
  return copy;
}

Result<Value> at_wall(Vm& vm, Type& cls, int64_t wall, Value zone, int fold = 0) {
  CivilDate date = TRY(date_of_day(vm, floor_divide(wall, kMicrosPerDay)));
  int64_t micros = floor_modulo(wall, kMicrosPerDay);
  auto seconds = static_cast<int>(micros / kMicrosPerSecond);
  return construct_datetime(vm, cls, date,
                            {seconds / 3600, seconds / 60 % 60, seconds % 60,
                             static_cast<int>(micros % kMicrosPerSecond), fold, zone});
}

Result<Value> datetime_new(Vm& vm, Type& cls, Value year, Optional<Value> month, Part day,
                           Part hour, Part minute, Part second, Part microsecond,
                           Optional<Value> zone, Part fold) {
  CivilDate date{};
  Bytes* state = day.given ? nullptr : TRY(pickled_state(vm, year, kStateSize, "datetime"));
  if (state != nullptr && read_date_state(state->bytes(), date)) {
    ByteView bytes = state->bytes();
    return make_datetime(
        vm, cls, date,
        TRY(read_time_state(vm, bytes.from(kDateStateSize), bytes[kFoldByte] >= kFoldBit, month)));
  }
  date = TRY(date_from_arguments(vm, year, month, day));
  TimeArguments given{hour, minute, second, microsecond, zone, fold};
  return make_datetime(vm, cls, date, TRY(given.over(vm, {})));
}

Result<Value> replace(Vm& vm, DateTime& self, Part year, Part month, Part day, Part hour,
                      Part minute, Part second, Part microsecond, Optional<Value> zone, Part fold) {
  CivilDate date{year.given ? year.value : self.date.year, month.value_or(self.date.month),
                 day.value_or(self.date.day)};
  TRY(check_date(vm, date));
  TimeArguments given{hour, minute, second, microsecond, zone, fold};
  return make_datetime(vm, self.type(), date, TRY(given.over(vm, self.time)));
}

struct Instant {
  int64_t seconds;
  int64_t micros;  // from 0 to a whole second
};

Instant present() {
  Nanoseconds time = read_clock(CLOCK_REALTIME);
  return {static_cast<int64_t>(time / kSecond),
          static_cast<int64_t>(time % kSecond / kMicrosecond)};
}

Result<Instant> to_instant(Vm& vm, Value timestamp) {
  Instant instant{TRY(to_timestamp(vm, timestamp)), 0};
  if (!is_float(timestamp)) return instant;
  double whole = 0;
  double fraction = std::modf(float_value(timestamp), &whole);
  instant.micros = std::lrint(fraction * kMicrosPerSecond) + (fraction < 0 ? kMicrosPerSecond : 0);
  return instant;
}

// An empty `zone` gives naive UTC, and None naive local time.
Result<Value> at_instant(Vm& vm, Type& cls, Instant instant, Value zone) {
  if (zone) TRY(check_zone(vm, zone));
  int64_t seconds = instant.seconds + instant.micros / kMicrosPerSecond;
  BrokenTime broken = TRY(BrokenTime::of_time(vm, seconds, zone.is_none()));
  TRY(check_date(vm, broken.date));
  int64_t wall = seconds + broken.zone_offset;
  bool repeated = zone.is_none() && LocalZone::current(vm).time_of(wall, false) != seconds;
  Value moment = TRY(at_wall(vm, cls, wall * kMicrosPerSecond + instant.micros % kMicrosPerSecond,
                             zone.value_or(kNone), repeated ? 1 : 0));
  return !zone || zone.is_none() ? moment : call_method(vm, zone, "fromutc"_s, {moment});
}

Result<Value> now(Vm& vm, Type& cls, Optional<Value> zone) {
  return at_instant(vm, cls, present(), zone.value_or(kNone));
}
Result<Value> utc_now(Vm& vm, Type& cls) { return at_instant(vm, cls, present(), {}); }
Result<Value> from_timestamp(Vm& vm, Type& cls, Value timestamp, Optional<Value> zone) {
  return at_instant(vm, cls, TRY(to_instant(vm, timestamp)), zone.value_or(kNone));
}
Result<Value> utc_from_timestamp(Vm& vm, Type& cls, Value timestamp) {
  return at_instant(vm, cls, TRY(to_instant(vm, timestamp)), {});
}

Result<Value> combine(Vm& vm, Type& cls, Date& date, Time& time, Optional<Value> zone) {
  return construct_datetime(vm, cls, date.date,
                            TRY(TimeArguments{.zone = zone}.over(vm, time.time)));
}

Result<Value> from_iso_format(Vm& vm, Type& cls, Value text) {
  CivilDate date{};
  TimeOfDay time{};
  TRY(parse_iso_datetime(vm, text, date, time));
  return construct_datetime(vm, cls, date, time);
}

Result<Value> datetime_strptime(Vm& vm, Type& cls, Str& text, Str& format) {
  return call(vm, TRY(import_from(vm, "_strptime"_s, "_strptime_datetime"_s)), {cls, text, format});
}

Result<Offset> offset_of(Vm& vm, DateTime& moment) {
  return utc_offset(vm, moment.time.zone, moment);
}

Raised raise_naive_and_aware(Vm& vm, const char* verb) {
  return raise(vm, exc::TypeError, "can't {} offset-naive and offset-aware datetimes", verb);
}

Result<Value> datetime_add(Vm& vm, DateTime& self, Value other) {
  if (!is<TimeDelta>(other)) return kNotImplemented;
  return shift_datetime(vm, self, as<TimeDelta>(other)->total());
}

Result<Value> datetime_subtract(Vm& vm, DateTime& self, Value other) {
  if (auto* delta = try_as<TimeDelta>(other)) return shift_datetime(vm, self, -delta->total());
  auto* right = try_as<DateTime>(other);
  if (right == nullptr) return kNotImplemented;
  int64_t difference = self.wall() - right->wall();
  if (self.time.zone != right->time.zone) {
    Offset own = TRY(offset_of(vm, self));
    Offset others = TRY(offset_of(vm, *right));
    if (!own != !others) return raise_naive_and_aware(vm, "subtract");
    difference -= own.micros() - others.micros();
  }
  return TimeDelta::of(vm, difference);
}

// PEP 495: such a time equals none in another zone, so that equal times can hash alike.
Result<bool> depends_on_fold(Vm& vm, DateTime& moment, Offset offset) {
  if (!moment.time.zone.is_object() || is_exact<FixedZone>(moment.time.zone)) return false;
  return TRY(offset_of(vm, *with_fold(vm, moment, 1 - moment.time.fold))) != offset;
}

Result<Value> compare_datetimes(Vm& vm, CompareOp op, DateTime& self, Value other) {
  bool equality = op == CompareOp::Eq || op == CompareOp::Ne;
  Value unequal = Value::boolean(op == CompareOp::Ne);
  auto* right = try_as<DateTime>(other);
  if (right == nullptr) {
    if (!is<Date>(other)) return kNotImplemented;
    if (equality) return unequal;
    return raise(vm, exc::TypeError, "can't compare {} to {}", self.type(), type_of(other));
  }
  int64_t difference = self.wall() - right->wall();
  if (self.time.zone != right->time.zone) {
    Offset own = TRY(offset_of(vm, self));
    Offset others = TRY(offset_of(vm, *right));
    if (!own != !others) {
      if (equality) return unequal;
      return raise_naive_and_aware(vm, "compare");
    }
    difference -= own.micros() - others.micros();
    if (equality && difference == 0 &&
        (TRY(depends_on_fold(vm, self, own)) || TRY(depends_on_fold(vm, *right, others))))
      return unequal;
  }
  return Value::boolean(holds<int64_t>(op, difference, 0));
}

template <CompareOp kOp>
Result<Value> datetime_compare(Vm& vm, DateTime& self, Value other) {
  auto* right = try_exact<DateTime>(other);
  if (right == nullptr || right->time.zone != self.time.zone)
    return compare_datetimes(vm, kOp, self, other);
  int64_t by_date = sort_key(self.date) - sort_key(right->date);
  return Value::boolean(by_date != 0 ? holds<int64_t>(kOp, by_date, 0)
                                     : holds(kOp, self.time.micros(), right->time.micros()));
}

Result<int64_t> datetime_hash(Vm& vm, DateTime& self) {
  DateTime& first = self.time.fold != 0 ? *with_fold(vm, self, 0) : self;
  return hash_micros(self.wall() - TRY(offset_of(vm, first)).micros());
}

// Seconds since 1970, taking it as local time.
int64_t local_seconds(Vm& vm, DateTime& self) {
  return LocalZone::current(vm).time_of(floor_divide(self.wall(), kMicrosPerSecond),
                                        self.time.fold != 0);
}

Result<double> timestamp(Vm& vm, DateTime& self) {
  if (self.time.zone.is_none())
    return static_cast<double>(local_seconds(vm, self)) + self.time.microsecond / 1e6;
  Offset offset = TRY(offset_of(vm, self));
  if (!offset) return raise_naive_and_aware(vm, "subtract");
  return micros_to_seconds(vm, self.wall() - offset.micros());
}

Result<Value> as_timezone(Vm& vm, DateTime& self, OrNone<Value> wanted) {
  Value zone = wanted.value_or(kNone);
  TRY(check_zone(vm, zone));
  if (wanted.given && zone == self.time.zone) return self;
  Offset offset = TRY(offset_of(vm, self));
  int64_t utc = offset ? self.wall() - offset.micros()
                       : local_seconds(vm, self) * kMicrosPerSecond + self.time.microsecond;
  if (!wanted.given) {
    const auto& period = LocalZone::current(vm).period_at(floor_divide(utc, kMicrosPerSecond));
    zone =
        TRY(FixedZone::of(vm, *TimeDelta::of(vm, period.offset * kMicrosPerSecond), period.name));
  }
  return call_method(vm, zone, "fromutc"_s, {TRY(at_wall(vm, self.type(), utc, zone))});
}

Result<Tuple*> time_tuple(Vm& vm, DateTime& self) {
  BrokenTime broken = broken_down(self.date, self.time);
  if (Offset daylight = TRY(daylight_offset(vm, self.time.zone, self)))
    broken.is_daylight = daylight.micros() != 0 ? 1 : 0;
  return broken.to_struct_time(vm);
}

Result<Tuple*> utc_time_tuple(Vm& vm, DateTime& self) {
  int64_t utc = self.wall() - TRY(offset_of(vm, self)).micros();
  TRY(date_of_day(vm, floor_divide(utc, kMicrosPerDay)));
  BrokenTime broken = BrokenTime::of_wall(floor_divide(utc, kMicrosPerSecond));
  broken.is_daylight = 0;
  return broken.to_struct_time(vm);
}

Date* date_part(Vm& vm, DateTime& self) { return make_date(vm, Date::klass, self.date); }
Time* zoned_time_part(Vm& vm, DateTime& self) { return make_time(vm, Time::klass, self.time); }
Time* time_part(Vm& vm, DateTime& self) {
  Time* time = zoned_time_part(vm, self);
  time->time.zone = kNone;
  return time;
}

Result<Str*> iso_format(Vm& vm, DateTime& self, Optional<Value> separator,
                        Optional<Str*> precision) {
  Str* between = try_as<Str>(separator.value_or("T"_s));
  if (between == nullptr || between->length() != 1) {
    return raise(vm, exc::TypeError, "isoformat() argument 1 must be a unicode character, not {}",
                 type_of(separator.value));
  }
  StrBuilder out(vm);
  add_iso_date(out, self.date);
  out.add(between);
  TRY(add_iso_time(out, self.time, self, precision));
  return out.finish();
}

Result<Value> datetime_str(Vm& vm, DateTime& self) {
  return call_method(vm, self, "isoformat"_s, {" "_s});
}

Result<Str*> datetime_repr(Vm& vm, DateTime& self) {
  return message(vm, "{}({}, {}, {}, {}{}{})", self.type(), self.date.year, self.date.month,
                 self.date.day, time_fields_repr(vm, self.time),
                 self.time.fold != 0 ? ", fold=1" : "", TRY(zone_repr(vm, self.time.zone)));
}

Tuple* datetime_reduce(Vm& vm, DateTime& self, Optional<int> protocol) {
  Bytes* state = Bytes::blank(vm, kStateSize);
  write_date_state(self.date, state->bytes());
  return Tuple::of(vm, {self.type(), time_pickle_arguments(vm, self.time, *state,
                                                           protocol.value > 3, kFoldByte)});
}

constexpr const char* kParameters =
    "year, month, day, hour, minute, second, microsecond, tzinfo, *, fold";
constexpr Member kMembers[] = {
    constructor<datetime_new>(kParameters),
    method<replace>("replace", kParameters),
    class_method<now>("now", "tz"),
    class_method<utc_now>("utcnow"),
    class_method<from_timestamp>("fromtimestamp", "timestamp, tz"),
    class_method<utc_from_timestamp>("utcfromtimestamp"),
    class_method<combine>("combine", "date, time, tzinfo"),
    class_method<from_iso_format>("fromisoformat"),
    class_method<datetime_strptime>("strptime"),
    method<date_part>("date"),
    method<time_part>("time"),
    method<zoned_time_part>("timetz"),
    method<timestamp>("timestamp"),
    method<as_timezone>("astimezone", "tz"),
    method<time_tuple>("timetuple"),
    method<utc_time_tuple>("utctimetuple"),
    method<iso_format>("isoformat", "sep, timespec"),
    method<datetime_str>("__str__"),
    method<datetime_repr>("__repr__"),
    method<datetime_hash>("__hash__"),
    method<datetime_reduce>("__reduce__"),
    method<datetime_reduce>("__reduce_ex__"),
    method<datetime_add>("__add__"),
    method<datetime_add>("__radd__"),
    method<datetime_subtract>("__sub__"),
    STOCKADE_COMPARISONS(datetime_compare),
};

void add_limits(Vm& vm, Type& type) {
  add_constant(vm, type, "min"_s, make_datetime(vm, type, kFirstDate, {}));
  add_constant(vm, type, "max"_s, make_datetime(vm, type, kLastDate, kLastTimeOfDay));
  add_constant(vm, type, "resolution"_s, TimeDelta::of(vm, 1));
}

}  // namespace

Type DateTime::klass{{
    .name = "datetime.datetime",
    .layout = layout_of<DateTime>(),
    .base = &Date::klass,
    .flags = kSubclassable,
    .members = kMembers,
    .more_members = kTimeOfDayMembers<DateTime>,
    .doc = "A date and a time of day, with or without a time zone.",
    .complete = add_limits,
}};

Result<Value> construct_datetime(Vm& vm, Type& cls, const CivilDate& date, const TimeOfDay& time) {
  if (&cls == &DateTime::klass) return make_datetime(vm, cls, date, time);
  auto small = Value::small;
  const Value values[] = {small(date.year),        small(date.month),  small(date.day),
                          small(time.hour),        small(time.minute), small(time.second),
                          small(time.microsecond), time.zone,          small(time.fold)};
  Tuple* keywords = time.fold != 0 ? Tuple::of(vm, {"fold"_s}) : nullptr;
  return call_with(vm, cls, {values, std::size(values) - 1, keywords});
}

Result<Value> shift_datetime(Vm& vm, DateTime& moment, __int128 micros) {
  __int128 wall = std::clamp<__int128>(moment.wall() + micros, INT64_MIN / 2, INT64_MAX / 2);
  return at_wall(vm, moment.type(), static_cast<int64_t>(wall), moment.time.zone);
}

}  // namespace stockade::py
