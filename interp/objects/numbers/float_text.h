// FloatText: the decimal text of a float, in one of Python's styles.
#pragma once

#include "interp/objects/text/format_spec.h"

namespace stockade::py {

struct FloatStyle {
  char type = 'r';  // e, E, f, F, g, G, %, or r for the shortest text that reads back the same
  size_t precision = 0;
  bool alternate = false;         // keeps the point, and for g the trailing zeros
  bool mark_as_float = false;     // "1.0", not "1"
  bool no_negative_zero = false;  // after rounding
};

class FloatText {
 public:
  FloatText(Vm& vm, double number, const FloatStyle& style);
  FloatText(const FloatText&) = delete;

  // Without the sign.
  std::string_view text() const { return {room_.data(), size_}; }
  bool is_negative() const { return negative_; }
  NumberText parts() const;

 private:
  static constexpr size_t kMostWithoutPrecision = 330;

  void write_fixed(double size, const FloatStyle& style);
  void write_by_digits(double size, const FloatStyle& style);
  void write_fraction(size_t zeros, std::string_view digits, size_t least, bool keep_point);
  void write(std::string_view text);
  void write_zeros(size_t count);

  Vm& vm_;
  Span<char> room_;
  size_t size_ = 0;
  bool negative_;
  char local_[kMostWithoutPrecision + 54];
};

}  // namespace stockade::py
