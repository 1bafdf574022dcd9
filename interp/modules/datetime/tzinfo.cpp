// tzinfo and timezone, and asking any zone a question.
#include "interp/modules/datetime/text.h"
#include "interp/objects/attributes.h"

namespace stockade::py {
namespace {

constexpr const char* kOffsetRule =
    "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)";

bool is_under_a_day(const TimeDelta& offset) {
  return offset.total() > -kMicrosPerDay && offset.total() < kMicrosPerDay;
}

Result<Offset> ask_offset(Vm& vm, Value zone, Str* method, Value moment) {
  Value answer = zone.is_none() ? kNone : TRY(call_method(vm, zone, method, {moment}));
  if (answer.is_none()) return Offset{};
  auto* delta = try_as<TimeDelta>(answer);
  if (delta == nullptr) {
    return raise(vm, exc::TypeError, "tzinfo.{}() must return None or timedelta, not '{}'", method,
                 type_of(answer));
  }
  if (!is_under_a_day(*delta)) return raise(vm, exc::ValueError, "{}.", kOffsetRule);
  return Offset{delta};
}

TzInfo* tzinfo_new(Vm& vm, Type& cls, Args) { return make<TzInfo>(vm, cls); }

template <NameText kMethod>
Status unimplemented(Vm& vm, TzInfo&, Value) {
  return raise(vm, exc::NotImplementedError, "a tzinfo subclass must implement {}()",
               kMethod.characters);
}

Result<DateTime*> own_moment(Vm& vm, TzInfo& self, Value argument) {
  auto* moment = try_as<DateTime>(argument);
  if (moment == nullptr) return raise(vm, exc::TypeError, "fromutc: argument must be a datetime");
  if (moment->time.zone != Value(self))
    return raise(vm, exc::ValueError, "fromutc: dt.tzinfo is not self");
  return moment;
}

Result<Value> tzinfo_from_utc(Vm& vm, TzInfo& self, Value argument) {
  DateTime* moment = TRY(own_moment(vm, self, argument));
  Offset offset = TRY(utc_offset(vm, self, moment));
  if (!offset) return raise(vm, exc::ValueError, "fromutc: non-None utcoffset() result required");
  Offset daylight = TRY(daylight_offset(vm, self, moment));
  if (!daylight) return raise(vm, exc::ValueError, "fromutc: non-None dst() result required");
  Value standard = TRY(shift_datetime(vm, *moment, offset.micros() - daylight.micros()));
  daylight = TRY(daylight_offset(vm, self, standard));
  if (!daylight) {
    return raise(vm, exc::ValueError,
                 "fromutc: tz.dst() gave inconsistent results; cannot convert");
  }
  if (daylight.micros() == 0) return standard;
  return shift_datetime(vm, *TRY(own_moment(vm, self, standard)), daylight.micros());
}

Result<Tuple*> tzinfo_reduce(Vm& vm, TzInfo& self) {
  Value getter = TRY(find_attribute(vm, self, "__getinitargs__"_s));
  Value arguments = getter ? TRY(call(vm, getter)) : empty_tuple;
  return Tuple::of(vm, {self.type(), arguments, TRY(call_method(vm, self, "__getstate__"_s))});
}

constexpr Member kTzInfoMembers[] = {
    constructor<tzinfo_new>(),
    method<unimplemented<"tzname">>("tzname"),
    method<unimplemented<"utcoffset">>("utcoffset"),
    method<unimplemented<"dst">>("dst"),
    method<tzinfo_from_utc>("fromutc"),
    method<tzinfo_reduce>("__reduce__"),
};

FixedZone* make_zone(Vm& vm, TimeDelta* offset, Str* name = nullptr) {
  auto* zone = make<FixedZone>(vm);
  zone->offset = offset;
  zone->name = name;
  return zone;
}

Result<Value> zone_new(Vm& vm, Type&, TimeDelta& offset, Optional<Str*> name) {
  return FixedZone::of(vm, offset, name.value);
}

Str* zone_str(Vm& vm, FixedZone& self) {
  if (self.name != nullptr) return self.name;
  StrBuilder out(vm);
  out.add_ascii("UTC");
  if (int64_t micros = Offset{self.offset}.micros(); micros != 0) add_offset(out, micros, ":");
  return out.finish();
}

Status check_moment(Vm& vm, const char* method, Value moment) {
  if (moment.is_none() || is<DateTime>(moment)) return {};
  return raise(vm, exc::TypeError, "{}(dt) argument must be a datetime instance or None, not {}",
               method, type_of(moment));
}

Result<Value> fixed_name(Vm& vm, FixedZone& self, Value moment) {
  TRY(check_moment(vm, "tzname", moment));
  return zone_str(vm, self);
}

Result<Value> fixed_offset(Vm& vm, FixedZone& self, Value moment) {
  TRY(check_moment(vm, "utcoffset", moment));
  return self.offset;
}

Status fixed_daylight(Vm& vm, FixedZone&, Value moment) { return check_moment(vm, "dst", moment); }

Result<Value> fixed_from_utc(Vm& vm, FixedZone& self, Value moment) {
  return shift_datetime(vm, *TRY(own_moment(vm, self, moment)), self.offset->total());
}

Tuple* init_arguments(Vm& vm, FixedZone& self) {
  return self.name != nullptr ? Tuple::of(vm, {self.offset, self.name})
                              : Tuple::of(vm, {self.offset});
}

Result<Str*> fixed_repr(Vm& vm, FixedZone& self) {
  if (Value(self) == FixedZone::utc(vm)) return message(vm, "{}.utc", self.type());
  Str* offset = TRY(repr(vm, self.offset));
  if (self.name == nullptr) return message(vm, "{}({})", self.type(), offset);
  return message(vm, "{}({}, {})", self.type(), offset, TRY(repr(vm, self.name)));
}

template <CompareOp kOp>
Value zone_compare(Vm&, FixedZone& self, Value other) {
  if ((kOp != CompareOp::Eq && kOp != CompareOp::Ne) || !is<FixedZone>(other))
    return kNotImplemented;
  return Value::boolean(holds(kOp, self.offset->total(), as<FixedZone>(other)->offset->total()));
}

int64_t zone_hash(Vm&, FixedZone& self) { return hash_micros(Offset{self.offset}.micros()); }

constexpr Member kZoneMembers[] = {
    constructor<zone_new>("offset, name"), method<fixed_name>("tzname"),
    method<fixed_offset>("utcoffset"),     method<fixed_daylight>("dst"),
    method<fixed_from_utc>("fromutc"),     method<init_arguments>("__getinitargs__"),
    method<fixed_repr>("__repr__"),        method<zone_str>("__str__"),
    method<zone_hash>("__hash__"),         STOCKADE_COMPARISONS(zone_compare),
};

void add_zones(Vm& vm, Type& type) {
  constexpr int64_t kWidest = kMicrosPerDay - 60 * kMicrosPerSecond;
  add_constant(vm, type, "utc"_s, make_zone(vm, TimeDelta::of(vm, 0)));
  add_constant(vm, type, "min"_s, make_zone(vm, TimeDelta::of(vm, -kWidest)));
  add_constant(vm, type, "max"_s, make_zone(vm, TimeDelta::of(vm, kWidest)));
}

}  // namespace

Type TzInfo::klass{{
    .name = "datetime.tzinfo",
    .layout = layout_of<TzInfo>(),
    .flags = kSubclassable,
    .members = kTzInfoMembers,
    .doc = "The base class of time zones.",
}};

Type FixedZone::klass{{
    .name = "datetime.timezone",
    .layout = layout_of<FixedZone>(),
    .base = &TzInfo::klass,
    .members = kZoneMembers,
    .doc = "A time zone at a fixed offset from UTC.",
    .complete = add_zones,
}};

Value FixedZone::utc(Vm& vm) { return klass.lookup(vm, "utc"_s); }

Result<Value> FixedZone::of(Vm& vm, TimeDelta& offset, Str* name) {
  if (name == nullptr && offset.total() == 0) return utc(vm);
  if (is_under_a_day(offset)) return make_zone(vm, &offset, name);
  return raise(vm, exc::ValueError, "{}, not {}.", kOffsetRule, TRY(repr(vm, offset)));
}

Status check_zone(Vm& vm, Value zone) {
  if (zone.is_none() || is<TzInfo>(zone)) return {};
  return raise(vm, exc::TypeError,
               "tzinfo argument must be None or of a tzinfo subclass, not type '{}'",
               type_of(zone));
}

Result<Offset> utc_offset(Vm& vm, Value zone, Value moment) {
  if (auto* fixed = try_exact<FixedZone>(zone)) return Offset{fixed->offset};
  return ask_offset(vm, zone, "utcoffset"_s, moment);
}

Result<Offset> daylight_offset(Vm& vm, Value zone, Value moment) {
  return ask_offset(vm, zone, "dst"_s, moment);
}

Result<Str*> zone_name(Vm& vm, Value zone, Value moment) {
  Value name = zone.is_none() ? kNone : TRY(call_method(vm, zone, "tzname"_s, {moment}));
  if (name.is_none() || is<Str>(name)) return try_as<Str>(name);
  return raise(vm, exc::TypeError, "tzinfo.tzname() must return None or a string, not '{}'",
               type_of(name));
}

}  // namespace stockade::py
