#include "interp/modules/datetime/text.h"

#include <algorithm>

#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

constexpr std::string_view kPrecisions[] = {"hours", "minutes", "seconds", "milliseconds",
                                            "microseconds"};
enum Precision : uint8_t { kHours, kMinutes, kSeconds, kMilliseconds, kMicroseconds };

void add_clock(StrBuilder& out, int64_t micros, Precision precision, std::string_view separator) {
  int64_t seconds = micros / kMicrosPerSecond;
  add_decimal(out, seconds / kSecondsPerHour, 2);
  if (precision == kHours) return;
  out.add_ascii(separator);
  add_decimal(out, seconds / 60 % 60, 2);
  if (precision == kMinutes) return;
  out.add_ascii(separator);
  add_decimal(out, seconds % 60, 2);
  if (precision == kSeconds) return;
  out.add(U'.');
  if (precision == kMilliseconds) return add_decimal(out, micros % kMicrosPerSecond / 1000, 3);
  add_decimal(out, micros % kMicrosPerSecond, 6);
}

class IsoReader {
 public:
  IsoReader(Vm& vm, Str& source) : vm_(vm), source_(source), text_(source) {}

  bool at_end() const { return at_ == text_.length; }
  bool take(char32_t wanted) {
    if (peek(at_) != wanted) return false;
    ++at_;
    return true;
  }
  void skip_separator() { at_ += at_end() ? 0 : 1; }
  Raised raise_invalid() {
    return raise(vm_, exc::ValueError, "Invalid isoformat string: {}", TRY(repr(vm_, source_)));
  }

  // YYYY-MM-DD or YYYY-Www[-D], with or without the dashes.
  Result<CivilDate> date() {
    int year = 0;
    int middle = 0;
    int day = 1;
    if (!number(4, year)) return raise_invalid();
    bool dashes = take('-');
    bool by_week = take('W');
    if (!number(2, middle)) return raise_invalid();
    if (!by_week || has_weekday(dashes)) {
      if (take('-') != dashes || !number(by_week ? 1 : 2, day)) return raise_invalid();
    }
    if (!by_week) return CivilDate{year, middle, day};
    Result<CivilDate> found = date_of_week(vm_, year, middle, day);
    return found.failed() && catch_raised(vm_, exc::ValueError) != nullptr ? raise_invalid()
                                                                           : found;
  }

  // All the rest of the text.
  Result<TimeOfDay> time() {
    TimeOfDay time{};
    TimeOfDay offset{};
    if (!clock(time)) return raise_invalid();
    int sign = take('+') ? 1 : take('-') ? -1 : 0;
    bool zoned = sign != 0 || take('Z');
    if ((sign != 0 && !clock(offset)) || !at_end()) return raise_invalid();
    if (zoned)
      time.zone = TRY(FixedZone::of(vm_, *TimeDelta::of(vm_, sign * offset.micros()), nullptr));
    return TimeArguments{}.over(vm_, time);
  }

 private:
  char32_t peek(size_t at) const { return at < text_.length ? text_[at] : 0; }
  size_t digits_end(size_t from) const {
    return skip_while(vm_, text_, std::min(from, text_.length), unicode::is_ascii_digit);
  }

  bool number(size_t digits, int& out) {
    for (out = 0; digits != 0; --digits, ++at_) {
      if (!unicode::is_ascii_digit(peek(at_))) return false;
      out = out * 10 + static_cast<int>(peek(at_) - '0');
    }
    return true;
  }

  // Any character may stand before the time, even a digit or a dash. A time's digits are in pairs.
  bool has_weekday(bool dashes) const {
    if (dashes) return peek(at_) == '-' && !unicode::is_ascii_digit(peek(at_ + 2));
    size_t digits = digits_end(at_) - at_;
    return digits == 1 || (digits != 0 && digits % 2 == 0);
  }

  // HH[:MM[:SS]][.fff], with or without the colons.
  bool clock(TimeOfDay& out) {
    if (!number(2, out.hour)) return false;
    bool colons = peek(at_) == ':';
    for (int* part : {&out.minute, &out.second}) {
      if (colons ? !take(':') : !unicode::is_ascii_digit(peek(at_))) break;
      if (!number(2, *part)) return false;
    }
    if (!take('.') && !take(',')) return true;
    size_t end = digits_end(at_);
    for (size_t at = at_; at < at_ + 6; ++at)
      out.microsecond = out.microsecond * 10 + (at < end ? static_cast<int>(peek(at) - '0') : 0);
    return std::exchange(at_, end) != end;
  }

