#include <algorithm>
#include <charconv>

#include "interp/modules/time/broken_time.h"
#include "interp/modules/time/zone.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

constexpr std::string_view kDays[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                      "Friday", "Saturday", "Sunday"};
constexpr std::string_view kMonths[] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};

// What stands between the '%' and the letter.
struct Modifiers {
  char32_t padding = 0;  // '_', '-' or '0'
  bool upper_case = false;
  bool other_case = false;
  size_t width = 0;
};

class TimeWriter {
 public:
  TimeWriter(StrBuilder& out, const BrokenTime& time) : out_(out), time_(time) {}

  void write(const Chars& format) {
    for (size_t at = 0; at < format.length; ++at) {
      out_.vm().poll();
      if (format[at] != '%') {
        out_.add(format[at]);
        continue;
      }
      size_t start = at;
      at = read_modifiers(format, at + 1);
      if (at == format.length || !(write_number(format[at]) || write_words(format[at])))
        out_.add_chars(format.slice(start, std::min(at + 1, format.length)));
    }
  }

 private:
  size_t read_modifiers(const Chars& format, size_t at) {
    modifiers_ = {};
    auto next_is = [&](std::u32string_view choices) {
      out_.vm().poll_at(at);
      return at < format.length && choices.contains(format[at]);
    };
    for (; next_is(U"_-0^#"); ++at) {
      modifiers_.upper_case |= format[at] == '^';
      modifiers_.other_case |= format[at] == '#';
      if (next_is(U"_-0")) modifiers_.padding = format[at];
    }
    for (; next_is(U"0123456789"); ++at)
      modifiers_.width = std::min<size_t>(modifiers_.width * 10 + format[at] - '0', INT32_MAX);
    return next_is(U"EO") ? at + 1 : at;
  }

  bool number(int64_t value, size_t width, char fill = '0') {
    if (modifiers_.padding != 0) fill = modifiers_.padding == '0' ? '0' : ' ';
    add_decimal(out_, value, std::max(modifiers_.padding == '-' ? 0 : width, modifiers_.width),
                fill);
    return true;
  }

  bool words(const Chars& text, bool usually_upper = false) {
    if (modifiers_.width > text.length)
      out_.add_repeated(modifiers_.padding == '0' ? '0' : ' ', modifiers_.width - text.length);
    bool lower = modifiers_.other_case && usually_upper;
    bool upper = modifiers_.upper_case || modifiers_.other_case;
    for (size_t at = 0; at < text.length; ++at) {
      out_.vm().poll_at(at);
      out_.add(lower   ? unicode::ascii_lower(text[at])
               : upper ? unicode::ascii_upper(text[at])
                       : text[at]);
    }
    return true;
  }
  bool words(std::string_view ascii, bool usually_upper = false) {
    return words(Chars(bytes_in(ascii)), usually_upper);
  }

  bool composite(std::string_view format) {
    StrBuilder text(out_.vm());
    TimeWriter(text, time_).write(bytes_in(format));
    modifiers_.other_case = false;
    return words(text.chars());
  }

  IsoWeek iso_week() const {
    CivilDate thursday{time_.date.year, 1, time_.day_of_year - time_.weekday + 3};
    thursday = CivilDate::of(thursday.day_number());
    return {thursday.year, (thursday.day_of_year() + 6) / 7};
  }

  bool write_number(char32_t letter) {
    int from_sunday = (time_.weekday + 1) % 7;
    int half_day_hour = (time_.hour + 11) % 12 + 1;
    // clang-format off
    switch (letter) {
      case 'C': return number(floor_divide(time_.date.year, 100), 1);
      case 'd': return number(time_.date.day, 2);
      case 'e': return number(time_.date.day, 2, ' ');
      case 'G': return number(iso_week().year, 1);
      case 'g': return number(floor_modulo(iso_week().year, 100), 2);
      case 'H': return number(time_.hour, 2);
      case 'I': return number(half_day_hour, 2);
      case 'j': return number(time_.day_of_year, 3);
      case 'k': return number(time_.hour, 2, ' ');
      case 'l': return number(half_day_hour, 2, ' ');
      case 'M': return number(time_.minute, 2);
      case 'm': return number(time_.date.month, 2);
      case 'S': return number(time_.second, 2);
      case 's': return number(time_.local_time(out_.vm()), 1, ' ');
      case 'U': return number((time_.day_of_year + 6 - from_sunday) / 7, 2);
      case 'u': return number(time_.weekday + 1, 1);
      case 'V': return number(iso_week().week, 2);
      case 'W': return number((time_.day_of_year + 6 - time_.weekday) / 7, 2);
      case 'w': return number(from_sunday, 1);
      case 'Y': return number(time_.date.year, 1);
      case 'y': return number(floor_modulo(time_.date.year, 100), 2);
      case 'z': return write_offset();
      default: return false;
    }
    // clang-format on
  }

  bool write_words(char32_t letter) {
    std::string_view day = Span(kDays)[time_.weekday];
    std::string_view month = Span(kMonths)[time_.date.month - 1];
    // clang-format off
    switch (letter) {
      case 'A': return words(day);
      case 'a': return words(day.substr(0, 3));
      case 'B': return words(month);
      case 'b': case 'h': return words(month.substr(0, 3));
      case 'P': return words(time_.hour < 12 ? "am" : "pm", true);
      case 'p': return words(time_.hour < 12 ? "AM" : "PM", true);
      case 'Z': return words(*zone_name(), true);
      case 'n': return words("\n");
      case 't': return words("\t");
      case '%': return words("%");
      case 'c': return composite("%a %b %e %H:%M:%S %Y");
      case 'D': case 'x': return composite("%m/%d/%y");
      case 'F': return composite("%Y-%m-%d");
      case 'R': return composite("%H:%M");
      case 'r': return composite("%I:%M:%S %p");
      case 'T': case 'X': return composite("%H:%M:%S");
      default: return false;
    }
    // clang-format on
  }

  bool write_offset() {
    if (time_.is_daylight < 0) return true;
    out_.add(time_.zone_offset < 0 ? U'-' : U'+');
    int64_t minutes = std::abs(time_.zone_offset / 60);
    return number(minutes / 60 * 100 + minutes % 60, 4);
  }

  Str* zone_name() const {
    if (time_.zone_name != nullptr) return time_.zone_name;
    if (time_.is_daylight < 0) return &empty_str;
    const LocalZone& zone = LocalZone::current(out_.vm());
    return time_.is_daylight > 0 ? zone.daylight.name : zone.standard.name;
  }

  StrBuilder& out_;
  const BrokenTime& time_;
  Modifiers modifiers_;
};

}  // namespace

void add_decimal(StrBuilder& out, int64_t number, size_t width, char fill) {
  char buffer[24];
  std::string_view text(buffer, std::to_chars(buffer, std::end(buffer), number).ptr);
  size_t padding = width > text.size() ? width - text.size() : 0;
  if (number < 0 && fill == '0') {
    out.add(U'-');
    text.remove_prefix(1);
  }
  if (padding != 0) out.add_repeated(fill, padding);
  out.add_ascii(text);
}

Str* format_time(Vm& vm, const Str& format, const BrokenTime& time) {
  StrBuilder out(vm);
  TimeWriter(out, time).write(format);
  return out.finish();
}

}  // namespace stockade::py
