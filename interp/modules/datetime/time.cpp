// datetime.time, and the time of day that it shares with datetime.
#include "interp/modules/datetime/text.h"

namespace stockade::py {
namespace {

using Part = Optional<int>;

Result<Part> to_part(Vm& vm, Optional<Value> value) {
  return Convert<Part>::from(vm, value.value, {Args(), 0});
}

Result<Value> time_new(Vm& vm, Type& cls, Optional<Value> hour, Optional<Value> minute, Part second,
                       Part microsecond, Optional<Value> zone, Part fold) {
  Bytes* state = hour.given && !second.given
                     ? TRY(pickled_state(vm, hour.value, kTimeStateSize, "time"))
                     : nullptr;
  if (state != nullptr && (state->bytes()[0] & ~kFoldBit) < 24) {
    ByteView bytes = state->bytes();
    return make_time(vm, cls, TRY(read_time_state(vm, bytes, bytes[0] >= kFoldBit, minute)));
  }
  TimeArguments given{
      TRY(to_part(vm, hour)), TRY(to_part(vm, minute)), second, microsecond, zone, fold};
  return make_time(vm, cls, TRY(given.over(vm, {})));
}

Result<Value> replace(Vm& vm, Time& self, Part hour, Part minute, Part second, Part microsecond,
                      Optional<Value> zone, Part fold) {
  TimeArguments given{hour, minute, second, microsecond, zone, fold};
  return make_time(vm, self.type(), TRY(given.over(vm, self.time)));
}

Result<Value> from_iso_format(Vm& vm, Type& cls, Value text) {
  TimeOfDay time = TRY(parse_iso_time(vm, text));
  if (&cls == &Time::klass) return make_time(vm, cls, time);
  return call(vm, cls,
              {Value::small(time.hour), Value::small(time.minute), Value::small(time.second),
               Value::small(time.microsecond), time.zone});
}

template <CompareOp kOp>
Result<Value> time_compare(Vm& vm, Time& self, Value other) {
  auto* right = try_as<Time>(other);
  if (right == nullptr) return kNotImplemented;
  int64_t difference = self.time.micros() - right->time.micros();
  if (self.time.zone != right->time.zone) {
    Offset own = TRY(utc_offset(vm, self.time.zone, kNone));
    Offset others = TRY(utc_offset(vm, right->time.zone, kNone));
    if (!own != !others) {
      if (kOp == CompareOp::Eq || kOp == CompareOp::Ne) return Value::boolean(kOp == CompareOp::Ne);
      return raise(vm, exc::TypeError, "can't compare offset-naive and offset-aware times");
    }
    difference -= own.micros() - others.micros();
  }
  return Value::boolean(holds<int64_t>(kOp, difference, 0));
}

Result<int64_t> time_hash(Vm& vm, Time& self) {
  return hash_micros(self.time.micros() - TRY(utc_offset(vm, self.time.zone, kNone)).micros());
}

Result<Str*> iso_format(Vm& vm, Time& self, Optional<Str*> precision) {
  StrBuilder out(vm);
  TRY(add_iso_time(out, self.time, kNone, precision));
  return out.finish();
}

Result<Value> time_str(Vm& vm, Time& self) { return call_method(vm, self, "isoformat"_s); }

Result<Str*> time_strftime(Vm& vm, Time& self, Str& format) {
  return format_fields(vm, format, {1900, 1, 1}, self.time, kNone);
}

Result<Str*> time_repr(Vm& vm, Time& self) {
  return message(vm, "{}({}{}{})", self.type(), time_fields_repr(vm, self.time),
                 TRY(zone_repr(vm, self.time.zone)), self.time.fold != 0 ? ", fold=1" : "");
}

Tuple* time_reduce(Vm& vm, Time& self, Optional<int> protocol) {
  Bytes* state = Bytes::blank(vm, kTimeStateSize);
  return Tuple::of(
      vm, {self.type(), time_pickle_arguments(vm, self.time, *state, protocol.value > 3, 0)});
}

constexpr const char* kParameters = "hour, minute, second, microsecond, tzinfo, *, fold";
constexpr Member kMembers[] = {
    constructor<time_new>(kParameters),
    method<replace>("replace", kParameters),
    class_method<from_iso_format>("fromisoformat"),
    method<iso_format>("isoformat", "timespec"),
    method<time_strftime>("strftime", "format"),
    method<format_moment<Time>>("__format__"),
    method<time_str>("__str__"),
    method<time_repr>("__repr__"),
    method<time_hash>("__hash__"),
    method<time_reduce>("__reduce__"),
    method<time_reduce>("__reduce_ex__"),
    STOCKADE_COMPARISONS(time_compare),
};

void add_limits(Vm& vm, Type& type) {
  add_constant(vm, type, "min"_s, make_time(vm, type, {}));
  add_constant(vm, type, "max"_s, make_time(vm, type, kLastTimeOfDay));
  add_constant(vm, type, "resolution"_s, TimeDelta::of(vm, 1));
}

}  // namespace

Type Time::klass{{
    .name = "datetime.time",
    .layout = layout_of<Time>(),
    .flags = kSubclassable,
    .members = kMembers,
    .more_members = kTimeOfDayMembers<Time>,
    .doc = "A time of day, with or without a time zone.",
    .complete = add_limits,
}};

Time* make_time(Vm& vm, Type& cls, const TimeOfDay& time) {
  auto* result = make<Time>(vm, cls);
  result->time = time;
  return result;
}

Result<TimeOfDay> TimeArguments::over(Vm& vm, TimeOfDay time) const {
  auto set = [&](int TimeOfDay::* field, Optional<int> given, const char* name) -> Status {
    time.*field = given.value_or(time.*field);
    if (time.*field >= 0 && time.*field <= kLastTimeOfDay.*field) return {};
    return raise(vm, exc::ValueError, "{} must be in 0..{}", name, kLastTimeOfDay.*field);
  };
  TRY(set(&TimeOfDay::hour, hour, "hour"));
  TRY(set(&TimeOfDay::minute, minute, "minute"));
  TRY(set(&TimeOfDay::second, second, "second"));
  TRY(set(&TimeOfDay::microsecond, microsecond, "microsecond"));
  time.fold = fold.value_or(time.fold);
  if (time.fold != 0 && time.fold != 1)
    return raise(vm, exc::ValueError, "fold must be either 0 or 1");
  time.zone = zone.value_or(time.zone);
  TRY(check_zone(vm, time.zone));
  return time;
}

Tuple* time_pickle_arguments(Vm& vm, const TimeOfDay& time, Bytes& state, bool marks_fold,
                             size_t fold_byte) {
  size_t at = state.size() - kTimeStateSize;
  for (int part : {time.hour, time.minute, time.second, time.microsecond >> 16,
                   time.microsecond >> 8, time.microsecond})
    state.bytes()[at++] = static_cast<uint8_t>(part);
  if (marks_fold && time.fold != 0) state.bytes()[fold_byte] |= kFoldBit;
  return time.zone.is_none() ? Tuple::of(vm, {state}) : Tuple::of(vm, {state, time.zone});
}

Result<TimeOfDay> read_time_state(Vm& vm, ByteView state, bool fold, Optional<Value> zone) {
  TimeOfDay time{state[0] & ~kFoldBit,
                 state[1],
                 state[2],
                 state[3] << 16 | state[4] << 8 | state[5],
                 fold ? 1 : 0,
                 zone.value_or(kNone)};
  if (time.zone.is_none() || is<TzInfo>(time.zone)) return time;
  return raise(vm, exc::TypeError, "bad tzinfo state arg");
}

Str* time_fields_repr(Vm& vm, const TimeOfDay& time) {
  Str* text = message(vm, "{}, {}", time.hour, time.minute);
  if (time.microsecond != 0) return message(vm, "{}, {}, {}", text, time.second, time.microsecond);
  return time.second != 0 ? message(vm, "{}, {}", text, time.second) : text;
}

Result<Str*> zone_repr(Vm& vm, Value zone) {
  return zone.is_none() ? &empty_str : message(vm, ", tzinfo={}", TRY(repr(vm, zone)));
}

}  // namespace stockade::py
