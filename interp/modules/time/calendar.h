// The proleptic Gregorian calendar. A day number counts from 1970-01-01.
#pragma once

#include <cstdint>

namespace stockade::py {

inline constexpr int64_t kSecondsPerHour = 3600;
inline constexpr int64_t kSecondsPerDay = 24 * kSecondsPerHour;

// For a positive divisor.
template <class T>
constexpr T floor_divide(T dividend, int64_t divisor) {
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}
template <class T>
constexpr int64_t floor_modulo(T dividend, int64_t divisor) {
  return static_cast<int64_t>(dividend - floor_divide(dividend, divisor) * divisor);
}

constexpr bool is_leap_year(int64_t year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}
constexpr int days_in_month(int64_t year, int month) {
  if (month == 2) return is_leap_year(year) ? 29 : 28;
  return 30 + (month + month / 8) % 2;
}
// Monday is 0.
constexpr int weekday_of(int64_t day_number) {
  return static_cast<int>(floor_modulo(day_number + 3, 7));
}

struct CivilDate {
  int64_t year;
  int month;  // 1 to 12
  int day;

  // Both directions count years from March, so that a leap day comes last.
  constexpr int64_t day_number() const {
    int64_t years = year - (month <= 2 ? 1 : 0);
    return years * 365 + floor_divide(years, 4) - floor_divide(years, 100) +
           floor_divide(years, 400) + days_before((month + 9) % 12) + day - 1 - kDaysBeforeEpoch;
  }
  static constexpr CivilDate of(int64_t day_number) {
    int64_t quarter_days = 4 * (day_number + kDaysBeforeEpoch) + 3;
    int64_t in_century = floor_modulo(quarter_days, kDaysPer400Years) | 3;
    int64_t years =
        100 * floor_divide(quarter_days, kDaysPer400Years) + in_century / kDaysPer4Years;
    auto in_year = static_cast<int>(in_century % kDaysPer4Years / 4);
    int months = (5 * in_year + 2) / 153;
    return {years + (months >= 10 ? 1 : 0), (months + 2) % 12 + 1,
            in_year - days_before(months) + 1};
  }
  // January 1 is 1.
  constexpr int day_of_year() const {
    return static_cast<int>(day_number() - CivilDate{year, 1, 0}.day_number());
  }

 private:
  static constexpr int64_t kDaysBeforeEpoch = 719468;  // from March 1 of the year 0
  static constexpr int64_t kDaysPer400Years = 146097;
  static constexpr int64_t kDaysPer4Years = 1461;

  static constexpr int days_before(int months_since_march) {
    return (153 * months_since_march + 2) / 5;
  }
};

// A week of ISO 8601, which belongs to the year of its Thursday.
struct IsoWeek {
  int64_t year;
  int week;

  static constexpr IsoWeek of(int64_t day_number) {
    CivilDate thursday = CivilDate::of(day_number - weekday_of(day_number) + 3);
    return {thursday.year, (thursday.day_of_year() + 6) / 7};
  }
  constexpr int64_t monday() const {
    int64_t fourth = CivilDate{year, 1, 4}.day_number();
    return fourth - weekday_of(fourth) + int64_t{7} * (week - 1);
  }
};

}  // namespace stockade::py
