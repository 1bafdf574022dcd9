#include "interp/modules/time/zone.h"

#include <algorithm>

#include "interp/modules/sys/startup.h"
#include "interp/modules/time/calendar.h"
#include "interp/objects/binary/bytes.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

using Change = LocalZone::Change;

// Each method that gives a bool says whether the text was well formed.
class RuleParser {
 public:
  RuleParser(Vm& vm, std::string_view text) : vm_(vm), rest_(text) {}

  bool zone(LocalZone& out) {
    if (!name(out.standard) || !offset(out.standard)) return false;
    out.daylight = out.standard;
    if (rest_.empty()) return true;
    out.daylight = {nullptr, out.standard.offset + kSecondsPerHour, true};
    if (!name(out.daylight)) return false;
    if (!rest_.empty() && rest_[0] != ',' && !offset(out.daylight)) return false;
    if (rest_.empty()) rest_ = ",M3.2.0,M11.1.0";
    return change(out.standard_ends) && change(out.daylight_ends) && rest_.empty();
  }

 private:
  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool name(LocalZone::Period& out) {
    bool quoted = take('<');
    size_t size = 0;
    while (size < rest_.size() &&
           (quoted ? rest_[size] != '>' : unicode::is_ascii_alpha(rest_[size])))
      ++size;
    out.name = Str::from(vm_, rest_.substr(0, size));
    rest_.remove_prefix(size);
    return size >= 3 && (!quoted || take('>'));
  }

  bool number(int& out, int least, int most) {
    size_t size = 0;
    for (out = 0; size < rest_.size() && unicode::is_ascii_digit(rest_[size]) && out <= most;
         ++size)
      out = out * 10 + rest_[size] - '0';
    rest_.remove_prefix(size);
    return size != 0 && out >= least && out <= most;
  }

  bool duration(int64_t& out, int most_hours) {
    bool negative = !take('+') && take('-');
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    if (!number(hours, 0, most_hours) || (take(':') && !number(minutes, 0, 59)) ||
        (take(':') && !number(seconds, 0, 59)))
      return false;
    out = (hours * kSecondsPerHour + int64_t{minutes} * 60 + seconds) * (negative ? -1 : 1);
    return true;
  }

  bool offset(LocalZone::Period& out) {
    int64_t west = 0;
    if (!duration(west, 24)) return false;
    out.offset = -west;
    return true;
  }

  bool change(Change& out) {
    return take(',') && change_day(out) && (!take('/') || duration(out.seconds, 167));
  }

  bool change_day(Change& out) {
    out.seconds = 2 * kSecondsPerHour;
    if (take('M')) {
      return number(out.month, 1, 12) && take('.') && number(out.week, 1, 5) && take('.') &&
             number(out.day, 0, 6);
    }
    out.form = take('J') ? Change::Form::DayWithoutLeap : Change::Form::Day;
    return number(out.day, out.form == Change::Form::Day ? 0 : 1, 365);
  }

  Vm& vm_;
  std::string_view rest_;
};

int64_t day_of_change(const Change& change, int64_t year) {
  constexpr int kFirstOfMarch = 60;
  int64_t new_year = CivilDate{year, 1, 1}.day_number();
  if (change.form == Change::Form::Day) return new_year + change.day;
  if (change.form == Change::Form::DayWithoutLeap)
    return new_year + change.day - (is_leap_year(year) && change.day >= kFirstOfMarch ? 0 : 1);
  int64_t first = CivilDate{year, change.month, 1}.day_number();
  int days = (change.day + 6 - weekday_of(first)) % 7 + 7 * (change.week - 1);
  return first + (days < days_in_month(year, change.month) ? days : days - 7);
}

std::string_view rule_text(Vm& vm) {
  constexpr size_t kLongestRule = 256;
  Dict* environment = vm.state<SystemSettings>().environment;
  if (environment == nullptr) return {};
  for (size_t at = 0; const DictEntry* entry = environment->next(at);) {
    vm.poll_at(at);
    if (is<Bytes>(entry->key) && as<Bytes>(entry->key)->text() == "TZ" && is<Bytes>(entry->value))
      return as<Bytes>(entry->value)->text().substr(0, kLongestRule);
  }
  return {};
}

}  // namespace

const LocalZone::Period& LocalZone::period_at(int64_t time) const {
  if (!daylight.is_daylight) return standard;
  int64_t year = CivilDate::of(floor_divide(time + standard.offset, kSecondsPerDay)).year;
  auto end_of = [year](const Period& period, const Change& change) {
    return day_of_change(change, year) * kSecondsPerDay + change.seconds - period.offset;
  };
  int64_t starts = end_of(standard, standard_ends);
  int64_t ends = end_of(daylight, daylight_ends);
  bool inside = starts <= ends ? time >= starts && time < ends : time >= starts || time < ends;
  return inside ? daylight : standard;
}

int64_t LocalZone::time_of(int64_t wall, bool fold) const {
  auto [least, most] = std::minmax(standard.offset, daylight.offset);
  return wall - period_at(wall - (fold ? least : most)).offset;
}

const LocalZone& LocalZone::current(Vm& vm) {
  const auto& zone = vm.state<LocalZone>();
  return zone.standard.name != nullptr ? zone : reload(vm);
}

const LocalZone& LocalZone::reload(Vm& vm) {
  LocalZone zone{};
  if (!RuleParser(vm, rule_text(vm)).zone(zone))
    zone.standard = zone.daylight = {"UTC"_s, 0, false};
  return vm.state<LocalZone>() = zone;
}

}  // namespace stockade::py
