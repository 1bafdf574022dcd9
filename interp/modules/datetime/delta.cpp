#include "interp/modules/datetime/delta.h"

#include <cmath>

#include "interp/modules/time/broken_time.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/numbers/arguments.h"
#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {
namespace {

constexpr int64_t kMostDays = 999999999;

TimeDelta* filled(TimeDelta* delta, int64_t days, int64_t micros) {
  delta->days = days + floor_divide(micros, kMicrosPerDay);
  delta->micros = floor_modulo(micros, kMicrosPerDay);
  return delta;
}

Result<Value> checked(Vm& vm, int64_t days, int64_t micros, Type& cls = TimeDelta::klass) {
  TimeDelta* delta = filled(
      &cls == &TimeDelta::klass ? make<TimeDelta>(vm, 0, Contents::Data) : make<TimeDelta>(vm, cls),
      days, micros);
  if (std::abs(delta->days) <= kMostDays) return delta;
  return raise(vm, exc::OverflowError, "days={}; must have magnitude <= {}", delta->days,
               kMostDays);
}

Result<Value> from_total(Vm& vm, Value micros, Type& cls = TimeDelta::klass) {
  if (micros.is_small()) return checked(vm, 0, micros.as_small(), cls);
  auto [days, rest] = int_divide(vm, micros, Value::small(kMicrosPerDay));
  if (int_bit_length(days) > 31)
    return raise(vm, exc::OverflowError, "Python int too large to convert to C int");
  return checked(vm, days.as_small(), rest.as_small(), cls);
}

Value total_of(Vm& vm, const TimeDelta& delta) { return make_wide_int(vm, delta.total()); }

// Adds up the constructor's arguments, and rounds once at the end.
class MicrosSum {
 public:
  Status add(Vm& vm, Optional<Value> amount, int64_t unit, const char* name) {
    if (!amount.given) return {};
    Value whole = amount.value;
    if (is_float(whole)) {
      double integral = 0;
      double fraction = std::modf(float_value(whole), &integral);
      whole = TRY(int_from_double(vm, integral));
      fractions_ += std::modf(fraction * static_cast<double>(unit), &integral);
      total_ = int_add(vm, total_, Value::small(static_cast<int64_t>(integral)));
    } else if (!is_int(whole)) {
      return raise(vm, exc::TypeError, "unsupported type for timedelta {} component: {}", name,
                   type_of(whole));
    }
    total_ = int_add(vm, total_, int_multiply(vm, whole, Value::small(unit)));
    return {};
  }

  Value rounded(Vm& vm) const {
    if (fractions_ == 0) return total_;
    double nearest = std::round(fractions_);
    if (std::fabs(nearest - fractions_) == 0.5) {
      auto odd = static_cast<double>(int_low_word(total_) % 2);
      nearest = std::rint(fractions_ + odd) - odd;
    }
    return int_add(vm, total_, Value::small(static_cast<int64_t>(nearest)));
  }

