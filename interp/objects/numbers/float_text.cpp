#include "interp/objects/numbers/float_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "interp/objects/numbers/float.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

// Beyond this precision every digit of every double is zero.
constexpr size_t kExactPrecision = 1074;
constexpr int kShortestFixedDigits = 16;

char lower_type(const FloatStyle& style) {
  return static_cast<char>(unicode::ascii_lower(style.type));
}

// Writes a number of everyday size to a few places, by exact arithmetic. Null for any other.
char* write_short_fixed(char* out, double size, size_t precision) {
  constexpr uint64_t kPowers[] = {1, 10, 100, 1000, 10000, 100000, 1000000};
  constexpr int kFractionBits = 52;
  if (precision >= std::size(kPowers) || size < 1e-9 || size >= 1e12) return nullptr;
  auto bits = __builtin_bit_cast(uint64_t, size);
  uint64_t one = uint64_t{1} << kFractionBits;
  unsigned shift = 1023 + kFractionBits - (bits >> kFractionBits);
  auto scaled = static_cast<unsigned __int128>(one | (bits & (one - 1))) * kPowers[precision];
  // Just under a half, or a whole half if that makes it even.
  scaled += (static_cast<unsigned __int128>(1) << (shift - 1)) - 1 + (scaled >> shift & 1);
  auto rest = static_cast<uint64_t>(scaled >> shift);
  char fraction[std::size(kPowers)] = {'.'};
  for (size_t at = precision; at != 0; --at, rest /= 10)
    fraction[at] = static_cast<char>('0' + rest % 10);
  out = std::to_chars(out, out + 20, rest).ptr;
  return precision == 0 ? out : std::copy_n(fraction, precision + 1, out);
}

}  // namespace

FloatText::FloatText(Vm& vm, double number, const FloatStyle& style)
    : vm_(vm), room_(local_), negative_(std::signbit(number) && !std::isnan(number)) {
  double size = std::fabs(style.type == '%' ? number * 100 : number);
  char type = lower_type(style);
  if (!std::isfinite(size)) {
    bool upper = type != style.type;
    write(std::isnan(size) ? (upper ? "NAN" : "nan") : (upper ? "INF" : "inf"));
  } else {
    bool pads = type != 'g' || style.alternate;
    size_t needed = kMostWithoutPrecision +
                    (pads ? style.precision : std::min(style.precision, kExactPrecision));
    if (needed > room_.size()) room_ = allocate_array<char>(vm, needed);
    if (type == 'f' || type == '%') {
      write_fixed(size, style);
    } else {
      write_by_digits(size, style);
    }
    std::string_view start = text().substr(0, kExactPrecision);
    if (style.no_negative_zero && (size == 0 || start.find_first_not_of("0.") == start.npos))
      negative_ = false;
  }
  if (type == '%') write("%");
}

NumberText FloatText::parts() const {
  size_t whole = 0;
  while (whole < size_ && unicode::is_ascii_digit(room_[whole])) ++whole;
  return {.negative = negative_, .digits = text().substr(0, whole), .rest = text().substr(whole)};
}

void FloatText::write_fixed(double size, const FloatStyle& style) {
  size_t computed = std::min(style.precision, kExactPrecision);
  char* end = write_short_fixed(room_.begin(), size, computed);
  if (end == nullptr) {
    end = std::to_chars(room_.begin(), room_.end(), size, std::chars_format::fixed,
                        static_cast<int>(computed))
              .ptr;
  }
  size_ = end - room_.begin();
  write_zeros(style.precision - computed);
  if (style.precision == 0 && style.alternate) write(".");
}

void FloatText::write_by_digits(double size, const FloatStyle& style) {
  char type = lower_type(style);
  size_t wanted = type == 'e' ? style.precision + 1 : std::max<size_t>(style.precision, 1);
  char scientific[kExactPrecision + 16];
  constexpr auto kFormat = std::chars_format::scientific;
  char* end = type == 'r' ? std::to_chars(scientific, std::end(scientific), size, kFormat).ptr
                          : std::to_chars(scientific, std::end(scientific), size, kFormat,
                                          static_cast<int>(std::min(wanted - 1, kExactPrecision)))
                                .ptr;
  char* mark = end[-4] == 'e' ? end - 4 : end - 5;
  std::string_view suffix(mark + 1, end);
  int64_t exponent = 0;
  std::from_chars(mark + (suffix[0] == '+' ? 2 : 1), end, exponent);
  scientific[1] = scientific[0];  // over the point, or the 'e' if there is one digit
  std::string_view digits(scientific + 1, std::max(mark, scientific + 2));
  while (digits.size() > 1 && digits.back() == '0') digits.remove_suffix(1);

  size_t padded = type == 'e' || (type == 'g' && style.alternate) ? wanted : 0;
  int64_t most_whole_digits =
      type == 'r' ? kShortestFixedDigits : static_cast<int64_t>(wanted) - style.mark_as_float;
  if (type == 'e' || exponent < -4 || exponent >= most_whole_digits) {
    write(digits.substr(0, 1));
    write_fraction(0, digits.substr(1), padded != 0 ? padded - 1 : 0, style.alternate);
    write(type == style.type ? "e" : "E");
    write(suffix);
  } else if (exponent < 0) {
    write("0");
    write_fraction(-exponent - 1, digits, padded, true);
  } else {
    size_t whole = exponent + 1;
    size_t known = std::min(whole, digits.size());
    write(digits.substr(0, known));
    write_zeros(whole - known);
    write_fraction(0, digits.substr(known), padded > whole ? padded - whole : style.mark_as_float,
                   style.alternate);
  }
}

// The point, `zeros` zeros, and `digits` padded to at least `least`.
void FloatText::write_fraction(size_t zeros, std::string_view digits, size_t least,
                               bool keep_point) {
  if (keep_point || least != 0 || !digits.empty()) write(".");
  write_zeros(zeros);
  write(digits);
  if (least > digits.size()) write_zeros(least - digits.size());
}

void FloatText::write(std::string_view text) {
  size_ += text.copy(room_.window(size_, text.size()).data(), text.size());
}

void FloatText::write_zeros(size_t count) {
  if (count != 0) fill_bytes(vm_, room_.window(size_, count).data(), '0', count);
  size_ += count;
}

Str* float_repr(Vm& vm, double number) {
  FloatText text(vm, number, {.mark_as_float = true});
  StrBuilder out(vm);
  if (text.is_negative()) out.add(U'-');
  out.add_ascii(text.text());
  return out.finish();
}

}  // namespace stockade::py
