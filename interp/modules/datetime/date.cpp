// datetime.date, and the module _datetime.
#include "interp/modules/datetime/text.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

constexpr int64_t kDayOfOrdinalZero = kFirstDate.day_number() - 1;

// cls(year, month, day)
Result<Value> construct_date(Vm& vm, Type& cls, const CivilDate& date) {
  if (&cls != &Date::klass)
    return call(vm, cls,
                {Value::small(date.year), Value::small(date.month), Value::small(date.day)});
  TRY(check_date(vm, date));
  return make_date(vm, cls, date);
}

Result<Value> date_new(Vm& vm, Type& cls, Value year, Optional<Value> month, Optional<int> day) {
  CivilDate date{};
  Bytes* state = month.given ? nullptr : TRY(pickled_state(vm, year, kDateStateSize, "date"));
  if (state == nullptr || !read_date_state(state->bytes(), date))
    date = TRY(date_from_arguments(vm, year, month, day));
  return make_date(vm, cls, date);
}

Result<Value> from_timestamp(Vm& vm, Type& cls, Value seconds) {
  return construct_date(vm, cls,
                        TRY(BrokenTime::of_time(vm, TRY(to_timestamp(vm, seconds)), true)).date);
}

Result<Value> today(Vm& vm, Type& cls) {
  Value now = TRY(call(vm, TRY(import_from(vm, "time"_s, "time"_s))));
  return call_method(vm, cls, "fromtimestamp"_s, {now});
}

Result<Value> from_ordinal(Vm& vm, Type& cls, int ordinal) {
  if (ordinal < 1) return raise(vm, exc::ValueError, "ordinal must be >= 1");
  return construct_date(vm, cls, CivilDate::of(ordinal + kDayOfOrdinalZero));
}

Result<Value> from_iso_format(Vm& vm, Type& cls, Value text) {
  return construct_date(vm, cls, TRY(parse_iso_date(vm, text)));
}

Result<Value> from_iso_calendar(Vm& vm, Type& cls, Value year, Value week, Value day) {
  auto part = [&](Value value) -> Result<int> {
    int64_t number = TRY(to_index(vm, value, nullptr));
    if (number == static_cast<int>(number)) return static_cast<int>(number);
    return raise(vm, exc::ValueError, "ISO calendar component out of range");
  };
  const int parts[] = {TRY(part(year)), TRY(part(week)), TRY(part(day))};
  return construct_date(vm, cls, TRY(date_of_week(vm, parts[0], parts[1], parts[2])));
}

Result<Value> replace(Vm& vm, Date& self, Optional<int> year, Optional<int> month,
                      Optional<int> day) {
  CivilDate date{year.given ? year.value : self.date.year, month.value_or(self.date.month),
                 day.value_or(self.date.day)};
  TRY(check_date(vm, date));
  if (is<DateTime>(self)) return construct_datetime(vm, self.type(), date, {});
  return make_date(vm, self.type(), date);
}

Result<Value> shifted(Vm& vm, Date& self, int64_t days) {
  return construct_date(vm, self.type(), TRY(date_of_day(vm, self.date.day_number() + days)));
}

Result<Value> date_add(Vm& vm, Date& self, Value other) {
  if (is<DateTime>(self) || !is<TimeDelta>(other)) return kNotImplemented;
  return shifted(vm, self, as<TimeDelta>(other)->days);
}

Result<Value> date_subtract(Vm& vm, Date& self, Value other) {
  if (is<DateTime>(self) || is<DateTime>(other)) return kNotImplemented;
  if (auto* delta = try_as<TimeDelta>(other)) return shifted(vm, self, -delta->days);
  if (!is<Date>(other)) return kNotImplemented;
  return TimeDelta::of(
      vm, (self.date.day_number() - as<Date>(other)->date.day_number()) * kMicrosPerDay);
}

template <CompareOp kOp>
Value date_compare(Vm&, Date& self, Value other) {
  if (!is<Date>(other)) return kNotImplemented;
  return Value::boolean(holds(kOp, sort_key(self.date), sort_key(as<Date>(other)->date)));
}

template <auto kField>
int64_t date_field(Vm&, Date& self) {
  return self.date.*kField;
}
template <int kMonday>
int weekday(Vm&, Date& self) {
  return weekday_of(self.date.day_number()) + kMonday;
}
int64_t to_ordinal(Vm&, Date& self) { return self.date.day_number() - kDayOfOrdinalZero; }
int64_t date_hash(Vm&, Date& self) { return hash_micros(sort_key(self.date)); }
Tuple* time_tuple(Vm& vm, Date& self) { return broken_down(self.date, {}).to_struct_time(vm); }
Result<Value> date_str(Vm& vm, Date& self) { return call_method(vm, self, "isoformat"_s); }

