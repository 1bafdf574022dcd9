// Reading numbers from text.
#pragma once

#include <string_view>

#include "interp/objects/numbers/complex.h"

namespace stockade::py {

// These read ASCII as int() and float() do, spaces and underscores included. Bad syntax gives the
// empty Value or false. `base` is 0, or 2 to 36.
Result<Value> parse_int(Vm& vm, std::string_view text, int base);
bool parse_float(Vm& vm, std::string_view text, double& out);

// The same for a str or a bytes-like object, with Python's errors.
Result<Value> int_from_text(Vm& vm, Value text, int base);
Result<Value> float_from_text(Vm& vm, Value text);
Result<ComplexNumber> complex_from_text(Vm& vm, Str& text);
Result<double> float_from_hex(Vm& vm, Str& text);

// Takes a number's text apart from the front.
class NumberScanner {
 public:
  // Drops the spaces at both ends.
  NumberScanner(Vm& vm, std::string_view text);

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }
  char peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  void advance() {
    vm_.poll_at(rest_.size());
    rest_.remove_prefix(1);
  }
  // Matches either case.
  bool take(std::string_view lower_case);
  // Whether there was a minus.
  bool take_sign();

 private:
  Vm& vm_;
  std::string_view rest_;
};

// The text of a str or a bytes-like object, with Unicode's digits and spaces made ASCII.
Result<std::string_view> ascii_number_text(Vm& vm, Value text);

}  // namespace stockade::py