 private:
  Value total_ = kZero;
  double fractions_ = 0;
};

using Amount = Optional<Value>;
Result<Value> delta_new(Vm& vm, Type& cls, Amount days, Amount seconds, Amount micros,
                        Amount millis, Amount minutes, Amount hours, Amount weeks) {
  MicrosSum sum;
  TRY(sum.add(vm, micros, 1, "microseconds"));
  TRY(sum.add(vm, millis, 1000, "milliseconds"));
  TRY(sum.add(vm, seconds, kMicrosPerSecond, "seconds"));
  TRY(sum.add(vm, minutes, 60 * kMicrosPerSecond, "minutes"));
  TRY(sum.add(vm, hours, kSecondsPerHour * kMicrosPerSecond, "hours"));
  TRY(sum.add(vm, days, kMicrosPerDay, "days"));
  TRY(sum.add(vm, weeks, 7 * kMicrosPerDay, "weeks"));
  return from_total(vm, sum.rounded(vm), cls);
}

template <int kOwnSign, int kOtherSign>
Result<Value> delta_sum(Vm& vm, TimeDelta& self, Value other) {
  auto* right = try_as<TimeDelta>(other);
  if (right == nullptr) return kNotImplemented;
  return checked(vm, kOwnSign * self.days + kOtherSign * right->days,
                 kOwnSign * self.micros + kOtherSign * right->micros);
}

Result<Value> negative(Vm& vm, TimeDelta& self) { return checked(vm, -self.days, -self.micros); }
Result<Value> positive(Vm& vm, TimeDelta& self) { return checked(vm, self.days, self.micros); }
Result<Value> absolute(Vm& vm, TimeDelta& self) {
  return self.days < 0 ? negative(vm, self) : positive(vm, self);
}

// An int or a float as a numerator and a denominator.
Result<Tuple*> ratio_of(Vm& vm, Value number) {
  if (is_int(number)) return Tuple::of(vm, {number, kOne});
  Value result = TRY(call_method(vm, number, "as_integer_ratio"_s));
  Tuple* ratio = try_as<Tuple>(result);
  if (ratio == nullptr) {
    return raise(vm, exc::TypeError,
                 "unexpected return type from as_integer_ratio(): expected tuple, got '{}'",
                 type_of(result));
  }
  if (ratio->size() != 2)
    return raise(vm, exc::ValueError, "as_integer_ratio() must return a 2-tuple");
  return Tuple::of(vm, {TRY(index(vm, ratio->at(0))), TRY(index(vm, ratio->at(1)))});
}

template <bool kDivides>
Result<Value> scale(Vm& vm, TimeDelta& self, Value number) {
  if (!is_int(number) && !is_float(number)) return kNotImplemented;
  Tuple* ratio = TRY(ratio_of(vm, number));
  Value divisor = ratio->at(kDivides ? 0 : 1);
  if (int_sign(divisor) == 0)
    return raise(vm, exc::ZeroDivisionError, "integer division or modulo by zero");
  Value product = int_multiply(vm, total_of(vm, self), ratio->at(kDivides ? 1 : 0));
  return from_total(vm, int_divide_nearest(vm, product, divisor));
}

template <BinaryOp kOp, bool kReflected>
Result<Value> delta_divide(Vm& vm, TimeDelta& self, Value other) {
  auto* delta = try_as<TimeDelta>(other);
  if (delta == nullptr) {
    if (!kReflected && kOp == BinaryOp::TrueDiv) return scale<true>(vm, self, other);
    if (kReflected || kOp != BinaryOp::FloorDiv || !is_int(other)) return kNotImplemented;
    return from_total(vm, TRY(int_binary(vm, kOp, total_of(vm, self), other)));
  }
  Value result = TRY(int_binary(vm, kOp, total_of(vm, kReflected ? *delta : self),
                                total_of(vm, kReflected ? self : *delta)));
  if (kOp == BinaryOp::Mod) return from_total(vm, result);
  if (kOp != BinaryOp::DivMod) return result;
  Tuple* pair = as<Tuple>(result);
  return Tuple::of(vm, {pair->at(0), TRY(from_total(vm, pair->at(1)))});
}

template <CompareOp kOp>
Value delta_compare(Vm&, TimeDelta& self, Value other) {
  auto* right = try_as<TimeDelta>(other);
  return right != nullptr ? Value::boolean(holds(kOp, self.total(), right->total()))
                          : kNotImplemented;
}

int64_t seconds_of(Vm&, TimeDelta& self) { return self.micros / kMicrosPerSecond; }
int64_t micros_of(Vm&, TimeDelta& self) { return self.micros % kMicrosPerSecond; }
bool delta_bool(Vm&, TimeDelta& self) { return self.total() != 0; }
Result<double> total_seconds(Vm& vm, TimeDelta& self) {
  return micros_to_seconds(vm, self.total());
}

Tuple* fields_of(Vm& vm, TimeDelta& self) {
  return Tuple::of(vm, {Value::small(self.days), Value::small(seconds_of(vm, self)),
                        Value::small(micros_of(vm, self))});
}
Result<int64_t> delta_hash(Vm& vm, TimeDelta& self) { return tuple_hash(vm, *fields_of(vm, self)); }
Tuple* delta_reduce(Vm& vm, TimeDelta& self) {
  return Tuple::of(vm, {self.type(), fields_of(vm, self)});
}

Str* delta_repr(Vm& vm, TimeDelta& self) {
  StrBuilder fields(vm);
  auto add = [&](const char* name, int64_t amount) {
    if (amount != 0)
      fields.add(message(vm, "{}{}={}", fields.length() != 0 ? ", " : "", name, amount));
  };
  add("days", self.days);
  add("seconds", seconds_of(vm, self));
  add("microseconds", micros_of(vm, self));
  return message(vm, "{}({})", self.type(), fields.length() != 0 ? fields.finish() : "0"_s);
}

Str* delta_str(Vm& vm, TimeDelta& self) {
  StrBuilder out(vm);
  if (self.days != 0)
    out.add(message(vm, "{} day{}, ", self.days, std::abs(self.days) == 1 ? "" : "s"));
  int64_t seconds = seconds_of(vm, self);
  add_decimal(out, seconds / kSecondsPerHour, 1);
  for (int64_t part : {seconds / 60 % 60, seconds % 60}) {
    out.add(U':');
    add_decimal(out, part, 2);
  }
  if (micros_of(vm, self) != 0) {
    out.add(U'.');
    add_decimal(out, micros_of(vm, self), 6);
  }
  return out.finish();
}

constexpr Member kMembers[] = {
    constructor<delta_new>("days, seconds, microseconds, milliseconds, minutes, hours, weeks"),
    method<delta_sum<1, 1>>("__add__"),
    method<delta_sum<1, 1>>("__radd__"),
    method<delta_sum<1, -1>>("__sub__"),
    method<delta_sum<-1, 1>>("__rsub__"),
    method<scale<false>>("__mul__"),
    method<scale<false>>("__rmul__"),
    STOCKADE_OPERATOR(delta_divide, TrueDiv, "truediv"),
    STOCKADE_OPERATOR(delta_divide, FloorDiv, "floordiv"),
    STOCKADE_OPERATOR(delta_divide, Mod, "mod"),
    STOCKADE_OPERATOR(delta_divide, DivMod, "divmod"),
    STOCKADE_COMPARISONS(delta_compare),
    method<negative>("__neg__"),
    method<positive>("__pos__"),
    method<absolute>("__abs__"),
    method<delta_bool>("__bool__"),
    method<delta_hash>("__hash__"),
    method<delta_repr>("__repr__"),
    method<delta_str>("__str__"),
    method<delta_reduce>("__reduce__"),
    method<total_seconds>("total_seconds"),
    field<&TimeDelta::days>("days"),
    property<seconds_of>("seconds"),
    property<micros_of>("microseconds"),
};

void add_limits(Vm& vm, Type& type) {
  add_constant(vm, type, "min"_s, filled(make<TimeDelta>(vm), -kMostDays, 0));
  add_constant(vm, type, "max"_s, filled(make<TimeDelta>(vm), kMostDays, kMicrosPerDay - 1));
  add_constant(vm, type, "resolution"_s, TimeDelta::of(vm, 1));
}

}  // namespace

Type TimeDelta::klass{{
    .name = "datetime.timedelta",
    .layout = layout_of<TimeDelta>(),
    .flags = kSubclassable,
    .members = kMembers,
    .doc = "A length of time, to the microsecond.",
    .complete = add_limits,
}};

TimeDelta* TimeDelta::of(Vm& vm, int64_t total_micros) {
  return filled(make<TimeDelta>(vm, 0, Contents::Data), 0, total_micros);
}

Result<double> micros_to_seconds(Vm& vm, __int128 micros) {
  return int_true_divide(vm, make_wide_int(vm, micros), Value::small(kMicrosPerSecond));
}

void add_constant(Vm& vm, Type& type, Str* name, Value value) {
  type.attributes->set_name(vm, name, value);
}

}  // namespace stockade::py