Str* iso_format(Vm& vm, Date& self) {
  StrBuilder out(vm);
  add_iso_date(out, self.date);
  return out.finish();
}

Str* date_repr(Vm& vm, Date& self) {
  return message(vm, "{}({}, {}, {})", self.type(), self.date.year, self.date.month, self.date.day);
}

Result<Str*> date_strftime(Vm& vm, Date& self, Str& format) {
  auto* moment = try_as<DateTime>(self);
  return format_fields(vm, format, self.date, moment != nullptr ? moment->time : TimeOfDay{}, self);
}

Result<Str*> date_ctime(Vm& vm, Date& self) {
  return date_strftime(vm, self, *"%a %b %e %H:%M:%S %4Y"_s);
}

Tuple* date_reduce(Vm& vm, Date& self) {
  Bytes* state = Bytes::blank(vm, kDateStateSize);
  write_date_state(self.date, state->bytes());
  return Tuple::of(vm, {self.type(), Tuple::of(vm, {state})});
}

// The result of isocalendar(): a tuple with names, which pickles as a plain one.
extern Type iso_calendar_type;

Tuple* iso_calendar_new(Vm& vm, Type&, int year, int week, int day) {
  auto* result = make<Tuple>(vm, iso_calendar_type, 3 * sizeof(Value));
  result->count = 3;
  result->at(0) = Value::small(year);
  result->at(1) = Value::small(week);
  result->at(2) = Value::small(day);
  return result;
}

Tuple* iso_calendar(Vm& vm, Date& self) {
  IsoWeek week = IsoWeek::of(self.date.day_number());
  return iso_calendar_new(vm, iso_calendar_type, static_cast<int>(week.year), week.week,
                          weekday<1>(vm, self));
}

template <size_t kIndex>
Result<Value> iso_calendar_item(Vm& vm, Tuple& self) {
  if (kIndex >= self.size()) return raise(vm, exc::IndexError, "tuple index out of range");
  return self.at(kIndex);
}

Result<Str*> iso_calendar_repr(Vm& vm, Tuple& self) {
  return message(vm, "{}(year={}, week={}, weekday={})", iso_calendar_type,
                 TRY(repr(vm, TRY(iso_calendar_item<0>(vm, self)))),
                 TRY(repr(vm, TRY(iso_calendar_item<1>(vm, self)))),
                 TRY(repr(vm, TRY(iso_calendar_item<2>(vm, self)))));
}

Tuple* iso_calendar_reduce(Vm& vm, Tuple& self) {
  return Tuple::of(vm, {Tuple::klass, Tuple::of(vm, {Tuple::of(vm, self.items())})});
}

constexpr Member kIsoCalendarMembers[] = {
    constructor<iso_calendar_new>("year, week, weekday"),
    property<iso_calendar_item<0>>("year"),
    property<iso_calendar_item<1>>("week"),
    property<iso_calendar_item<2>>("weekday"),
    method<iso_calendar_repr>("__repr__"),
    method<iso_calendar_reduce>("__reduce__"),
};

Type iso_calendar_type{{
    .name = "datetime.IsoCalendarDate",
    .base = &Tuple::klass,
    .members = kIsoCalendarMembers,
    .doc = "A year, a week and a weekday of ISO 8601.",
}};

constexpr Member kMembers[] = {
    constructor<date_new>("year, month, day"),
    class_method<today>("today"),
    class_method<from_timestamp>("fromtimestamp"),
    class_method<from_ordinal>("fromordinal"),
    class_method<from_iso_format>("fromisoformat"),
    class_method<from_iso_calendar>("fromisocalendar", "year, week, day"),
    property<date_field<&CivilDate::year>>("year"),
    property<date_field<&CivilDate::month>>("month"),
    property<date_field<&CivilDate::day>>("day"),
    method<replace>("replace", "year, month, day"),
    method<weekday<0>>("weekday"),
    method<weekday<1>>("isoweekday"),
    method<iso_calendar>("isocalendar"),
    method<to_ordinal>("toordinal"),
    method<time_tuple>("timetuple"),
    method<iso_format>("isoformat"),
    method<date_strftime>("strftime", "format"),
    method<date_ctime>("ctime"),
    method<format_moment<Date>>("__format__"),
    method<date_str>("__str__"),
    method<date_repr>("__repr__"),
    method<date_hash>("__hash__"),
    method<date_reduce>("__reduce__"),
    method<date_add>("__add__"),
    method<date_add>("__radd__"),
    method<date_subtract>("__sub__"),
    STOCKADE_COMPARISONS(date_compare),
};

