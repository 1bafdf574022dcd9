// Floats and complex numbers from text of any length.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "interp/objects/errors.h"
#include "interp/objects/numbers/float.h"
#include "interp/objects/numbers/parse.h"
#include "interp/objects/protocols.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

// Reads an unsigned decimal or hexadecimal number, and keeps just enough of it to round correctly.
class FloatReader {
 public:
  FloatReader(NumberScanner& scanner, bool hex) : scanner_(scanner), hex_(hex) {}

  // False if no number is there.
  bool read(double& out) {
    bool has_digits = take_digits([&](char digit) { add_digit(digit); });
    if (scanner_.take(".")) {
      has_digits |= take_digits([&](char digit) {
        add_digit(digit);
        --scale_;
      });
    }
    if (!has_digits) return false;
    if (inexact_) {
      text_[size_++] = '1';
      --scale_;
    }
    out = value(take_exponent());
    return true;
  }

 private:
  // No tie between two doubles has more significant digits.
  static constexpr size_t kMostDigits = 780;
  static constexpr int64_t kHugeExponent = int64_t{1} << 48;

  bool is_digit(char character) const {
    return hex_ ? unicode::hex_value(character) >= 0 : unicode::is_ascii_digit(character);
  }

  template <class Visit>
  bool take_digits(Visit visit) {
    if (!is_digit(scanner_.peek())) return false;
    while (is_digit(scanner_.peek())) {
      visit(scanner_.peek());
      scanner_.advance();
      if (!hex_ && scanner_.peek() == '_' && is_digit(scanner_.peek(1))) scanner_.advance();
    }
    return true;
  }

  void add_digit(char digit) {
    if (size_ == kMostDigits) {
      inexact_ |= digit != '0';
      ++scale_;
    } else if (size_ != 0 || digit != '0') {
      text_[size_++] = digit;
    }
  }

  int64_t take_exponent() {
    char after = scanner_.peek(1);
    if (!unicode::is_ascii_digit(after == '+' || after == '-' ? scanner_.peek(2) : after) ||
        !scanner_.take(hex_ ? "p" : "e"))
      return 0;
    bool negative = scanner_.take_sign();
    int64_t exponent = 0;
    auto add = [&](char digit) { exponent = std::min(exponent * 10 + digit - '0', kHugeExponent); };
    if (hex_) {
      for (; unicode::is_ascii_digit(scanner_.peek()); scanner_.advance()) add(scanner_.peek());
    } else {
      take_digits(add);
    }
    return negative ? -exponent : exponent;
  }

  double value(int64_t exponent) {
    if (size_ == 0) return 0;
    int64_t per_digit = hex_ ? 4 : 1;
    exponent = std::clamp<int64_t>(exponent + scale_ * per_digit, -9999, 9999);
    text_[size_] = hex_ ? 'p' : 'e';
    char* end = std::to_chars(text_ + size_ + 1, std::end(text_), exponent).ptr;
    // from_chars leaves this alone if the number is out of range.
    double number = exponent + static_cast<int64_t>(size_) * per_digit > 0 ? INFINITY : 0;
    std::from_chars(text_, end, number, hex_ ? std::chars_format::hex : std::chars_format::general);
    return number;
  }

  NumberScanner& scanner_;
  bool hex_;
  bool inexact_ = false;
  int64_t scale_ = 0;  // the number is text_ times the base to this power
  size_t size_ = 0;
  char text_[kMostDigits + 16];
};

bool take_special(NumberScanner& scanner, double& out) {
  if (scanner.take("nan")) {
    out = NAN;
  } else if (scanner.take("inf")) {
    scanner.take("inity");
    out = INFINITY;
  } else {
    return false;
  }
  return true;
}

// Where a lone sign is allowed, it stands for 1.
bool take_float(NumberScanner& scanner, double& out, bool allow_lone_sign = false) {
  bool negative = scanner.take_sign();
  if (allow_lone_sign && unicode::ascii_lower(scanner.peek()) == 'j') {
    out = 1;
  } else if (!take_special(scanner, out) && !FloatReader(scanner, false).read(out)) {
    return false;
  }
  if (negative) out = -out;
  return true;
}

bool parse_complex(Vm& vm, std::string_view text, ComplexNumber& out) {
  text = NumberScanner(vm, text).rest();
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  NumberScanner scanner(vm, text);
  if (!take_float(scanner, out.real, true)) return false;
  if (scanner.take("j")) {
    out = {0, out.real};
  } else if (scanner.peek() == '+' || scanner.peek() == '-') {
    if (!take_float(scanner, out.imag, true) || !scanner.take("j")) return false;
  }
  return scanner.at_end();
}

}  // namespace

bool parse_float(Vm& vm, std::string_view text, double& out) {
  constexpr size_t kLongestPlain = 32;
  if (text.size() - 1 < kLongestPlain && unicode::is_ascii_digit(text.back())) {
    auto [end, error] = std::from_chars(text.begin(), text.end(), out);
    if (end == text.end() && error == std::errc()) return true;
  }
  NumberScanner scanner(vm, text);
  return take_float(scanner, out) && scanner.at_end();
}

Result<Value> float_from_text(Vm& vm, Value text) {
  double number = 0;
  if (!parse_float(vm, TRY(ascii_number_text(vm, text)), number))
    return raise(vm, exc::ValueError, "could not convert string to float: {}", TRY(repr(vm, text)));
  return std::isnan(number) ? box_float(vm, number) : make_float(vm, number);
}

Result<ComplexNumber> complex_from_text(Vm& vm, Str& text) {
  ComplexNumber number{};
  if (!parse_complex(vm, TRY(ascii_number_text(vm, text)), number))
    return raise(vm, exc::ValueError, "complex() arg is a malformed string");
  return number;
}

Result<double> float_from_hex(Vm& vm, Str& text) {
  NumberScanner scanner(vm, TRY(text.utf8(vm)));
  bool negative = scanner.take_sign();
  double number = 0;
  bool special = take_special(scanner, number);
  if (!special) scanner.take("0x");
  if ((!special && !FloatReader(scanner, true).read(number)) || !scanner.at_end())
    return raise(vm, exc::ValueError, "invalid hexadecimal floating-point string");
  if (!special && std::isinf(number))
    return raise(vm, exc::OverflowError, "hexadecimal value too large to represent as a float");
  return negative ? -number : number;
}

}  // namespace stockade::py
