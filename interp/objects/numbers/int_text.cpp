// Integers to and from digits. Long ones are cut in two at a power of the base.
#include "interp/objects/numbers/int_text.h"
#include "interp/objects/containers/dict.h"
#include "interp/objects/module.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "interp/objects/binary/bytes.h"
#include "interp/objects/errors.h"
#include "interp/objects/numbers/limbs.h"
#include "interp/objects/numbers/parse.h"
#include "interp/objects/protocols.h"
#include "interp/objects/text/new_str.h"
#include "interp/objects/text/unicode.h"

namespace stockade::py {
namespace {

constexpr size_t kMostDigitsForGmp = 16384;
constexpr unsigned kNoDigit = 36;

struct DigitLimit {
  int above_default;
};

unsigned digit_value(char character) {
  if (unicode::is_ascii_digit(character)) return character - '0';
  return unicode::is_ascii_alpha(character) ? unicode::ascii_lower(character) - 'a' + 10 : kNoDigit;
}

bool exceeds_limit(Vm& vm, size_t digits, unsigned base) {
  if (digits <= kLeastDigitLimit || std::has_single_bit(base)) return false;
  if (digit_limit(vm) == 0 || digits <= static_cast<size_t>(digit_limit(vm))) return false;
  // `decimal` keeps its digits as text, and has no such limit in CPython.
  Dict* globals = current_globals(vm);
  return globals == nullptr || !globals->get_name(vm, "__unlimited_int_digits__"_s);
}

Raised raise_over_limit(Vm& vm, Str* detail) {
  return raise(vm, exc::ValueError,
               "Exceeds the limit ({} digits) for integer string conversion{}; use "
               "sys.set_int_max_str_digits() to increase the limit",
               digit_limit(vm), detail);
}

// `digits` are values, not characters, the most significant first.
Value int_from_digits(Vm& vm, ByteView digits, unsigned base) {
  if (digits.size() <= kMostDigitsForGmp) {
    IntBuilder result(vm, digits.size() * std::bit_width(base - 1) / kLimbBits + 2);
    {
      GmpCall call(vm, result.limbs().size());
      mpn_set_str(result.data(), digits.data(), digits.size(), static_cast<int>(base));
    }
    return result.finish();
  }
  size_t half = digits.size() / 2;
  Value high = int_from_digits(vm, digits.first(digits.size() - half), base);
  high = std::has_single_bit(base)
             ? int_shift_left(vm, high, half * std::countr_zero(base))
             : int_multiply(vm, high, int_power(vm, Value::small(base), half));
  return int_add(vm, high, int_from_digits(vm, digits.from(digits.size() - half), base));
}

// Takes "0x" and the like, and one underscore after it.
unsigned take_base_prefix(NumberScanner& scanner, unsigned base) {
  char32_t letter = scanner.peek() == '0' ? unicode::ascii_lower(scanner.peek(1)) : 0;
  unsigned named = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
  if (named == 0 || (base != 0 && base != named)) return base;
  scanner.advance();
  scanner.advance();
  scanner.take("_");
  return named;
}

Result<Value> parse_any_int(Vm& vm, std::string_view text, unsigned base, bool limited) {
  NumberScanner scanner(vm, text);
  bool negative = scanner.take_sign();
  base = take_base_prefix(scanner, base);
  bool must_be_zero = base == 0 && scanner.peek() == '0';
  if (base == 0) base = 10;

  std::string_view body = scanner.rest();
  size_t count = 0;
  Limb word = 0;
  bool overflowed = false;
  for (bool after_digit = false; !scanner.at_end() || !after_digit; scanner.advance()) {
    unsigned digit = digit_value(scanner.peek());
    if (digit < base) {
      overflowed |= __builtin_mul_overflow(word, base, &word);
      overflowed |= __builtin_add_overflow(word, digit, &word);
      ++count;
    } else if (scanner.peek() != '_' || !after_digit) {
      return Value();
    }
    after_digit = digit < base;
  }
  if (limited && exceeds_limit(vm, count, base))
    return raise_over_limit(vm, message(vm, ": value has {} digits", count));
  if (must_be_zero && (overflowed || word != 0)) return Value();
  if (!overflowed) return make_wide_int(vm, negative ? -__int128{word} : word);

  Span<uint8_t> digits = allocate_array<uint8_t>(vm, count);
  for (size_t at = 0, used = 0; at < body.size(); ++at) {
    vm.poll_at(at);
    if (body[at] != '_') digits[used++] = digit_value(body[at]);
  }
  Value magnitude = int_from_digits(vm, digits, base);
  return negative ? int_negate(vm, magnitude) : magnitude;
}

// Writes digit values at the end of `out`, which is zeroed and long enough.
void write_decimal(Vm& vm, Value magnitude, Span<uint8_t> out) {
  if (magnitude == kZero) return;
  if (out.size() > kMostDigitsForGmp) {
    size_t half = out.size() / 2;
    auto [high, low] = int_divide(vm, magnitude, int_power(vm, Value::small(10), half));
    write_decimal(vm, high, out.first(out.size() - half));
    write_decimal(vm, low, out.from(out.size() - half));
    return;
  }
  IntView view(magnitude);
  GmpCall call(vm, 2 * view.size());
  // GMP destroys its operand, and wants room for the largest number of that length.
  auto* copy = static_cast<Limb*>(call.allocate((view.size() + 1) * sizeof(Limb)));
  auto* digits = static_cast<uint8_t*>(call.allocate(view.size() * 20 + 1));
  copy_bytes(vm, copy, view.limbs.data(), view.size() * sizeof(Limb));
  ByteView written(digits, mpn_get_str(digits, 10, copy, gmp_size(view.limbs)));
  while (written[0] == 0) written = written.from(1);
  copy_bytes(vm, out.from(out.size() - written.size()).data(), written.data(), written.size());
}

// Writes in place: reading back digits that were just stored one by one is slow.
Str* small_to_str(Vm& vm, int64_t number) {
  if (number >= 0 && number < 10) return &latin1_strs['0' + number];
  Limb rest = magnitude_of(number);
  size_t length = number < 0 ? 2 : 1;
  for (Limb bound = 10; bound <= rest; bound *= 10) ++length;
  Str* text = new_str(vm, length, kAsciiCeiling);
  auto* out = static_cast<char*>(text->data);
  out[0] = '-';
  for (; rest != 0; rest /= 10) out[--length] = static_cast<char>('0' + rest % 10);
  return text;
}

void write_bit_groups(Vm& vm, const IntView& view, unsigned bits, Span<uint8_t> out) {
  for (size_t at = 0; at < out.size(); ++at) {
    vm.poll_at(at);
    size_t limb = at * bits / kLimbBits;
    DoubleLimb pair =
        DoubleLimb{view.limb_or_zero(limb + 1)} << kLimbBits | view.limb_or_zero(limb);
    out[out.size() - 1 - at] = (pair >> (at * bits % kLimbBits)) & ((1U << bits) - 1);
  }
}

}  // namespace

int digit_limit(Vm& vm) { return kDefaultDigitLimit + vm.state<DigitLimit>().above_default; }

void set_digit_limit(Vm& vm, int limit) {
  vm.state<DigitLimit>().above_default = limit - kDefaultDigitLimit;
}

Result<Value> parse_int(Vm& vm, std::string_view text, int base) {
  constexpr size_t kSafeDecimalDigits = 18;
  if (base != 10 || text.size() - 1 >= kSafeDecimalDigits)
    return parse_any_int(vm, text, base, true);
  int64_t number = 0;
  for (char character : text) {
    if (!unicode::is_ascii_digit(character)) return parse_any_int(vm, text, base, true);
    number = number * 10 + (character - '0');
  }
  return Value::small(number);
}

Result<Value> int_from_text(Vm& vm, Value text, int base) {
  constexpr size_t kLongestQuote = 200;
  std::string_view ascii = TRY(ascii_number_text(vm, text));
  if (Value integer = TRY(parse_int(vm, ascii, base))) return integer;
  if (!is<Str>(text)) text = Bytes::of(vm, ascii.substr(0, kLongestQuote));
  Str* quote = TRY(repr(vm, text));
  if (quote->length() > kLongestQuote) quote = quote->substring(vm, 0, kLongestQuote);
  return raise(vm, exc::ValueError, "invalid literal for int() with base {}: {}", base, quote);
}

Result<Value> int_from_literal(Vm& vm, std::string_view text) {
  Value integer = TRY(parse_any_int(vm, text, 0, false));
  CHECK(integer);
  return integer;
}

Result<std::string_view> int_digits(Vm& vm, Value integer, int base, bool upper_case,
                                    DigitBuffer& buffer) {
  IntView view(integer);
  if (view.size() <= 1) {
    char* end = std::to_chars(buffer, std::end(buffer), view.limb_or_zero(0), base).ptr;
    for (char* at = buffer; upper_case && at != end; ++at)
      *at = static_cast<char>(unicode::ascii_upper(*at));
    return std::string_view(buffer, end);
  }
  // One or two more than there are.
  size_t room =
      static_cast<size_t>(static_cast<double>(int_bit_length(integer)) / std::log2(base)) + 2;
  if (exceeds_limit(vm, room - 3, base)) return raise_over_limit(vm, &empty_str);
  Span<uint8_t> digits = allocate_array<uint8_t>(vm, room);
  if (base == 10) {
    write_decimal(vm, int_abs(vm, integer), digits);
  } else {
    write_bit_groups(vm, view, __builtin_ctz(base), digits);
  }
  while (digits[0] == 0) digits = digits.from(1);
  if (exceeds_limit(vm, digits.size(), base)) return raise_over_limit(vm, &empty_str);
  const char* alphabet = upper_case ? "0123456789ABCDEF" : unicode::kHexDigits;
  for (size_t at = 0; at < digits.size(); ++at) {
    vm.poll_at(at);
    digits[at] = alphabet[digits[at]];
  }
  return std::string_view(reinterpret_cast<const char*>(digits.data()), digits.size());
}

Result<Str*> int_to_str(Vm& vm, Value integer) {
  if (integer.is_small()) return small_to_str(vm, integer.as_small());
  DigitBuffer buffer;
  std::string_view digits = TRY(int_digits(vm, integer, 10, false, buffer));
  size_t sign = int_sign(integer) < 0 ? 1 : 0;
  if (sign + digits.size() == 1) return &latin1_strs[static_cast<uint8_t>(digits[0])];
  Str* text = Str::blank(vm, sign + digits.size(), '9');
  auto* out = static_cast<char*>(text->data);
  out[0] = '-';
  copy_bytes(vm, out + sign, digits.data(), digits.size());
  return text;
}

}  // namespace stockade::py