void add_limits(Vm& vm, Type& type) {
  add_constant(vm, type, "min"_s, make_date(vm, type, kFirstDate));
  add_constant(vm, type, "max"_s, make_date(vm, type, kLastDate));
  add_constant(vm, type, "resolution"_s, TimeDelta::of(vm, kMicrosPerDay));
}

const NativeModule kModule("_datetime", {}, [](Vm& vm, Module& module) {
  for (Type* type : {&TimeDelta::klass, &Date::klass, &Time::klass, &DateTime::klass,
                     &TzInfo::klass, &FixedZone::klass})
    module.add(vm, *type);
  module.add(vm, "MINYEAR", Value::small(kFirstDate.year));
  module.add(vm, "MAXYEAR", Value::small(kLastDate.year));
  module.add(vm, "UTC", FixedZone::utc(vm));
  module.add(vm, "__doc__", message(vm, "Dates, times, time zones and the spans between them."));
  return Status();
});

}  // namespace

Type Date::klass{{
    .name = "datetime.date",
    .layout = layout_of<Date>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "date(year, month, day)\n\nA day of the Gregorian calendar.",
    .complete = add_limits,
}};

Date* make_date(Vm& vm, Type& cls, const CivilDate& date) {
  Date* result = &cls == &Date::klass ? make<Date>(vm, 0, Contents::Data) : make<Date>(vm, cls);
  result->date = date;
  return result;
}

Status check_date(Vm& vm, const CivilDate& date) {
  if (date.year < 1 || date.year > kLastDate.year)
    return raise(vm, exc::ValueError, "year {} is out of range", date.year);
  if (date.month < 1 || date.month > 12)
    return raise(vm, exc::ValueError, "month must be in 1..12");
  if (date.day < 1 || date.day > days_in_month(date.year, date.month))
    return raise(vm, exc::ValueError, "day is out of range for month");
  return {};
}

Result<CivilDate> date_of_day(Vm& vm, int64_t day_number) {
  if (day_number < kFirstDate.day_number() || day_number > kLastDate.day_number())
    return raise(vm, exc::OverflowError, "date value out of range");
  return CivilDate::of(day_number);
}

Result<CivilDate> date_of_week(Vm& vm, int64_t year, int week, int weekday) {
  if (year < 1 || year > kLastDate.year)
    return raise(vm, exc::ValueError, "Year is out of range: {}", year);
  if (week < 1 || week > 53 || IsoWeek::of(IsoWeek{year, week}.monday()).year != year)
    return raise(vm, exc::ValueError, "Invalid week: {}", week);
  if (weekday < 1 || weekday > 7)
    return raise(vm, exc::ValueError, "Invalid day: {} (range is [1, 7])", weekday);
  return CivilDate::of(IsoWeek{year, week}.monday() + weekday - 1);
}

Result<CivilDate> date_from_arguments(Vm& vm, Value year, Optional<Value> month,
                                      Optional<int> day) {
  CivilDate date{TRY(Convert<int>::from(vm, year, {Args(), 0})), 0, day.value};
  if (!month.given || !day.given) {
    return raise(vm, exc::TypeError, "function missing required argument {}",
                 month.given ? "'day' (pos 3)" : "'month' (pos 2)");
  }
  date.month = TRY(Convert<int>::from(vm, month.value, {Args(), 1}));
  TRY(check_date(vm, date));
  return date;
}

Result<Bytes*> pickled_state(Vm& vm, Value argument, size_t size, const char* class_name) {
  if (auto* bytes = try_as<Bytes>(argument)) return bytes->size() == size ? bytes : nullptr;
  // A pickle from Python 2 holds a str.
  Str* text = try_as<Str>(argument);
  if (text == nullptr || text->length() != size) return nullptr;
  if (text->shift() == 0) return Bytes::of(vm, text->raw());
  return raise(vm, exc::ValueError,
               "Failed to encode latin1 string when unpickling a {} object. pickle.load(data, "
               "encoding='latin1') is assumed.",
               class_name);
}

void write_date_state(const CivilDate& date, Span<uint8_t> out) {
  out[0] = date.year >> 8;
  out[1] = date.year & 0xFF;
  out[2] = date.month;
  out[3] = date.day;
}

bool read_date_state(ByteView state, CivilDate& out) {
  out = {state[0] << 8 | state[1], state.size() > kDateStateSize ? state[2] & ~kFoldBit : state[2],
         state[3]};
  return out.month >= 1 && out.month <= 12;
}

// Round numbers would otherwise share their low bits.
int64_t hash_micros(int64_t micros) {
  return static_cast<int64_t>(
      __builtin_bswap64(static_cast<uint64_t>(micros) * 0x9E3779B97F4A7C15) >> 3);
}

}  // namespace stockade::py