  Vm& vm_;
  Str& source_;
  Chars text_;
  size_t at_ = 0;
};

Result<Str*> iso_argument(Vm& vm, Value text) {
  if (!is<Str>(text)) return raise(vm, exc::TypeError, "fromisoformat: argument must be str");
  return as<Str>(text);
}

// What %z, %Z or %f stands for, as part of a format.
Status add_own_directive(StrBuilder& out, char32_t letter, const TimeOfDay& time, Value moment) {
  Vm& vm = out.vm();
  if (letter == 'f') {
    add_decimal(out, time.microsecond, 6);
  } else if (letter == 'z') {
    if (Offset offset = TRY(utc_offset(vm, time.zone, moment)))
      add_offset(out, offset.micros(), "");
  } else if (Str* name = TRY(zone_name(vm, time.zone, moment))) {
    Value escaped = TRY(call_method(vm, name, "replace"_s, {"%"_s, "%%"_s}));
    if (!is<Str>(escaped))
      return raise(vm, exc::TypeError, "tzname.replace() did not return a string");
    out.add(TRY(as<Str>(escaped)->utf8(vm)));
  }
  return {};
}

}  // namespace

void add_iso_date(StrBuilder& out, const CivilDate& date) {
  add_decimal(out, date.year, 4);
  for (int part : {date.month, date.day}) {
    out.add(U'-');
    add_decimal(out, part, 2);
  }
}

Status add_iso_time(StrBuilder& out, const TimeOfDay& time, Value moment,
                    Optional<Str*> precision) {
  Precision shown = time.microsecond != 0 ? kMicroseconds : kSeconds;
  if (precision.given && !precision.value->equals("auto")) {
    const auto* found = std::ranges::find(kPrecisions, TRY(precision.value->utf8(out.vm())));
    if (found == std::end(kPrecisions))
      return raise(out.vm(), exc::ValueError, "Unknown timespec value");
    shown = static_cast<Precision>(found - kPrecisions);
  }
  add_clock(out, time.micros(), shown, ":");
  if (Offset offset = TRY(utc_offset(out.vm(), time.zone, moment)))
    add_offset(out, offset.micros(), ":");
  return {};
}

void add_offset(StrBuilder& out, int64_t micros, std::string_view separator) {
  out.add(micros < 0 ? U'-' : U'+');
  Precision precision = micros % kMicrosPerSecond != 0          ? kMicroseconds
                        : micros % (60 * kMicrosPerSecond) != 0 ? kSeconds
                                                                : kMinutes;
  add_clock(out, std::abs(micros), precision, separator);
}

Result<CivilDate> parse_iso_date(Vm& vm, Value text) {
  IsoReader reader(vm, *TRY(iso_argument(vm, text)));
  CivilDate date = TRY(reader.date());
  if (!reader.at_end()) return reader.raise_invalid();
  TRY(check_date(vm, date));
  return date;
}

Result<TimeOfDay> parse_iso_time(Vm& vm, Value text) {
  IsoReader reader(vm, *TRY(iso_argument(vm, text)));
  reader.take('T');
  return reader.time();
}

Status parse_iso_datetime(Vm& vm, Value text, CivilDate& date, TimeOfDay& time) {
  IsoReader reader(vm, *TRY(iso_argument(vm, text)));
  date = TRY(reader.date());
  if (!reader.at_end()) {
    reader.skip_separator();
    time = TRY(reader.time());
  }
  return check_date(vm, date);
}

BrokenTime broken_down(const CivilDate& date, const TimeOfDay& time) {
  return BrokenTime::of_wall(date.day_number() * kSecondsPerDay + time.micros() / kMicrosPerSecond);
}

Result<Str*> format_fields(Vm& vm, Str& format, const CivilDate& date, const TimeOfDay& time,
                           Value moment) {
  StrBuilder plain(vm);
  for (size_t at = 0; at < format.length(); ++at) {
    vm.poll();
    if (format.at(at) != '%' || at + 1 == format.length()) {
      plain.add(format.at(at));
    } else if (char32_t letter = format.at(++at); std::u32string_view(U"zZf").contains(letter)) {
      TRY(add_own_directive(plain, letter, time, moment));
    } else {
      plain.add(&format, at - 1, at + 1);
    }
  }
  return format_time(vm, *plain.finish(), broken_down(date, time));
}

}  // namespace stockade::py
